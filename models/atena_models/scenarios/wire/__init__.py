"""From conversations to the bytes of a pcap file."""

"""What a Wireshark export tells only in Info, or only in the rows around a packet."""

"""One line about a message, in Wireshark's words where they are natural."""

from collections.abc import Callable

from atena_parsers.captures.protocols import NAME_SERVICES
from atena_parsers.captures.summaries import lan, naming, network, sessions, windows

# A summary returns None, or raises IndexError, when the bytes are not the message that it expects.
SUMMARIES: dict[str, Callable[[bytes], str | None]] = {
    "ARP": network.arp,
    "ICMP": network.icmp,
    "ICMPv6": network.icmpv6,
    "IGMP": network.igmp,
    "STP": network.stp,
    "EAPOL": network.eapol,
    "802.11": network.wifi,
    **dict.fromkeys(NAME_SERVICES, naming.dns),
    "NBNS": naming.nbns,
    "NBDS": naming.netbios_datagram,
    "DHCP": lan.dhcp,
    "DHCPv6": lan.dhcpv6,
    "NTP": lan.ntp,
    "SNMP": lan.snmp,
    "RADIUS": lan.radius,
    "STUN": lan.stun,
    "TFTP": lan.tftp,
    "SMB": windows.smb,
    "SMB2": windows.smb2,
    "DCERPC": windows.dcerpc,
    "KRB5": windows.kerberos,
    "LDAP": windows.ldap,
    "CLDAP": windows.ldap,
    "RDP": windows.rdp,
    "HTTP": sessions.http,
    "TLS": sessions.tls,
    "DTLS": sessions.dtls,
    "QUIC": sessions.quic,
    "SSH": sessions.ssh,
    "FTP": sessions.ftp,
    "TELNET": sessions.telnet,
    **dict.fromkeys(("SMTP", "POP", "IMAP"), sessions.mail),
    **dict.fromkeys(("SSDP", "SIP", "RTSP", "IRC", "Syslog", "WHOIS", "NNTP", "FINGER"), sessions.line),
}

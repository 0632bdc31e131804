"""Protocols by Wireshark's names, whatever number or spelling a log has for them."""

import re

from atena_parsers import events

_BY_NUMBER = {
    0: "HOPOPT", 1: "ICMP", 2: "IGMP", 4: "IPIP", 6: "TCP", 8: "EGP", 17: "UDP", 33: "DCCP", 41: "IPv6",
    46: "RSVP", 47: "GRE", 50: "ESP", 51: "AH", 58: "ICMPv6", 88: "EIGRP", 89: "OSPF", 103: "PIM",
    112: "VRRP", 115: "L2TP", 132: "SCTP", 136: "UDPLite",
}  # fmt: skip
_OVER_TCP = (
    "HTTP HTTP2 TLS SSH FTP FTP-DATA SMTP POP IMAP TELNET SMB SMB2 NBSS DCERPC RDP VNC IRC MySQL PGSQL TDS "
    "MQTT AMQP WebSocket BGP OCSP Socks Modbus/TCP RTSP XMPP"
)
_OVER_UDP = (
    "MDNS LLMNR NBNS BROWSER DHCP DHCPv6 NTP SNMP SSDP QUIC DTLS TFTP STUN RTP RIP RADIUS ISAKMP VXLAN "
    "WireGuard"
)
_OVER_EITHER = "DNS KRB5 LDAP SIP Syslog NFS BitTorrent OpenVPN"
_APPLICATIONS = {name.lower(): name for name in f"{_OVER_TCP} {_OVER_UDP} {_OVER_EITHER}".split()} | {
    "ssl": "TLS", "https": "TLS", "pop3": "POP", "krb": "KRB5", "kerberos": "KRB5", "dce_rpc": "DCERPC",
    "rfb": "VNC", "ftp_control": "FTP", "ftp_data": "FTP-DATA", "modbus": "Modbus/TCP", "ike": "ISAKMP",
    "postgresql": "PGSQL", "smb_files": "SMB", "smb_mapping": "SMB",
}  # fmt: skip
_TRANSPORTS = {name.lower(): name for name in (*_BY_NUMBER.values(), events.ARP)} | dict.fromkeys(
    ("ipv6-icmp", "icmp6", "icmp-v6", "ipv6_icmp"), events.ICMPV6
)
_CARRIERS = {
    **dict.fromkeys(_OVER_TCP.upper().split(), events.TCP),
    **dict.fromkeys([*_OVER_UDP.upper().split(), "DNS"], events.UDP),
}
_NUMBER = re.compile(r"(\d{1,3})([.,]0+)?|(\d(\.\d+)?e\+?0*[012])", re.IGNORECASE)
_VERSIONED = re.compile(r"(SSL|TLS|SSH|DTLS|IGMP|RIP)v[\d.]+|(HTTP|SMTP|POP|IMAP)/.+", re.IGNORECASE)


def is_protocol(text: str) -> bool:
    return transport_of(text) is not None or text.lower() in _APPLICATIONS


def protocol_name(text: str) -> str:
    """The name for a protocol column's value. One that is unknown stays as it is."""
    if re.fullmatch(r"\d+(,[1-9]\d*)+", text):  # tshark lists a tunnel's, or those of an ICMP error
        numbers = text.split(",")
        text = next((number for number in numbers if number in ("1", "58")), numbers[-1])
    if _NUMBER.fullmatch(text):
        return _BY_NUMBER.get(int(float(text.replace(",", "."))), text)
    if transport := _TRANSPORTS.get(text.lower().partition("/")[0] if text.islower() else text.lower()):
        return transport  # SonicWall adds the service: tcp/https
    # Wireshark's own names have capitals, and some that are synonyms elsewhere (SSL) are not so to it.
    known = _APPLICATIONS.get(text.lower(), text)
    return known if text.islower() or known.lower() == text.lower() else text


def application_name(text: str) -> str | None:
    """The highest protocol in a service or application column. A vendor's name for an app is none."""
    text = text.lower()
    words = re.split(r"[,:.]", text)
    known = [_APPLICATIONS[word] for word in words if word in _APPLICATIONS]
    if text.startswith(("eth:", "sll:", "raw:", "null:")):  # frame.protocols
        layers = [_TRANSPORTS[word] for word in words if word in _TRANSPORTS]
        errors = [layer for layer in layers if layer in (events.ICMP, events.ICMPV6)]
        known = errors or known or layers
    return "QUIC" if "QUIC" in known else known[-1] if known else None


def ip_protocol(text: str) -> str | None:
    """The name of a protocol that sits right on IP or Ethernet."""
    return _TRANSPORTS.get(protocol_name(text).lower())


def transport_of(text: str) -> str | None:
    """What carries a protocol, or the protocol itself if it sits on IP."""
    name = protocol_name(text)
    if found := _VERSIONED.fullmatch(name):
        name = "TLS" if found[0].upper().startswith("SSL") else found[1] or found[2]
    return _TRANSPORTS.get(name.lower()) or _CARRIERS.get(name.upper())

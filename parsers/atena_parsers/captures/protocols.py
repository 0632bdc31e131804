"""Protocols by Wireshark's names, and the numbers that announce them."""

import numpy as np
from numpy.typing import NDArray

from atena_parsers.column import Mask
from atena_parsers.conversations import FIRST_EPHEMERAL_PORT, FIRST_UNPRIVILEGED_PORT


def _numbered(numbers: dict[str, int | tuple[int, ...]]) -> dict[int, str]:
    return {n: name for name, own in numbers.items() for n in (own if isinstance(own, tuple) else (own,))}


# fmt: off
LINK_TYPES = _numbered({
    "Loopback": (0, 108), "Ethernet": 1, "TR": 6, "PPP": (9, 50), "FDDI": 10, "LLC": (11, 100),
    "IPv4": (12, 14, 101, 228), "IPv6": (31, 229), "PPPoE": 51, "CHDLC": (104, 112), "802.11": 105,
    "SLL": 113, "PFLOG": 117, "Radiotap": 127, "PPI": 192, "MPLS": 219, "NFLOG": 239, "SLL2": 276,
    "PPP with direction": 204, "Prism": 119, "AVS": 163, "mPacket": 274, "HCI": (187, 201, 254),
    "LE LL": (251, 256), "IEEE 802.15.4": (195, 215, 230), "CAN": 227, "USB": (186, 189, 220, 249),
    "PKTAP": 258, "FR": 107, "netANALYZER": 240, "Juniper": 178, "ENC": 109, "IPoIB": 242, "ERF": 197,
})
ETHERTYPES = _numbered({
    "IPv4": 0x0800, "ARP": (0x0806, 0x8035), "IPv6": 0x86DD, "VLAN": (0x8100, 0x88A8, 0x9100),
    "MPLS": (0x8847, 0x8848), "PPPoED": 0x8863, "PPPoE": 0x8864, "LLC": 0x8870, "Ethernet": 0x6558,
    "VNTAG": 0x8926, "ETAG": 0x893F, "CMD": 0x8909, "HSR": (0x892F, 0xF1C1), "802.1ah": 0x88E7,
    "CFP": 0x8903, "MACSEC": 0x88E5, "NSH": 0x894F, "TRILL": 0x22F3, "EAPOL": (0x888E, 0x88C7),
    "LLDP": 0x88CC, "LACP": 0x8809, "PTPv2": 0x88F7, "LOOP": 0x9000, "WOL": 0x0842, "IPX": 0x8137,
    "MAC CTRL": 0x8808, "PNIO": 0x8892, "GOOSE": 0x88B8, "ECAT": 0x88A4, "HomePlug AV": 0x88E1,
    "LLTD": 0x88D9, "ieee1905": 0x893A, "FCoE": 0x8906, "CFM": 0x8902, "AARP": 0x80F3, "Arista": 0xD28B,
})
GRE_TYPES = ETHERTYPES | _numbered({
    "IPv4": 0x883E, "PPP": (0x880B, 0x8881), "ERSPAN": (0x88BE, 0x22EB), "NHRP": 0x2001, "CDP": 0x2000,
    "Ethernet": 0x6400, "802.11": tuple(range(0x8200, 0x8380, 0x10)),
})
SNAP_TYPES = ETHERTYPES | _numbered({"CDP": 0x2000, "VTP": 0x2003, "DTP": 0x2004, "STP": 0x010B})
LLC_SERVICES = _numbered({"STP": 0x42, "IPX": 0xE0, "NetBIOS": 0xF0, "ISIS": 0xFE, "IPv4": 0x06})
PPP_TYPES = _numbered({
    "IPv4": (0x21, 0x0800), "IPv6": (0x57, 0x86DD), "MPLS": (0x0281, 0x0283), "PPP LCP": 0xC021,
    "PPP IPCP": 0x8021, "PPP IPV6CP": 0x8057, "PPP CCP": 0x80FD, "PPP PAP": 0xC023, "PPP CHAP": 0xC223,
    "PPP Comp": 0xFD, "EAP": 0xC227, "CDP": 0x0207, "PPP MP": 0x3D,
})
IP_PROTOCOLS = _numbered({
    "IPv6 options": (0, 60), "ICMP": 1, "IGMP": 2, "IPv4": 4, "TCP": 6, "UDP": 17, "DCCP": 33, "IPv6": 41,
    "IPv6 routing": 43, "IPv6 fragment": 44, "RSVP": 46, "GRE": 47, "ESP": 50, "AH": 51, "ICMPv6": 58,
    "EIGRP": 88, "OSPF": 89, "ETHERIP": 97, "PIM": 103, "IPComp": 108, "VRRP": 112, "PGM": 113,
    "L2TPv3": 115, "SCTP": 132, "MIPv6": 135, "UDP-Lite": 136, "MPLS": 137, "HIP": 139, "Ethernet": 143,
})
UDP_TUNNELS = _numbered({
    "VXLAN": 4789, "VXLAN-GPE": 4790, "Geneve": 6081, "GTP": 2152, "Teredo": 3544, "AYIYA": 5072,
    "L2TP": 1701, "CAPWAP-Data": 5247, "MPLS": 6635, "GRE": 4754, "TZSP": 37008, "LISP": 4341,
})
UDP_PORTS = UDP_TUNNELS | _numbered({
    "ECHO": 7, "Chargen": 19, "DNS": 53, "DHCP": (67, 68), "TFTP": 69, "KRB5": 88, "Portmap": 111,
    "NTP": 123, "NBNS": 137, "NBDS": 138, "SNMP": (161, 162), "XDMCP": 177, "PTPv2": (319, 320),
    "CLDAP": 389, "SRVLOC": 427, "KPASSWD": 464, "ISAKMP": 500, "Syslog": 514, "RIP": 520, "RIPng": 521,
    "DHCPv6": (546, 547), "RMCP": 623, "LDP": 646, "OpenVPN": 1194, "SSDP": 1900, "HSRP": 1985,
    "RADIUS": (1645, 1646, 1700, 1812, 1813, 3799), "NFS": 2049, "CFLOW": (2055, 4739, 9996),
    "GTP-C": 2123, "RDPUDP": 3389, "BFD Control": 3784, "ESP": 4500, "SIP": 5060, "CAPWAP-Control": 5246,
    "NAT-PMP": 5351, "MDNS": 5353, "LLMNR": 5355, "MNDP": 5678, "CoAP": 5683, "sFlow": 6343,
    "MEMCACHE": 11211, "DB-LSP-DISC": 17500, "BACnet": 47808,
})
TCP_PORTS = _numbered({
    "ECHO": 7, "FTP-DATA": 20, "FTP": 21, "SSH": 22, "TELNET": 23, "SMTP": (25, 587), "WHOIS": 43,
    "TACACS+": 49, "DNS": 53, "FINGER": 79, "HTTP": (80, 631, 3128, 5985, 8080, 8088), "KRB5": 88,
    "COTP": 102, "POP": 110, "Portmap": 111, "NNTP": 119, "NBSS": (139, 445), "IMAP": 143, "BGP": 179,
    "LDAP": (389, 3268), "TLS": (443, 465, 636, 853, 993, 995, 5061, 5671, 8883), "KPASSWD": 464,
    "Modbus/TCP": 502, "Rlogin": 513, "RSH": 514, "LPD": 515, "RTSP": (554, 8554), "LDP": 646,
    "RSYNC": 873, "Socks": 1080, "OpenVPN": 1194, "TDS": 1433, "TNS": 1521, "PPTP": 1723, "MQTT": 1883,
    "RTMP": 1935, "NFS": 2049, "IEC 60870-5-104": 2404, "iSCSI": 3260, "MySQL": 3306, "RDP": 3389,
    "DIAMETER": 3868, "OpcUa": 4840, "SIP": 5060, "XMPP": 5222, "PGSQL": 5432, "AMQP": 5672,
    "VNC": (5900, 5901), "X11": 6000, "RESP": 6379, "IRC": 6667, "Kafka": 9092, "Git": 9418,
    "MEMCACHE": 11211, "DNP 3.0": 20000, "MONGO": 27017, "ENIP": 44818,
})
_BY_CONTENT = (
    "SMB", "SMB2", "DCERPC", "QUIC", "DTLS", "STUN", "HTTP2", "BitTorrent", "BT-DHT", "WireGuard",
)
# fmt: on

_TABLES = LINK_TYPES, GRE_TYPES, SNAP_TYPES, LLC_SERVICES, PPP_TYPES, IP_PROTOCOLS, UDP_PORTS, TCP_PORTS
# A protocol's code is its place here, counted from 1. Code 0 is none.
NAMES = tuple(dict.fromkeys(["UNKNOWN", *_BY_CONTENT, *(name for t in _TABLES for name in t.values())]))
CODES = {name: np.uint8(code) for code, name in enumerate(NAMES, 1)}
NAME_SERVICES = ("DNS", "MDNS", "LLMNR")


def name_of(code: int) -> str:
    return NAMES[code - 1]


def is_one_of(codes: NDArray[np.uint8], *names: str) -> Mask:
    wanted = np.zeros(256, np.bool_)
    wanted[[CODES[name] for name in names]] = True
    return wanted.take(codes)


def _port_codes(ports: dict[int, str]) -> NDArray[np.uint8]:
    codes = np.zeros(1 << 16, np.uint8)
    codes[list(ports)] = [CODES[name] for name in ports.values()]
    return codes


TCP_PORT_CODES, UDP_PORT_CODES = _port_codes(TCP_PORTS), _port_codes(UDP_PORTS)


def by_ports(codes: NDArray[np.uint8], src: NDArray[np.uint16], dst: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """The protocol of the lower port, else that of the higher unless a client picked it, else 0."""
    lower, higher = np.minimum(src, dst), np.maximum(src, dst)
    is_client = (lower < FIRST_UNPRIVILEGED_PORT) & (higher >= FIRST_EPHEMERAL_PORT)
    low = codes.take(lower)
    return np.where((low != 0) | is_client, low, codes.take(higher))

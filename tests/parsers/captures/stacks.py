"""One TCP SYN under every supported stack of headers, and frames that are awkward in other ways."""

import socket
import struct
import zlib

from tests.parsers.captures.craft import CLIENT, CLIENT_MAC, SERVER, SERVER_MAC, ether

# isort: split
from scapy.contrib.mpls import MPLS
from scapy.layers import inet6
from scapy.layers.dot11 import Dot11, Dot11QoS, PrismHeader, RadioTap
from scapy.layers.inet import ICMP, IP, TCP, UDP, IPOption_LSRR, IPOption_NOP, IPOption_RR
from scapy.layers.inet6 import IPv6
from scapy.layers.l2 import ARP, GRE, LLC, SNAP, CookedLinux, CookedLinuxV2, Dot1AD, Dot1Q, Dot3, Ether
from scapy.layers.vxlan import VXLAN

CLIENT6, SERVER6 = "2001:db8::1", "2001:db8::2"
SYN = TCP(sport=40000, dport=8443, flags="S")
V4 = bytes(IP(src=CLIENT, dst=SERVER) / SYN)
V6 = bytes(IPv6(src=CLIENT6, dst=SERVER6) / SYN)
FRAME = bytes(Ether(src="02:00:00:00:00:0a", dst="02:00:00:00:00:0b", type=0x0800) / V4)
SNAP_V4 = bytes(LLC() / SNAP(code=0x0800) / V4)
WIFI = bytes(
    Dot11(type=2, FCfield=1, addr1="02:00:00:00:00:09", addr2=CLIENT_MAC, addr3=SERVER_MAC) / SNAP_V4
)
OUTER = ether() / IP(src="192.0.2.1", dst="192.0.2.2")
OUTER6 = ether() / IPv6(src="2001:db8:f::1", dst="2001:db8:f::2")


def carried(number, payload):
    return ether() / IP(src="192.0.2.1", dst="192.0.2.2", proto=number) / payload


def over_udp(port, payload):
    return OUTER / UDP(sport=50000, dport=port) / payload


def ipv6(src=CLIENT6, dst=SERVER6, **fields):
    return ether() / IPv6(src=src, dst=dst, **fields)


def erf(kind, extensions):
    body = extensions + bytes(2) + FRAME
    return bytes(8) + struct.pack(">BBHHH", kind, 4, 16 + len(body), 0, len(FRAME)) + body


def wifi(**fields):
    return Dot11(type=2, addr1=SERVER_MAC, addr2=CLIENT_MAC, addr3="02:00:00:00:00:09", **fields)


# Name: (link type, frame). Each holds SYN, from the client to the server.
IPV4_STACKS = {
    "ethernet": (1, FRAME),
    "padded": (1, FRAME + bytes(10)),
    "802.3": (1, Dot3(src=CLIENT_MAC, dst=SERVER_MAC) / SNAP_V4),
    "vlan": (1, ether() / Dot1Q(type=0x0800) / V4),
    "qinq": (1, ether() / Dot1AD() / Dot1Q(type=0x0800) / V4),
    "vlan 802.3": (1, ether() / Dot1Q(type=len(SNAP_V4)) / SNAP_V4),
    "vntag": (1, ether(type=0x8926) / (bytes(4) + b"\x08\0" + V4)),
    "pbb": (1, ether(type=0x88E7) / (bytes(4) + FRAME)),
    "fabricpath": (1, ether(type=0x8903) / (b"\0\x20" + FRAME)),
    "macsec": (1, ether(type=0x88E5) / (b"\x20\0" + bytes(12) + b"\x08\0" + V4 + bytes(16))),
    "mpls": (1, ether() / MPLS(label=20, s=0) / MPLS(label=21) / V4),
    "mpls pseudowire": (1, ether() / MPLS(label=20) / (bytes(4) + FRAME)),
    "pppoe": (1, ether(type=0x8864) / (struct.pack(">4H", 0x1100, 1, len(V4) + 2, 0x21) + V4)),
    "ppp": (9, b"\xff\3\0\x21" + V4),
    "ppp compressed": (9, b"\x21" + V4),
    "ppp serial": (50, b"\xff\3\0\x21" + V4),
    "ppp with direction": (204, b"\1\xff\3\0\x21" + V4),
    "cisco hdlc": (104, b"\x0f\0\x08\0" + V4),
    "sll": (113, CookedLinux(lladdrtype=1, lladdrlen=6, src=b"\2\0\0\0\0\1", proto=0x0800) / V4),
    "sll2": (276, CookedLinuxV2(lladdrtype=1, lladdrlen=6, src=b"\2\0\0\0\0\1", proto=0x0800) / V4),
    "raw": (101, V4),
    "raw ipv4": (228, V4),
    "frame relay": (107, b"\4\1\3\xcc" + V4),
    "cisco frame relay": (107, b"\4\1\x08\0" + V4),
    "netanalyzer": (240, b"\0\4\0\0" + FRAME),
    "juniper": (178, b"MGC\x80\0\0" + FRAME),
    "ipsec interface": (109, b"\2\0\0\0" + bytes(8) + V4),
    "infiniband": (242, bytes(40) + b"\x08\0\0\0" + V4),
    "ppp multilink": (9, b"\xff\3\0\x3d\xc0\0\0\1\0\x21" + V4),
    "isl": (1, b"\1\0\x0c" + bytes(9) + struct.pack(">H", len(FRAME) + 16) + bytes(12) + FRAME + bytes(8)),
    "null": (0, b"\2\0\0\0" + V4),
    "loop": (108, b"\0\0\0\2" + V4),
    "fddi": (10, b"\x50" + bytes(12) + SNAP_V4),
    "token ring": (6, b"\x10\x40" + bytes(12) + SNAP_V4),
    "pktap": (258, struct.pack("<3I", 108, 1, 1) + bytes(96) + FRAME),
    "pflog": (117, b"\x3d\2" + bytes(62) + V4),
    "nflog": (239, b"\2\0\0\0" + b"\x08\0\1\0\x08\0\1\0" + struct.pack("<HH", len(V4) + 4, 9) + V4),
    "802.11": (105, WIFI),
    "802.11 qos": (105, wifi(subtype=8) / Dot11QoS() / SNAP_V4),
    "802.11 four addresses": (105, wifi(FCfield=3, addr4=CLIENT_MAC) / SNAP_V4),
    "radiotap": (127, RadioTap() / WIFI),
    "ppi": (192, struct.pack("<HHI", 0, 8, 105) + WIFI),
    "prism": (119, PrismHeader(msgcode=0x44, len=144) / WIFI),
    "avs": (163, b"\x80\x21\x10\1" + struct.pack(">I", 64) + bytes(56) + WIFI),
    "avs as prism": (119, b"\x80\x21\x10\1" + struct.pack(">I", 64) + bytes(56) + WIFI),
    "preamble": (274, b"\x55" * 7 + b"\xd5" + FRAME + zlib.crc32(FRAME).to_bytes(4, "little")),
    "erf": (197, erf(2, b"")),
    "erf with extensions": (197, erf(0x82, b"\x91" + bytes(7) + b"\x11" + bytes(7))),
    "arista": (1, ether(type=0xD28B) / (b"\0\1\0\x10" + bytes(8) + b"\x08\0" + V4)),
    "short arista": (1, ether(type=0xD28B) / (b"\0\1\0\x20" + bytes(6) + b"\x08\0" + V4)),
    "options": (1, ether() / IP(src=CLIENT, dst=SERVER, options=[IPOption_RR(routers=["1.1.1.1"])]) / SYN),
    "source route": (
        1,
        ether()
        / IP(
            src=CLIENT, dst="192.0.2.9", options=[IPOption_NOP(), IPOption_LSRR(routers=["1.1.1.1", SERVER])]
        )
        / SYN,
    ),
    "offloaded": (1, ether() / IP(src=CLIENT, dst=SERVER, len=0) / SYN / bytes(70000)),
    "first fragment": (1, ether() / IP(src=CLIENT, dst=SERVER, flags="MF") / SYN),
    "authenticated": (1, ether() / IP(src=CLIENT, dst=SERVER, proto=51) / (b"\6\4" + bytes(22) + V4[20:])),
    "ip in ip": (1, carried(4, V4)),
    "ip in ipv6": (1, ipv6("2001:db8:f::1", "2001:db8:f::2", nh=4) / V4),
    "gre": (1, OUTER / GRE(proto=0x0800) / V4),
    "gre with options": (
        1,
        OUTER6 / GRE(proto=0x0800, chksum_present=1, key_present=1, seqnum_present=1) / V4,
    ),
    "gre bridging": (1, OUTER / GRE(proto=0x6558) / FRAME),
    "pptp": (1, carried(47, struct.pack(">4HII", 0x3081, 0x880B, len(V4) + 1, 1, 1, 1) + b"\x21" + V4)),
    "erspan 1": (1, carried(47, b"\0\0\x88\xbe" + FRAME)),
    "erspan 2": (1, carried(47, b"\x10\0\x88\xbe" + bytes(4) + b"\x10" + bytes(7) + FRAME)),
    "erspan 3": (1, carried(47, b"\x10\0\x22\xeb" + bytes(4) + b"\x20" + bytes(11) + FRAME)),
    "etherip": (1, carried(97, b"\x30\0" + FRAME)),
    "pim register": (1, carried(103, b"\x21" + bytes(7) + V4)),
    "vxlan": (1, over_udp(4789, VXLAN(flags=8) / FRAME)),
    "vxlan in vxlan": (1, over_udp(4789, VXLAN(flags=8) / over_udp(4789, VXLAN(flags=8) / FRAME))),
    "vxlan-gpe": (1, over_udp(4790, b"\x0c\0\0\1" + bytes(4) + V4)),
    "geneve": (1, over_udp(6081, b"\1\0\x65\x58" + bytes(8) + FRAME)),
    "gtp": (1, over_udp(2152, struct.pack(">BBHI", 0x30, 0xFF, len(V4), 1) + V4)),
    "gtp extended": (
        1,
        over_udp(2152, struct.pack(">BBHII", 0x34, 0xFF, len(V4) + 8, 1, 0x85) + b"\1\0\1\0" + V4),
    ),
    "l2tp": (1, OUTER / UDP(sport=1701, dport=1701) / (b"\0\2\0\1\0\1\xff\3\0\x21" + V4)),
    "capwap": (1, over_udp(5247, b"\0\x10\2\0" + bytes(4) + FRAME)),
    "wifi in gre": (1, ether(type=0x0800, src="02:00:00:00:00:0c") / carried(47, b"\0\0\x82\0" + WIFI)[IP]),
    "tzsp": (1, over_udp(37008, b"\1\0\0\1\x0a\1\0\1" + FRAME)),
    "mpls in udp": (1, over_udp(6635, MPLS(label=20) / V4)),
    "lisp": (1, over_udp(4341, bytes(8) + V4)),
}
IPV6_STACKS = {
    "ipv6": (1, ether(type=0x86DD) / V6),
    "raw ipv6": (101, V6),
    "null ipv6": (0, b"\x1e\0\0\0" + V6),
    "hop by hop": (1, ipv6() / inet6.IPv6ExtHdrHopByHop() / inet6.IPv6ExtHdrDestOpt() / SYN),
    "atomic fragment": (1, ipv6() / inet6.IPv6ExtHdrFragment() / SYN),
    "routing": (
        1,
        ipv6(dst="2001:db8::9") / inet6.IPv6ExtHdrRouting(addresses=["2001:db8::8", SERVER6]) / SYN,
    ),
    "routing done": (1, ipv6() / inet6.IPv6ExtHdrRouting(addresses=["2001:db8::8"], segleft=0) / SYN),
    "segment routing": (
        1,
        ipv6(dst="2001:db8::9") / inet6.IPv6ExtHdrSegmentRouting(addresses=[SERVER6, "2001:db8::9"]) / SYN,
    ),
    "home address": (
        1,
        ipv6(src="2001:db8::7") / inet6.IPv6ExtHdrDestOpt(options=[inet6.HAO(hoa=CLIENT6)]) / SYN,
    ),
    "6in4": (1, carried(41, V6)),
    "teredo": (1, over_udp(3544, bytes(8) + V6)),
    "ayiya": (1, over_udp(5072, b"\x41\x52\x11\x29" + bytes(40) + V6)),
}
_QUOTE = IP(src=SERVER, dst="192.0.2.7") / UDP(sport=1, dport=2)
OTHER_FRAMES = {
    "arp": (1, ether() / ARP(hwsrc=CLIENT_MAC, psrc=CLIENT, pdst=SERVER)),
    "icmp error": (1, ether() / IP(src=CLIENT, dst=SERVER) / ICMP(type=3, code=3) / _QUOTE),
    "icmp in vxlan": (1, over_udp(4789, VXLAN(flags=8) / ether() / IP(src=CLIENT, dst=SERVER) / ICMP())),
    "later fragment": (1, ether() / IP(src=CLIENT, dst=SERVER, frag=5, proto=17) / bytes(16)),
    "later fragment in vxlan": (
        1,
        over_udp(4789, VXLAN(flags=8) / ether() / IP(src=CLIENT, dst=SERVER, frag=5, proto=6) / bytes(24)),
    ),
    "later ipv6 fragment": (1, ipv6() / inet6.IPv6ExtHdrFragment(offset=5, nh=17) / bytes(16)),
    "mapped addresses": (1, ipv6("::ffff:1.2.3.4", "::1.2.3.4") / UDP()),
    "sparse addresses": (1, ipv6("::", "1:0:0:2:0:3:0:0") / UDP()),
    "no next header": (1, ipv6(nh=59)),
    "bad tcp header length": (1, ether() / IP(src=CLIENT, dst=SERVER) / TCP(dataofs=2)),
    "bad udp length": (1, ether() / IP(src=CLIENT, dst=SERVER) / UDP(len=3) / b"data"),
    "bad ip length": (1, ether() / IP(src=CLIENT, dst=SERVER, len=8) / SYN),
    "udp-lite": (1, carried(136, b"\0\1\0\2\0\0\0\0data")),
    "port zero": (1, ether() / IP(src=CLIENT, dst=SERVER) / TCP(sport=0, dport=0)),
    "unknown ethertype": (1, ether(type=0x1234) / bytes(50)),
    "junk on a tunnel port": (1, over_udp(2152, b"hello" * 20)),
    "dns from a tunnel port": (1, OUTER / UDP(sport=4789, dport=53) / (bytes(8) + FRAME)),
    "bluetooth": (201, b"\0\0\0\0\1\3\x0c\0"),
    "unknown link": (147, b"anything"),
    "home address alone": (
        1,
        ipv6(nh=60) / (b"\x3b\2\1\2\0\0\xc9\x10" + socket.inet_pton(socket.AF_INET6, "2001:db8::7")),
    ),
}

"""Link layers, and the tags and labels between them and IP."""

from dataclasses import replace

import numpy as np

from atena_parsers.captures.cursor import Cursor, Following, Layer, Numbers, among, followed_by, mac_of
from atena_parsers.captures.protocols import ETHERTYPES, LINK_TYPES, LLC_SERVICES, PPP_TYPES, SNAP_TYPES

_ETHERNET = np.dtype(
    {"names": ["dst", "src", "type"], "formats": [">u8", ">u8", ">u2"], "offsets": [0, 6, 12]}
)
_LONGEST_802_3 = 1500
_ISL_ADDRESSES = (0x01000C0000, 0x0C000C0000)
_FRAME_RELAY_TYPES = ETHERTYPES | {0x03CC: "IPv4", 0x038E: "IPv6"}
_SNAP = 0xAAAA03
_SLL_TYPES = ETHERTYPES | {1: "IPX", 3: "Ethernet", 4: "LLC", 0x0C: "CAN"}
_SLL_NETLINK = 824
_WIFI_DATA = 0x08
_NFLOG_PAYLOAD = 9
_MOST_FIELDS = 32
_PRISM_HEADER, _AVS_MAGIC = 144, 0x80211001
_FRAME_STARTS = (0x55D5, 0x55E6, 0x554C, 0x557F, 0x55B3)
_ERF_TYPES = dict.fromkeys((2, 11, 16, 20), "Ethernet") | {1: "PPP", 22: "IPv4", 23: "IPv6"}


def by_ethertype(cursor: Cursor, types: Numbers) -> Following:
    """What follows a type field. A small value there is the length of an 802.3 frame."""
    is_length = types <= _LONGEST_802_3
    if is_length.any():
        yield "LLC", cursor.limited(types).where(is_length & (types > 0))
    cursor.packets.gist[cursor.rows] = types
    yield from cursor.split(types, ETHERTYPES)


def ethernet(cursor: Cursor) -> Following:
    cursor = cursor.having(14)
    header = cursor.header(_ETHERNET)
    cursor.packets.dst_mac[cursor.rows] = mac_of(header["dst"])
    cursor.packets.src_mac[cursor.rows] = mac_of(header["src"])
    types = header["type"].astype(np.int64)
    if (types <= _LONGEST_802_3).any():  # Cisco's ISL wraps a whole frame
        is_isl = (types <= _LONGEST_802_3) & among(header["dst"] >> 24, _ISL_ADDRESSES)
        yield "Ethernet", cursor.where(is_isl).skip(26)
        cursor, types = cursor.where(~is_isl), types[~is_isl]
    yield from by_ethertype(cursor.skip(14), types)


def _tag(size: int) -> Layer:
    """A header of fixed size that ends in an EtherType."""

    def layer(cursor: Cursor) -> Following:
        cursor = cursor.having(size)
        return by_ethertype(cursor.skip(size), cursor.u16(size - 2))

    return layer


def macsec(cursor: Cursor) -> Following:
    cursor = cursor.having(8)
    cursor = cursor.where(cursor.u8() & 0x0C == 0)  # not encrypted
    return _tag(8)(cursor.skip(np.where(cursor.u8() & 0x20, 8, 0)))


def llc(cursor: Cursor) -> Following:
    cursor = cursor.having(3)
    is_snap = cursor.u32() >> 8 == _SNAP
    snap, plain = cursor.where(is_snap).having(8), cursor.where(~is_snap)
    yield from snap.skip(8).split(snap.u16(6), SNAP_TYPES)
    yield from plain.skip(3).split(plain.u8(), LLC_SERVICES)


def _ring(addresses_at: int) -> Layer:
    """FDDI and Token Ring: two addresses, then LLC. Only Token Ring sets the routing bit."""

    def layer(cursor: Cursor) -> Following:
        cursor = cursor.skip(addresses_at).having(12)
        routed = (cursor.u8(6) & 0x80 != 0) & (addresses_at == 2)
        yield "LLC", cursor.skip(12 + np.where(routed, cursor.u8(12) & 0x1F, 0))

    return layer


def _cooked(size: int, type_at: int, device_at: int, address_at: int) -> Layer:
    """Linux's header for captures on any interface. It has the sender's address only."""

    def layer(cursor: Cursor) -> Following:
        cursor = cursor.having(size)
        cursor = cursor.where(cursor.u16(device_at) != _SLL_NETLINK)
        with_mac = cursor.where(cursor.u8(address_at - 1) == 6)
        cursor.packets.src_mac[with_mac.rows] = with_mac.mac(address_at)
        return cursor.skip(size).split(cursor.u16(type_at), _SLL_TYPES)

    return layer


def loopback(cursor: Cursor) -> Following:
    """The address family is in the byte order and numbering of some system, so IP's version decides."""
    cursor = cursor.having(4)
    is_ppp = cursor.u16() == 0xFF03
    return ("PPP", cursor.where(is_ppp)), ("IPv4", cursor.where(~is_ppp).skip(4))


def ppp(cursor: Cursor) -> Following:
    cursor = cursor.having(2)
    is_cisco = (cursor.u16() | 0x8000) == 0x8F00
    yield "CHDLC", cursor.where(is_cisco)
    cursor = cursor.where(~is_cisco)
    cursor = cursor.skip(np.where(cursor.u8() == 0xFF, 2, 0))
    is_short = cursor.u8() & 1
    yield from cursor.skip(2 - is_short).split(cursor.u16() >> 8 * is_short, PPP_TYPES)


def multilink(cursor: Cursor) -> Following:
    """Only a first fragment has headers."""
    cursor = cursor.having(6)
    yield "PPP", cursor.where(cursor.u8() & 0x80 != 0).skip(4)


def frame_relay(cursor: Cursor) -> Following:
    cursor = cursor.having(4)
    return cursor.skip(4).split(cursor.u16(2), _FRAME_RELAY_TYPES)


def juniper(cursor: Cursor) -> Following:
    """Its flags tell whether extensions follow, and whether the router has dropped the Ethernet header."""
    cursor = cursor.having(6)
    flags = cursor.u8(3)
    body = cursor.skip(4 + np.where(flags & 0x80, 2 + cursor.u16(4), 0))
    return ("Ethernet", body.where(flags & 2 == 0)), ("IPv4", body.where(flags & 2 != 0).skip(4))


def infiniband(cursor: Cursor) -> Following:
    cursor = cursor.having(44)
    return cursor.skip(44).split(cursor.u16(40), ETHERTYPES)


def mpls(cursor: Cursor) -> Following:
    """A label stack does not say what it carries: the first four bits after it are the only hint."""
    cursor = cursor.having(5)
    is_last = cursor.u8(2) & 1 == 1
    yield "MPLS", cursor.where(~is_last).skip(4)
    cursor = cursor.where(is_last).skip(4)
    version = cursor.u8() >> 4
    is_ip = (version == 4) | (version == 6)
    yield "IPv4", cursor.where(is_ip)
    # Without a control word, a known EtherType stands 12 bytes in.
    has_control_word = (version == 0) & ~among(cursor.u16(12), list(ETHERTYPES))
    yield "Ethernet", cursor.skip(4 * has_control_word).where(~is_ip & (version != 1))


def radiotap(cursor: Cursor) -> Following:
    cursor = cursor.having(8)
    yield "802.11", cursor.skip(cursor.read("<u2", 2))


def prism(cursor: Cursor) -> Following:
    """Some drivers write an AVS header under Prism's link type."""
    cursor = cursor.having(8)
    is_avs = cursor.u32() >> 4 == _AVS_MAGIC >> 4
    yield "802.11", cursor.skip(np.where(is_avs, cursor.u32(4), _PRISM_HEADER))


def preamble(cursor: Cursor) -> Following:
    """A tap keeps the eight bytes before a frame. The last tells a frame's start from a continuation."""
    cursor = cursor.having(8)
    yield "Ethernet", cursor.where(among(cursor.u16(6), _FRAME_STARTS)).skip(8)


def erf(cursor: Cursor) -> Following:
    """Endace's record. The top bit of its type, and of each extension, says that an extension follows."""
    cursor = cursor.having(16)
    cursor.packets.length[cursor.rows] = cursor.u16(14)
    kinds, is_extended = cursor.u8(8) & 0x7F, cursor.u8(8) >= 0x80
    cursor = cursor.skip(16)
    for _ in range(_MOST_FIELDS):
        if not is_extended.any():
            break
        cursor, is_extended = cursor.skip(8 * is_extended), is_extended & (cursor.u8() >= 0x80)
    for protocol, body in cursor.split(kinds, _ERF_TYPES):
        body = body.skip(2 * (protocol == "Ethernet"))
        yield protocol, replace(body, end=np.maximum(body.at + body.packets.length[body.rows], body.stop))


def arista(cursor: Cursor) -> Following:
    """A switch's time stamp, of 48 or 64 bits."""
    return _tag(12)(cursor.skip(2 * (cursor.u8(3) >> 4 != 2)))


def ppi(cursor: Cursor) -> Following:
    cursor = cursor.having(8)
    return cursor.skip(cursor.read("<u2", 2)).split(cursor.read("<u2", 4), LINK_TYPES)


def _set_wifi_macs(cursor: Cursor) -> None:
    """In a data frame, the distribution system's two bits say which addresses are those of the ends."""
    route = np.where(
        (cursor.u8() & 0x0C == _WIFI_DATA) & (cursor.stop - cursor.at >= 24), cursor.u8(1) & 3, 0
    )
    packets = cursor.packets
    for field, offsets in (packets.dst_mac, (4, 16, 4, 16)), (packets.src_mac, (10, 10, 16, 24)):
        address = cursor.skip(np.take(offsets, route)).having(6)
        field[address.rows] = address.mac()


def wifi(cursor: Cursor) -> Following:
    cursor = cursor.having(10)
    cursor.mark_payload()
    _set_wifi_macs(cursor.where(cursor.packets.src_mac[cursor.rows] == 0))  # a tunnel keeps Ethernet's
    cursor = cursor.where(cursor.u8() & 0x0C == _WIFI_DATA).having(24)
    subtype, flags = cursor.u8() >> 4, cursor.u8(1)
    has_qos = subtype >> 3
    size = 24 + 6 * (flags & 3 == 3) + has_qos * (2 + 4 * (flags >> 7))
    body = cursor.skip(size).where((flags & 0x40 == 0) & (subtype & 4 == 0))  # in the clear, not empty
    # LLC may come after a driver's padding, a mesh header or the header of an aggregated frame.
    for gap in 0, 2, 6, 8, 12, 14, 16, 18:
        is_snap = body.u32(gap) >> 8 == _SNAP
        yield "LLC", body.where(is_snap).skip(gap)
        body = body.where(~is_snap)


def pktap(cursor: Cursor) -> Following:
    cursor = cursor.having(12)
    return cursor.skip(cursor.read("<u4")).split(cursor.read("<u2", 8), LINK_TYPES)


def pflog(cursor: Cursor) -> Following:
    cursor = cursor.having(4)
    yield "IPv4", cursor.skip((cursor.u8() + 3) & ~3)


def nflog(cursor: Cursor) -> Following:
    """Type-length fields in the byte order of the capturing machine; one of them is the packet."""
    cursor = cursor.skip(4)
    for _ in range(_MOST_FIELDS):
        cursor = cursor.having(4)
        is_little_endian = cursor.u8(2) != 0
        is_packet = cursor.u8(2) | cursor.u8(3) == _NFLOG_PAYLOAD
        yield "IPv4", cursor.where(is_packet).skip(4)
        length = np.where(is_little_endian, cursor.read("<u2"), cursor.u16())
        if not len(cursor := cursor.skip((length + 3) & ~3).where(~is_packet)):
            return


LAYERS: dict[str, Layer] = {
    "Ethernet": ethernet,
    "VLAN": _tag(4),
    "CHDLC": _tag(4),
    "VNTAG": _tag(6),
    "HSR": _tag(6),
    "ETAG": _tag(8),
    "CMD": _tag(8),
    "MACSEC": macsec,
    "802.1ah": _tag(18),
    "CFP": followed_by("Ethernet", 2),
    "TRILL": followed_by("Ethernet", 6),
    "LLC": llc,
    "FDDI": _ring(1),
    "TR": _ring(2),
    "SLL": _cooked(16, type_at=14, device_at=2, address_at=6),
    "SLL2": _cooked(20, type_at=0, device_at=8, address_at=12),
    "Loopback": loopback,
    "PPP": ppp,
    "PPP with direction": followed_by("PPP", 1),
    "PPPoE": followed_by("PPP", 6),
    "PPP MP": multilink,
    "FR": frame_relay,
    "Juniper": juniper,
    "IPoIB": infiniband,
    "netANALYZER": followed_by("Ethernet", 4),
    "ENC": followed_by("IPv4", 12),
    "MPLS": mpls,
    "Radiotap": radiotap,
    "Prism": prism,
    "AVS": prism,
    "PPI": ppi,
    "mPacket": preamble,
    "ERF": erf,
    "Arista": arista,
    "802.11": wifi,
    "PKTAP": pktap,
    "PFLOG": pflog,
    "NFLOG": nflog,
}

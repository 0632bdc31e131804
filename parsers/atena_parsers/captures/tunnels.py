"""Tunnels. The table shows the innermost addresses, as Wireshark does."""

import numpy as np

from atena_parsers.captures.cursor import Cursor, Following, Layer, followed_by
from atena_parsers.captures.protocols import ETHERTYPES, GRE_TYPES, IP_PROTOCOLS

_NEXT_PROTOCOLS = {1: "IPv4", 2: "IPv6", 3: "Ethernet", 4: "NSH", 5: "MPLS"}  # of VXLAN-GPE and NSH
_ERSPAN_TYPE, _PPTP_VERSION, _WCCP_TYPE = 0x88BE, 1, 0x883E
_GTP_DATA = 0xFF
_MOST_FIELDS = 16


def gre(cursor: Cursor) -> Following:
    cursor = cursor.having(4)
    flags, types = cursor.u16(), cursor.u16(2)
    has_sequence = flags & 0x1000 != 0
    has_ack = (flags & 0x80 != 0) & (flags & 7 == _PPTP_VERSION)
    optional_words = np.sum([flags & 0xC000 != 0, flags & 0x2000 != 0, has_sequence, has_ack], axis=0)
    body = cursor.skip(4 + 4 * optional_words)
    body = body.skip(4 * ((types == _WCCP_TYPE) & (body.u8() >> 4 != 4)))
    # The first kind of ERSPAN has no sequence number and no header of its own.
    types[(types == _ERSPAN_TYPE) & ~has_sequence] = 0x6558
    has_body = body.at < body.end
    return body.where(has_body).split(types[has_body], GRE_TYPES)


def erspan(cursor: Cursor) -> Following:
    cursor = cursor.having(12)
    yield "Ethernet", cursor.skip(np.where(cursor.u8() >> 4 == 2, 12 + 8 * (cursor.u8(11) & 1), 8))


def vxlan_gpe(cursor: Cursor) -> Following:
    cursor = cursor.having(8)
    return cursor.skip(8).split(cursor.u8(3), _NEXT_PROTOCOLS)


def nsh(cursor: Cursor) -> Following:
    cursor = cursor.having(8)
    return cursor.skip(4 * np.maximum(cursor.u8(1) & 0x3F, 2)).split(cursor.u8(3), _NEXT_PROTOCOLS)


def geneve(cursor: Cursor) -> Following:
    cursor = cursor.having(8)
    return cursor.skip(8 + 4 * (cursor.u8() & 0x3F)).split(cursor.u16(2), ETHERTYPES)


def gtp(cursor: Cursor) -> Following:
    cursor = cursor.having(9)
    cursor = cursor.where((cursor.u8() >> 4 == 3) & (cursor.u8(1) == _GTP_DATA))
    flags = cursor.u8()
    is_extended = (flags & 4 != 0) & (cursor.u8(11) != 0)
    cursor = cursor.skip(np.where(flags & 7, 12, 8))
    for _ in range(_MOST_FIELDS):
        if not is_extended.any():
            break
        cursor = cursor.skip(4 * cursor.u8() * is_extended)
        is_extended &= cursor.u8(-1) != 0
    yield from _if_ip(cursor)


def _if_ip(cursor: Cursor) -> Following:
    """For tunnels whose port other traffic may use too."""
    cursor = cursor.having(20)
    return cursor.split(cursor.u8() >> 4, {4: "IPv4", 6: "IPv6"})


def teredo(cursor: Cursor) -> Following:
    cursor = cursor.having(40)
    authentication_size = 13 + cursor.u8(2) + cursor.u8(3)
    cursor = cursor.skip(np.where(cursor.u16() == 1, authentication_size, 0))
    cursor = cursor.skip(np.where(cursor.u16() == 0, 8, 0))  # origin indication
    yield "IPv6", cursor.where(cursor.u8() >> 4 == 6)


def ayiya(cursor: Cursor) -> Following:
    cursor = cursor.having(8)
    size = 8 + (1 << (cursor.u8() >> 4)) + 4 * (cursor.u8(1) >> 4)
    return cursor.skip(size).split(cursor.u8(3), {number: IP_PROTOCOLS[number] for number in (4, 41)})


def l2tp(cursor: Cursor) -> Following:
    cursor = cursor.having(8)
    cursor = cursor.where(cursor.u16() & 0x800F == 2)  # data, in version 2
    flags = cursor.u8()
    cursor = cursor.skip(6 + 2 * (flags >> 6 & 1) + 4 * (flags >> 3 & 1))
    yield "PPP", cursor.skip(np.where(flags & 2, 2 + cursor.u16(), 0))


def capwap(cursor: Cursor) -> Following:
    cursor = cursor.having(8)
    cursor = cursor.where((cursor.u8() == 0) & (cursor.u8(3) & 0x88 == 0))  # no DTLS, fragment or keep-alive
    return cursor.skip(4 * (cursor.u8(1) >> 3)).split(cursor.u8(2) & 1, {0: "Ethernet", 1: "802.11"})


def tzsp(cursor: Cursor) -> Following:
    cursor = cursor.having(5)
    encapsulation = cursor.u16(2)
    cursor = cursor.skip(4)
    for _ in range(_MOST_FIELDS):
        tag = cursor.u8()
        cursor = cursor.skip(np.select([tag == 0, tag == 1], [1, 0], 2 + cursor.u8(1)))  # 1 ends the tags
    return cursor.skip(1).split(encapsulation, {1: "Ethernet", 18: "802.11"})


def pim(cursor: Cursor) -> Following:
    """A Register message carries the multicast packet itself."""
    return _if_ip(cursor.where(cursor.u8() == 0x21).skip(8))


LAYERS: dict[str, Layer] = {
    "GRE": gre,
    "ERSPAN": erspan,
    "VXLAN": followed_by("Ethernet", 8),
    "VXLAN-GPE": vxlan_gpe,
    "NSH": nsh,
    "Geneve": geneve,
    "GTP": gtp,
    "Teredo": teredo,
    "AYIYA": ayiya,
    "L2TP": l2tp,
    "CAPWAP-Data": capwap,
    "TZSP": tzsp,
    "LISP": lambda cursor: _if_ip(cursor.skip(8)),
    "ETHERIP": followed_by("Ethernet", 2),
    "PIM": pim,
}

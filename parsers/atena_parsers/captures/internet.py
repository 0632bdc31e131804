"""IPv4, IPv6 with its extension headers, and ARP."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from atena_parsers.captures.cursor import Cursor, Following, Layer, Numbers, Offset, among, to_arrow
from atena_parsers.captures.packets import LATER_FRAGMENT
from atena_parsers.captures.protocols import CODES, IP_PROTOCOLS
from atena_parsers.column import Codes

_IPV4 = np.dtype(
    {
        "names": ["first", "length", "fragment", "protocol", "src", "dst"],
        "formats": ["u1", ">u2", ">u2", "u1", ">u4", ">u4"],
        "offsets": [0, 2, 6, 9, 12, 16],
    }
)
_SOURCE_ROUTES = (0x83, 0x89)
_HOME_ADDRESS = 0xC9
_MOST_OPTIONS = 40
_EXTENSIONS = ("IPv6 options", "IPv6 routing", "IPv6 fragment", "AH")
_TRANSPORTS = np.zeros(256, np.uint8)
for _number, _name in IP_PROTOCOLS.items():
    _TRANSPORTS[_number] = 0 if _name in _EXTENSIONS else CODES[_name]


def _carried(cursor: Cursor, numbers: NDArray[np.integer], fragment_offset: Offset = 0) -> Following:
    cursor.packets.transport[cursor.rows] = _TRANSPORTS.take(numbers)
    cursor.packets.gist[cursor.rows] = numbers
    if np.any(fragment_offset):
        is_later = np.asarray(fragment_offset != 0)
        cursor.packets.gist[cursor.rows] = is_later * LATER_FRAGMENT + (fragment_offset << 16) + numbers
        cursor, numbers = cursor.where(~is_later), numbers[~is_later]
    return cursor.split(numbers, IP_PROTOCOLS)


def _limited(cursor: Cursor, length: Numbers) -> Cursor:
    """A length of zero is left by segmentation offload and jumbograms: the frame tells the size."""
    return cursor.limited(np.where(length, length, 1 << 32))


def ip(cursor: Cursor) -> Following:
    """IPv4, or IPv6 where the layer below does not tell them apart."""
    cursor = cursor.having(20)
    header = cursor.header(_IPV4)
    is_ipv4 = header["first"] - np.uint8(0x45) <= 10
    if not is_ipv4.all():
        yield "IPv6", cursor.where(header["first"] >> 4 == 6)
        cursor, header = cursor.where(is_ipv4), header.where(is_ipv4)
    packets, rows = cursor.packets, cursor.rows
    packets.ip_version[rows] = 4
    packets.src[rows], packets.dst[rows] = header["src"], header["dst"]
    size = (header["first"] & 0x0F) * np.uint8(4)
    if (size > 20).any():
        _follow_source_route(cursor.limited(size).where(size > 20).skip(20))
    body = _limited(cursor, header["length"].astype(np.int64)).skip(size)
    yield from _carried(body, header["protocol"], (header["fragment"] & 0x1FFF).astype(np.int64))


def _options(cursor: Cursor, padding: int, length_bias: int) -> Iterator[tuple[Cursor, Numbers]]:
    """The first option of every packet with its type, then the second, and so on."""
    for _ in range(_MOST_OPTIONS):
        if not len(cursor := cursor.having(2)):
            return
        kind = cursor.u8()
        yield cursor, kind
        length = np.where(kind == padding, 1, cursor.u8(1) + length_bias)
        cursor = cursor.skip(length).where(length > 0)


def _follow_source_route(options: Cursor) -> None:
    """The destination of a packet with a route still to travel is the route's last address."""
    for option, kind in _options(options, padding=1, length_bias=0):
        length, pointer = option.u8(1), option.u8(2)
        route = option.where(among(kind, _SOURCE_ROUTES) & (length >= 7) & (pointer <= length))
        route = route.having(route.u8(1))
        route.packets.dst[route.rows] = route.u32(route.u8(1) - 4)


def ipv6_address(cursor: Cursor, offset: Offset) -> Codes:
    """The number of the address at that offset."""
    return cursor.packets.ipv6.add(to_arrow(cursor.read((np.uint8, 16), offset), pa.binary(16)))


def ipv6(cursor: Cursor) -> Following:
    cursor = cursor.having(40)
    cursor = cursor.where(cursor.u8() >> 4 == 6)
    packets, rows = cursor.packets, cursor.rows
    packets.ip_version[rows] = 6
    packets.src[rows], packets.dst[rows] = ipv6_address(cursor, 8), ipv6_address(cursor, 24)
    return _carried(_limited(cursor.skip(40), cursor.u16(4)), cursor.u8(6))


def _ipv6_extension(cursor: Cursor) -> Cursor:
    cursor.mark("IPv6")
    return cursor.where(cursor.packets.ip_version[cursor.rows] == 6).having(8)


def ipv6_options(cursor: Cursor) -> Following:
    """A mobile node away from home is known by its home address."""
    cursor = _ipv6_extension(cursor)
    size = 8 + 8 * cursor.u8(1)
    for option, kind in _options(cursor.limited(size).having(24).skip(2), padding=0, length_bias=2):
        home = option.where(kind == _HOME_ADDRESS).having(18)
        cursor.packets.src[home.rows] = ipv6_address(home, 2)
    return _carried(cursor.skip(size), cursor.u8())


def ipv6_routing(cursor: Cursor) -> Following:
    """While segments are left, the destination is the route's last stop. Segment routing lists it first."""
    cursor = _ipv6_extension(cursor)
    size = 8 + 8 * cursor.u8(1)
    route = cursor.where(among(cursor.u8(2), (0, 2, 4)) & (cursor.u8(3) > 0) & (size >= 24))
    last_stop = route.skip(np.where(route.u8(2) == 4, 8, 16 * (route.u8(1) // 2) - 8)).having(16)
    cursor.packets.dst[last_stop.rows] = ipv6_address(last_stop, 0)
    return _carried(cursor.skip(size), cursor.u8())


def ipv6_fragment(cursor: Cursor) -> Following:
    cursor = _ipv6_extension(cursor)
    return _carried(cursor.skip(8), cursor.u8(), cursor.u16(2) >> 3)


def authentication(cursor: Cursor) -> Following:
    cursor = cursor.having(8)
    return _carried(cursor.skip(8 + 4 * cursor.u8(1)), cursor.u8())


def arp(cursor: Cursor) -> Following:
    packets = cursor.packets
    cursor.mark_payload()
    packets.transport[cursor.rows] = CODES["ARP"]
    for field in packets.has_ports, packets.ip_version, packets.gist:  # a tunnel's are not ARP's
        field[cursor.rows] = 0
    cursor = cursor.having(8)
    packets.gist[cursor.rows] = cursor.u16(6)
    cursor = cursor.where(cursor.u8(5) == 4)
    cursor = cursor.having(16 + 2 * cursor.u8(4))
    mac_size = cursor.u8(4)
    packets.ip_version[cursor.rows] = 4
    packets.src[cursor.rows] = cursor.u32(8 + mac_size)
    packets.dst[cursor.rows] = cursor.u32(12 + 2 * mac_size)
    return ()


LAYERS: dict[str, Layer] = {
    "IPv4": ip,
    "IPv6": ipv6,
    "IPv6 options": ipv6_options,
    "IPv6 routing": ipv6_routing,
    "IPv6 fragment": ipv6_fragment,
    "AH": authentication,
    "ARP": arp,
}

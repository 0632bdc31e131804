"""TCP, UDP and ICMP."""

import numpy as np

from atena_parsers.captures.cursor import Cursor, Following, Header, Layer, among
from atena_parsers.captures.internet import ipv6_address
from atena_parsers.captures.packets import FLAGS_PRESENT
from atena_parsers.captures.protocols import CODES, UDP_PORT_CODES, UDP_TUNNELS, by_ports
from atena_parsers.events import ICMP_ERRORS, ICMPV6_ERRORS

_TCP = np.dtype(
    [
        ("src", ">u2"),
        ("dst", ">u2"),
        ("seq", ">u4"),
        ("ack", ">u4"),
        ("size", "u1"),
        ("flags", "u1"),
        ("window", ">u2"),
    ]
)
_UDP = np.dtype([("src", ">u2"), ("dst", ">u2"), ("length", ">u2")])
_TUNNELS = {int(CODES[name]): name for name in UDP_TUNNELS.values()}
_QUOTED_TRANSPORTS = {6: "TCP", 17: "UDP"}


def _set_ports(cursor: Cursor, header: Header) -> None:
    packets, rows = cursor.packets, cursor.rows
    packets.has_ports[rows] = True
    packets.src_port[rows], packets.dst_port[rows] = header["src"], header["dst"]


def tcp(cursor: Cursor) -> Following:
    cursor.packets.size[cursor.rows] = 0
    cursor = cursor.having(4)
    header = cursor.header(_TCP)
    _set_ports(cursor, header)
    is_whole = (cursor.stop - cursor.at >= _TCP.itemsize) & (header["size"] >= 0x50)
    if not is_whole.all():
        cursor, header = cursor.where(is_whole), header.where(is_whole)
    packets, rows = cursor.packets, cursor.rows
    packets.flags[rows] = header["flags"] | np.uint16(FLAGS_PRESENT)
    packets.seq[rows], packets.ack[rows] = header["seq"], header["ack"]
    packets.window[rows] = header["window"]
    cursor.skip((header["size"] >> 4) * np.uint8(4)).mark_payload()
    return ()


def udp(cursor: Cursor) -> Following:
    cursor.packets.size[cursor.rows] = 0
    cursor = cursor.having(8)
    header = cursor.header(_UDP)
    length = header["length"].astype(np.int64)
    if (length < 8).any():  # malformed, unless it is the zero of an IPv6 jumbogram
        length[(length == 0) & (cursor.packets.ip_version[cursor.rows] == 6)] = 1 << 32
        cursor, header, length = cursor.where(length >= 8), header.where(length >= 8), length[length >= 8]
    _set_ports(cursor, header)
    body = cursor.limited(length).skip(8)
    body.mark_payload()
    service = by_ports(UDP_PORT_CODES, header["src"], header["dst"])
    service[body.end <= body.at] = 0
    cursor.packets.protocol[cursor.rows] = np.where(service, service, CODES["UDP"])
    return body.split(service, _TUNNELS)


def udp_lite(cursor: Cursor) -> Following:
    cursor = cursor.having(8)
    _set_ports(cursor, cursor.header(_UDP))
    cursor.skip(8).mark_payload()
    return ()


def _icmp_message(cursor: Cursor, error_types: tuple[int, ...]) -> Cursor:
    """Note the type and code, and return the packets that the errors quote."""
    cursor.mark_payload()
    cursor.packets.has_ports[cursor.rows] = False
    cursor.packets.gist[cursor.rows] = np.where(cursor.stop - cursor.at >= 2, cursor.u16(), 0xFFFF)
    return cursor.where(among(cursor.u8(), error_types)).skip(8)


def _note_quoted_flow(transport: str, ports: Cursor) -> None:
    packets, rows = ports.packets, ports.rows
    packets.quoted_transport[rows] = CODES[transport]
    packets.dst_port[rows], packets.src_port[rows] = ports.u16(), ports.u16(2)


def icmp(cursor: Cursor) -> Following:
    quoted = _icmp_message(cursor, ICMP_ERRORS).having(24)
    quoted = quoted.where((quoted.packets.ip_version[quoted.rows] == 4) & (quoted.u16(6) & 0x1FFF == 0))
    quoted.packets.quoted_dst[quoted.rows] = quoted.u32(16)
    for transport, ports in quoted.skip(4 * (quoted.u8() & 0x0F)).split(quoted.u8(9), _QUOTED_TRANSPORTS):
        _note_quoted_flow(transport, ports.having(4))
    return ()


def icmpv6(cursor: Cursor) -> Following:
    quoted = _icmp_message(cursor, ICMPV6_ERRORS).having(44)
    quoted = quoted.where(quoted.packets.ip_version[quoted.rows] == 6)
    quoted.packets.quoted_dst[quoted.rows] = ipv6_address(quoted, 24)
    for transport, ports in quoted.skip(40).split(quoted.u8(6), _QUOTED_TRANSPORTS):
        _note_quoted_flow(transport, ports)
    return ()


LAYERS: dict[str, Layer] = {
    "TCP": tcp,
    "UDP": udp,
    "UDP-Lite": udp_lite,
    "ICMP": icmp,
    "ICMPv6": icmpv6,
}

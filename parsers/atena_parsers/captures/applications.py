"""What a payload tells by itself: its protocol, the gist of its message, and the name that it asks for."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers.captures.cursor import Cursor, Numbers, among
from atena_parsers.captures.protocols import CODES, NAME_SERVICES, is_one_of
from atena_parsers.captures.signatures import TCP_SIGNATURES, UDP_SIGNATURES, is_dcerpc, matches, word

TLS_HANDSHAKE, CLIENT_HELLO, SERVER_HELLO = 22, 1, 2
# Marks in `gist`.
DNS_MESSAGE = 1 << 16
SMB_LOGON_FAILURE = 1 << 16

_STATUS_LOGON_FAILURE = 0xC000006D
# Where the data of SMB's read, write, transaction and ioctl messages starts in practice.
_PIPE_DATA_OFFSETS = {"SMB": (60, 63, 64, 67, 68, 78, 80, 86, 88), "SMB2": (84, 116, 124)}
_MOST_LABELS, _MOST_EXTENSIONS, _LONGEST_NAME = 128, 64, 255
# The two forms start differently, which lets RE2 capture in one pass.
_HOST_HEADER = r"(?i)\nHost:[ \t]*(?P<host>\[[^\]\s]+\]|[^\s:\[][^\s:]*)"


def recognise(payloads: Cursor) -> None:
    """`payloads` hold at least a byte each."""
    packets = payloads.packets
    missing_bits = 8 * np.maximum(4 - (payloads.stop - payloads.at), 0)
    packets.gist[payloads.rows] = payloads.u32() >> missing_bits << missing_bits
    is_tcp = packets.transport.take(payloads.rows) == CODES["TCP"]
    tcp, udp = payloads.where(is_tcp), payloads.where(~is_tcp)
    for protocol, found in TCP_SIGNATURES.find(tcp, packets.gist.take(tcp.rows)):
        found.mark(protocol)
        if protocol in _READERS:
            _READERS[protocol](found)
    asks_for_name = is_one_of(packets.protocol.take(udp.rows), *NAME_SERVICES)
    others = udp.where(~asks_for_name)
    for protocol, found in UDP_SIGNATURES.find(others, packets.gist.take(others.rows)):
        found.mark(protocol)
    _dhcp(udp.where(packets.protocol.take(udp.rows) == CODES["DHCP"]))
    _dns(udp.where(asks_for_name))
    _dns_elsewhere(udp.where(packets.protocol.take(udp.rows) == CODES["UDP"]))
    is_dns_port = (packets.src_port == 53) | (packets.dst_port == 53)
    _dns_over_tcp(tcp.where(is_dns_port.take(tcp.rows)))


def _set_names(names: Cursor, sizes: Numbers) -> None:
    names.packets.name[names.rows] = names.packets.names.add(names.slices(sizes))


def _dns(cursor: Cursor) -> None:
    if not len(cursor):
        return
    cursor.packets.gist[cursor.rows] = 0
    cursor = cursor.having(12)
    cursor.packets.gist[cursor.rows] = cursor.u16(2) | DNS_MESSAGE
    # An mDNS response has no question, but its first answer starts with a name too.
    names = cursor.where(cursor.u32(4) != 0).skip(12).having(2)
    ends = names.at.copy()
    going = np.arange(len(names))
    for _ in range(_MOST_LABELS):
        at = ends[going]
        length = names.buffer.take(at).astype(np.int64)
        is_label = (length > 0) & (length < 64) & (at + length + 1 < names.stop[going])
        if not len(going := going[is_label]):
            break
        names.buffer[at[is_label]] = ord(".")
        ends[going] += length[is_label] + 1
    sizes = ends - names.at - 1
    is_whole = (sizes > 0) & (names.buffer.take(ends) == 0)
    _set_names(names.skip(1).where(is_whole), np.minimum(sizes[is_whole], _LONGEST_NAME))


def _dns_elsewhere(cursor: Cursor) -> None:
    """A query or answer for one name, on a port that is not DNS's."""
    cursor = cursor.having(17)
    cursor = cursor.where((cursor.u32(2) & 0x7A40FFFF) == 1)
    if len(cursor):
        question = r"(?s)^.{6}\x00.\x00.\x00.([\x01-\x3f][\w-]+)+\x00\x00.\x00\x01"
        cursor = cursor.where(matches(cursor.slices(300), question))
        cursor.mark("DNS")
        _dns(cursor)


def _dns_over_tcp(cursor: Cursor) -> None:
    if len(cursor):
        cursor = cursor.where(cursor.packets.protocol[cursor.rows] == CODES["TCP"]).having(14)
        cursor = cursor.where((cursor.u16() >= 12) & (cursor.u16(6) <= 1) & (cursor.u8(8) < 16))
        cursor.mark("DNS")
        _dns(cursor.skip(2))


def _dhcp(cursor: Cursor) -> None:
    if not len(cursor):
        return
    cursor.packets.gist[cursor.rows] = 0
    options = cursor.skip(240)
    for _ in range(_MOST_EXTENSIONS):
        options = options.having(3)
        is_type = options.u8() == 53
        options.packets.gist[options.rows[is_type]] = options.u8(2)[is_type]
        size = np.where(options.u8() == 0, 1, 2 + options.u8(1))  # 0 is padding
        if not len(options := options.skip(size).where(~is_type)):
            return


def _tls(cursor: Cursor) -> None:
    """The gist is the first record's type and, for a hello, the handshake's."""
    record_type = cursor.u8()
    cursor.packets.gist[cursor.rows] = record_type << 24
    hello = cursor.where(record_type == TLS_HANDSHAKE).having(11)
    # An encrypted handshake message has random bytes where a hello has its length and version.
    hello = hello.where((hello.u8(6) == 0) & among(hello.u8(9), (3, 0x7F)) & (hello.u8(5) <= SERVER_HELLO))
    cursor.packets.gist[hello.rows] = TLS_HANDSHAKE << 24 | hello.u8(5)
    cursor.packets.gist[cursor.rows[record_type == 0x80]] = TLS_HANDSHAKE << 24 | CLIENT_HELLO
    read_server_names(hello.where(hello.u8(5) == CLIENT_HELLO))


def read_server_names(hello: Cursor) -> None:
    """Set `name` from the server name extension of TLS Client Hello records."""
    if not len(hello):
        return
    cursor = hello.skip(43)
    cursor = cursor.skip(1 + cursor.u8())  # session
    cursor = cursor.skip(2 + cursor.u16())  # cipher suites
    cursor = cursor.skip(3 + cursor.u8())  # compression methods, and the length of the extensions
    found = []
    for _ in range(_MOST_EXTENSIONS):
        cursor = cursor.having(10)
        extension = cursor.u32()
        found.append(cursor.where(extension >> 16 == 0))
        if not len(cursor := cursor.skip(4 + (extension & 0xFFFF)).where(extension >> 16 != 0)):
            break
    names = Cursor.joined(found).skip(9)
    names = names.where((names.u16(-2) > 0) & (names.u16(-2) <= _LONGEST_NAME))
    names = names.having(names.u16(-2))
    _set_names(names, names.u16(-2))


def _http(cursor: Cursor) -> None:
    """A request's gist is already its method. A response's becomes its status."""
    is_response = cursor.u32() == word("HTTP")
    responses, requests = cursor.where(is_response), cursor.where(~is_response)
    cursor.packets.gist[responses.rows] = responses.u32(9) & 0xFFFFFF00 | ord(" ")
    if len(requests):
        hosts = pc.struct_field(pc.extract_regex(requests.slices(8192), _HOST_HEADER), "host")
        has_host = np.from_dlpack(hosts.is_valid().cast(pa.uint8())).view(np.bool_)
        cursor.packets.name[requests.rows[has_host]] = cursor.packets.names.add(hosts.drop_null())


def _smb(protocol: str, command_at: int, status_at: int) -> Callable[[Cursor], None]:
    def reader(cursor: Cursor) -> None:
        is_readable = (cursor.stop - cursor.at >= 20) & (cursor.u8(4) >= 0xFE)
        failed = cursor.read("<u4", status_at) == _STATUS_LOGON_FAILURE
        gist = cursor.u8(command_at) | failed * SMB_LOGON_FAILURE
        cursor.packets.gist[cursor.rows] = np.where(is_readable, gist, 0xFFFF)
        for offset in _PIPE_DATA_OFFSETS[protocol]:
            pipe = cursor.where(cursor.u8(offset) == 5).skip(offset)
            left = pipe.end - pipe.at
            fills_message = (pipe.read("<u2", 8) == left) | (pipe.u16(8) == left)
            pipe.where(is_dcerpc(pipe) & fills_message).mark("DCERPC")

    return reader


def _kerberos(cursor: Cursor) -> None:
    cursor.packets.gist[cursor.rows] = cursor.u32(4)  # past TCP's length prefix


_READERS: dict[str, Callable[[Cursor], None]] = {
    "TLS": _tls,
    "HTTP": _http,
    "SMB": _smb("SMB", command_at=8, status_at=9),
    "SMB2": _smb("SMB2", command_at=16, status_at=12),
    "KRB5": _kerberos,
}

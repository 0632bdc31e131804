"""Protocols known by the first bytes of a payload, whatever the port."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from atena_parsers.captures.cursor import Cursor, among
from atena_parsers.column import Mask

# fmt: off
HTTP_METHODS = (
    "GET", "POST", "HEAD", "PUT", "DELETE", "OPTIONS", "PATCH", "CONNECT", "TRACE", "PROPFIND", "MKCOL",
    "COPY", "MOVE", "LOCK", "UNLOCK", "SEARCH", "REPORT", "SUBSCRIBE", "UNSUBSCRIBE", "NOTIFY", "DEBUG",
)
# fmt: on
_SIP_METHODS = ("INVITE", "REGISTER", "ACK", "BYE", "CANCEL", "OPTIONS", "NOTIFY", "MESSAGE", "SIP/")
_STUN_COOKIE = 0x2112A442
_QUIC_VERSIONS = (1, 0x6B3343CF, 0x709A50C4)
_QUIC_DRAFT_FAMILIES = (0xFF0000, 0xFACEB0, 0x513034, 0x513035, 0x543035)  # the IETF's, Meta's, Google's
_LONGEST_TLS_RECORD = 0x4800
_LINE = 200


def word(text: str) -> int:
    """The first four bytes of a line that starts with this word."""
    return int.from_bytes(f"{text} ".encode("latin-1")[:4])


@dataclass(frozen=True)
class Signature:
    """`prefixes`, of one byte or two, rule out most packets with one look-up; `test` decides for the rest."""

    protocol: str
    prefixes: Sequence[bytes]
    test: Callable[[Cursor], Mask]


def matches(payloads: pa.Array, pattern: str) -> Mask:
    return np.from_dlpack(pc.match_substring_regex(payloads, pattern).cast(pa.uint8())).view(np.bool_)


def _each(first_bytes: Iterable[int], second: bytes = b"") -> list[bytes]:
    return [bytes([first]) + second for first in first_bytes]


def _line(protocol: str, words: Sequence[str], pattern: str) -> Signature:
    starts = [word(text) for text in words]

    def test(cursor: Cursor) -> Mask:
        found = among(cursor.u32(), starts)
        if found.any():
            found[found] = matches(cursor.where(found).slices(_LINE), pattern)
        return found

    return Signature(protocol, [start.to_bytes(4)[:2] for start in starts], test)


def _holding(cursor: Cursor, size: int, *conditions: Mask) -> Mask:
    """The conditions, for packets of which the `size` bytes that they look at were captured."""
    return reduce(np.logical_and, conditions, cursor.stop - cursor.at >= size)


def _tls(cursor: Cursor) -> Mask:
    rest = cursor.u32(1)
    return _holding(cursor, 5, rest >> 24 == 3, rest >> 16 <= 0x304, rest & 0xFFFF <= _LONGEST_TLS_RECORD)


def _http_response(cursor: Cursor) -> Mask:
    return _holding(
        cursor, 12, cursor.read(">u8") >> 8 == int.from_bytes(b"HTTP/1."), cursor.u8(8) == ord(" ")
    )


def _sslv2_hello(cursor: Cursor) -> Mask:
    fits = (cursor.u16() & 0x7FFF) + 2 == cursor.end - cursor.at
    return _holding(cursor, 11, fits, cursor.u8(2) == 1, among(cursor.u8(3), (0, 3)))


def _smb(*markers: bytes) -> Callable[[Cursor], Mask]:
    return lambda cursor: _holding(cursor, 8, among(cursor.u32(4), [int.from_bytes(m) for m in markers]))


def is_dcerpc(cursor: Cursor) -> Mask:
    names_byte_order = cursor.u32(4) & ~0x10000000 == 0
    return _holding(
        cursor, 16, cursor.u16() == 0x0500, cursor.u8(2) <= 20, names_byte_order, cursor.u16(8) > 0
    )


def _kerberos(cursor: Cursor) -> Mask:
    """TCP's length prefix must agree with the ASN.1 length, which has one byte or two."""
    form = cursor.u8(5)
    stated = np.select([form == 0x81, form == 0x82], [cursor.u8(6) + 3, cursor.u16(6) + 4], -1)
    return _holding(cursor, 9, among(cursor.u8(4), (0x6A, 0x6B, 0x6C, 0x6D, 0x7E)), cursor.u32() == stated)


def _stun(offset: int) -> Callable[[Cursor], Mask]:
    return lambda cursor: _holding(cursor, offset + 20, cursor.u32(offset + 4) == _STUN_COOKIE)


def _dtls(cursor: Cursor) -> Mask:
    return _holding(cursor, 13, among(cursor.u16(1), (0xFEFF, 0xFEFD)), cursor.u8(3) == 0)


def _quic(cursor: Cursor) -> Mask:
    version = cursor.u32(1)
    is_known = among(version, _QUIC_VERSIONS) | among(version >> 8, _QUIC_DRAFT_FAMILIES)
    return _holding(cursor, 20, is_known, cursor.u8(5) <= 20)


def _wireguard(cursor: Cursor) -> Mask:
    """The two handshake messages have fixed sizes."""
    start, size = cursor.u32(), cursor.end - cursor.at
    return _holding(cursor, 4, ((start == 1 << 24) & (size == 148)) | ((start == 2 << 24) & (size == 92)))


def _ldap_bind(cursor: Cursor) -> Mask:
    """A bind request with a one-byte message number, after a short or a four-byte length."""
    body = cursor.skip(np.where(cursor.u8(1) == 0x84, 6, 2))
    return _holding(body, 8, body.u32() & 0xFFFF00FF == 0x02010060)


_SIP = _line("SIP", _SIP_METHODS, r"^(SIP/2\.0 \d|[A-Z]+ \S+ SIP/2\.0)")
_BY_TCP = (
    Signature("TLS", _each(range(20, 25), b"\3"), _tls),
    Signature("TLS", [b"\x80"], _sslv2_hello),
    Signature("HTTP", [b"HT"], _http_response),
    _line("HTTP", HTTP_METHODS, r"^[A-Z]+ +([^\r\n]* HTTP/\d|(/|https?:)[^\r\n]*$)"),
    _line("HTTP2", ["PRI"], r"^PRI \* HTTP/2"),
    _line("SSH", ["SSH-"], r"^SSH-\d\.\d"),
    _line("FTP", ["220", "220-", "331"], r"(?i)^(220.*ftp|220.*filezilla|331 .*password)"),
    _line("SMTP", ["220", "220-", "EHLO", "HELO", "ehlo", "helo"], r"(?i)^(220.*smtp|(EHLO|HELO) \S+\r?\n)"),
    _line("POP", ["+OK"], r"(?i)^\+OK .*(pop|ready)"),
    _line("IMAP", ["* OK"], r"(?i)^\* OK .*(imap|ready)"),
    _line("RTSP", ["RTSP", "OPTIONS", "DESCRIBE"], r"^(RTSP/1\.0 \d|[A-Z]+ \S+ RTSP/1)"),
    _line("VNC", ["RFB"], r"^RFB \d{3}\.\d{3}\n"),
    _line("BitTorrent", ["\x13Bit"], r"^\x13BitTorrent protocol"),
    _SIP,
    Signature("SMB", [b"\0"], _smb(b"\xffSMB")),
    Signature("SMB2", [b"\0"], _smb(b"\xfeSMB", b"\xfdSMB", b"\xfcSMB")),
    Signature("KRB5", [b"\0\0"], _kerberos),
    Signature("STUN", _each([0, 1]), _stun(0)),
    Signature("STUN", _each([0, 1]), _stun(2)),
    Signature("DCERPC", [b"\5\0"], is_dcerpc),
    Signature("RDP", [b"\3\0"], lambda cursor: matches(cursor.slices(24), r"(?s)^\x03\x00.{9}Cookie: msts")),
    Signature("LDAP", [b"0"], _ldap_bind),
)
_BY_UDP = (
    Signature("STUN", _each([0, 1, 8, 9]), _stun(0)),
    Signature("DTLS", _each(range(20, 26), b"\xfe"), _dtls),
    Signature("QUIC", _each(range(0x80, 0x100)), _quic),
    Signature("WireGuard", [b"\1\0", b"\2\0"], _wireguard),
    _line("SSDP", ["M-SEARCH", "NOTIFY", "HTTP"], r"^((M-SEARCH|NOTIFY) \* HTTP/1|HTTP/1\.1 200)"),
    _line("BT-DHT", ["d1:a", "d1:r", "d1:e", "d2:i"], r"^d(1:[are][dl]|2:ip)"),
    _SIP,
)


class Signatures:
    def __init__(self, signatures: tuple[Signature, ...]) -> None:
        self._signatures = signatures
        self._candidates = np.zeros((256, 256), np.uint32)  # by the first two bytes, a bit a signature
        for bit, signature in enumerate(signatures):
            for prefix in signature.prefixes:
                self._candidates[tuple(prefix)] |= 1 << bit

    def find(self, payloads: Cursor, first_words: NDArray[np.uint32]) -> Iterator[tuple[str, Cursor]]:
        """The packets of each protocol found. The first signature that fits a packet has it."""
        candidates: NDArray[np.uint32] = self._candidates.take(first_words >> 16)
        places = np.flatnonzero(candidates)
        candidates = candidates[places]
        present = int(np.bitwise_or.reduce(candidates))
        for bit, signature in enumerate(self._signatures):
            if present >> bit & 1 and len(tried := np.flatnonzero(candidates & np.uint32(1 << bit))):
                cursor = payloads.take(places[tried])
                if (fits := signature.test(cursor)).any():
                    yield signature.protocol, cursor.where(fits)
                    candidates[tried[fits]] = 0
                    places, candidates = places[candidates != 0], candidates[candidates != 0]


TCP_SIGNATURES, UDP_SIGNATURES = Signatures(_BY_TCP), Signatures(_BY_UDP)

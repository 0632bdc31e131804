"""Small pieces that every summary uses."""

import socket
from collections.abc import Iterator

from atena_parsers.text import printable

LONGEST_LINE = 1000


def text_of(data: bytes) -> str:
    return printable(data.decode(errors="backslashreplace"))


def first_line(data: bytes) -> str:
    return text_of(data.partition(b"\n")[0].removesuffix(b"\r")[:LONGEST_LINE])


def number(data: bytes, at: int, size: int = 2) -> int:
    """A big-endian field. Like every read past the end of a message, a short one raises IndexError."""
    return data[at] << 8 | data[at + 1] if size == 2 else int.from_bytes(field(data, at, size))


def little(data: bytes, at: int, size: int = 2) -> int:
    return int.from_bytes(field(data, at, size), "little")


def field(data: bytes, at: int, size: int) -> bytes:
    if at + size > len(data):
        raise IndexError(at)
    return data[at : at + size]


def ipv4_text(data: bytes, at: int = 0) -> str:
    return socket.inet_ntoa(field(data, at, 4))


def ipv6_text(data: bytes, at: int = 0) -> str:
    return socket.inet_ntop(socket.AF_INET6, field(data, at, 16))


def ber_values(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The tag and contents of each ASN.1 value in a row. The last may be cut short."""
    at = 0
    while at + 2 <= len(data):
        tag, length = data[at], data[at + 1]
        at += 2
        if length & 0x80:
            length, at = int.from_bytes(data[at : at + (length & 0x7F)]), at + (length & 0x7F)
        yield tag, data[at : at + length]
        at += length


def ber_children(data: bytes) -> list[tuple[int, bytes]]:
    """The values inside the first ASN.1 value."""
    return list(ber_values(list(ber_values(data))[0][1]))  # noqa: RUF015 - IndexError marks a short message

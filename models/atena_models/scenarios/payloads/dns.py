"""DNS, and the protocols that borrow its format: mDNS, LLMNR and NBNS."""

import struct
from collections.abc import Sequence
from functools import lru_cache
from ipaddress import ip_address

A, CNAME, NULL, PTR, MX, TXT, AAAA, NB, SRV, HTTPS, ANY = 1, 5, 10, 12, 15, 16, 28, 32, 33, 65, 255
RECURSIVE_QUERY, ANSWERED, SERVFAIL, NXDOMAIN, AUTHORITATIVE = 0x0100, 0x8180, 0x8182, 0x8183, 0x8400

Record = tuple[int, bytes]  # type and data
_EDNS = b"\0\0\x29\x10\0" + bytes(6)


@lru_cache(maxsize=256)
def encode_name(name: str) -> bytes:
    return b"".join([len(label).to_bytes() + label for label in name.encode("latin-1").split(b".")]) + b"\0"


def message(
    identifier: int, flags: int, name: str, kind: int, answers: Sequence[Record] = (), edns: bool = False
) -> bytes:
    parts = [struct.pack("!6H", identifier, flags, 1, len(answers), 0, edns), encode_name(name)]
    parts.append(struct.pack("!HH", kind, 1))
    parts += [struct.pack("!HHHIH", 0xC00C, record, 1, 300, len(data)) + data for record, data in answers]
    return b"".join(parts) + _EDNS * edns


def announcement(identifier: int, flags: int, name: str, record: Record) -> bytes:
    """An answer that repeats no question."""
    kind, data = record
    header = struct.pack("!6H", identifier, flags, 0, 1, 0, 0)
    return header + encode_name(name) + struct.pack("!HHIH", kind, 1, 120, len(data)) + data


def address(packed: bytes) -> Record:
    return A if len(packed) == 4 else AAAA, packed


def text(data: bytes) -> Record:
    pieces = [data[start : start + 255] for start in range(0, max(1, len(data)), 255)]
    return TXT, b"".join(len(piece).to_bytes() + piece for piece in pieces)


def reverse_name(packed: bytes) -> str:
    return ip_address(packed).reverse_pointer


def netbios_name(name: str) -> str:
    padded = name.upper()[:15].ljust(15) + "\0"
    return "".join(chr(65 + (ord(letter) >> 4)) + chr(65 + (ord(letter) & 15)) for letter in padded)

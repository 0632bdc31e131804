"""The readable part of TLS: handshakes and record headers."""

import struct
from functools import cache

from atena_models.scenarios.dice import Dice
from atena_models.scenarios.payloads.asn1 import integer, sequence, tagged

V1_0, V1_2, V1_3 = 0x0301, 0x0303, 0x0304
CHANGE_CIPHER, ALERT, HANDSHAKE, DATA = 20, 21, 22, 23
LARGEST_RECORD = 16384
_SUITES = bytes.fromhex("0018130113021303c02bc02fc02cc030c013c014009c002f0035")
_COMMON_EXTENSIONS = bytes.fromhex("000a00060004001d0017000b00020100000d0008000604030804040100170000")


def header(kind: int, version: int, size: int) -> bytes:
    return struct.pack("!BHH", kind, min(version, V1_2), size)


def client_hello(dice: Dice, version: int, name: str | None, padding: int) -> bytes:
    extensions = _COMMON_EXTENSIONS
    if name:
        extensions = _extension(0, _sized(b"\0" + _sized(name.encode()))) + extensions
    if version == V1_3:
        extensions += _extension(43, b"\4\3\4\3\3")
    extensions += _extension(21, bytes(padding))
    body = (
        min(version, V1_2).to_bytes(2) + dice.randbytes(32) + b"\0" + _SUITES + b"\1\0" + _sized(extensions)
    )
    return _handshake(V1_0, 1, body)


def server_hello(dice: Dice, version: int) -> bytes:
    chosen = b"\x13\1\0" + _sized(_extension(43, b"\3\4")) if version == V1_3 else b"\0\x2f\0"
    return _handshake(version, 2, min(version, V1_2).to_bytes(2) + dice.randbytes(32) + b"\0" + chosen)


@cache
def certificates(version: int, count: int) -> bytes:
    """Certificate and Server Hello Done. The keys are blank: nothing checks them."""
    algorithm = sequence(bytes.fromhex("06092a864886f70d01010b0500"))
    name = sequence(tagged(0x31, sequence(bytes.fromhex("0603550403"), tagged(0x0C, b"ca.example"))))
    validity = sequence(tagged(0x17, b"100101000000Z"), tagged(0x17, b"400101000000Z"))
    key = sequence(algorithm, tagged(3, bytes(513)))
    signed = sequence(integer(1), algorithm, name, validity, name, key)
    certificate = sequence(signed, algorithm, tagged(3, bytes(513)))
    return _handshake(version, 11, _sized(_sized(certificate, 3) * count, 3)) + _handshake(version, 14, b"")


@cache
def key_exchange(version: int) -> bytes:
    return _handshake(version, 16, _sized(bytes(range(256))))


@cache
def cipher_change(version: int, next_size: int) -> bytes:
    """Change Cipher Spec, and the header of the encrypted record after it."""
    following = DATA if version == V1_3 else HANDSHAKE
    return header(CHANGE_CIPHER, version, 1) + b"\1" + header(following, version, next_size)


def _handshake(version: int, kind: int, body: bytes) -> bytes:
    return header(HANDSHAKE, version, len(body) + 4) + kind.to_bytes() + _sized(body, 3)


def _extension(kind: int, data: bytes) -> bytes:
    return kind.to_bytes(2) + _sized(data)


def _sized(data: bytes, width: int = 2) -> bytes:
    return len(data).to_bytes(width) + data

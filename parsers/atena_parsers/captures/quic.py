"""The TLS handshake in QUIC's Initial packets, whose keys anyone can derive from a connection ID.

See RFC 9000 for the packets, section 5 of RFC 9001 for their protection, and RFC 9369 for version 2.
"""

import heapq
import hmac
import io
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple


class _Version(NamedTuple):
    salt: str
    label: bytes = b"quic"
    initial: int = 0  # the packet type; that of a Retry comes just before it


_VERSION_1 = _Version("38762cf7f55934b34d179ae6a4c80cadccbb7f0a")
_DRAFT_29 = _Version("afbfec289993d24c9e9786f19c6111e04390a899")
_DRAFT_23 = _Version("c3eef712c72ebb5a11a7d2432bb46365bef9f502")
_VERSIONS = {
    **dict.fromkeys((1, 0xFF000021, 0xFF000022), _VERSION_1),
    0x6B3343CF: _Version("0dede3def700a6db819381be6e269dcbf9bd2ed9", b"quicv2", 1),
    **dict.fromkeys(range(0xFF00001D, 0xFF000021), _DRAFT_29),
    **dict.fromkeys((*range(0xFF000017, 0xFF00001D), 0xFACEB002), _DRAFT_23),
}
_INITIAL, _RETRY = 0, 3
_PING, _ACK, _ACK_WITH_ECN, _CRYPTO = 1, 2, 3, 6
_LONGEST_NUMBER, _SAMPLE = 4, 16
_CONNECTIONS_A_PORT = 4  # the latest are tried in turn


class _Fields(io.BytesIO):
    def take(self, size: int) -> bytes:
        if len(data := self.read(size)) < size:
            raise EOFError
        return data

    def number(self, size: int = 1) -> int:
        return int.from_bytes(self.take(size))

    def varint(self) -> int:
        first = self.number()
        more = (1 << (first >> 6)) - 1
        return (first & 0x3F) << 8 * more | self.number(more)


class _Packet(NamedTuple):
    version: _Version
    kind: int
    destination: bytes
    source: bytes
    header: bytes = b""  # up to the packet number
    protected: bytes = b""


@dataclass
class _Stream:
    """What one end of a connection has sent."""

    next_number: int = 0
    offset: int = 0
    held: bytes = b""
    early: list[tuple[int, bytes]] = field(default_factory=list)

    def add(self, offset: int, data: bytes) -> bytes:
        """The new bytes, once they have no gaps."""
        heapq.heappush(self.early, (offset, data))
        while self.early and self.early[0][0] <= self.offset:
            offset, data = heapq.heappop(self.early)
            self.held += data[self.offset - offset :]
            self.offset = max(self.offset, offset + len(data))
        if self.early:
            return b""
        ready, self.held = self.held, b""
        return ready


class _Connection(NamedTuple):
    key_id: bytes  # the connection ID that the keys derive from
    client: _Stream
    server: _Stream


class Initials:
    """Reads UDP payloads in the order of their capture."""

    def __init__(self) -> None:
        self._opened_by: dict[int, list[_Connection]] = defaultdict(list)

    def handshake_bytes(self, datagram: bytes, sender: int, receiver: int) -> bytes:
        """What the datagram adds to its sender's handshake. Any two numbers may stand for the ends."""
        added = []
        for packet in _packets(datagram):
            if packet.kind == _RETRY and (connections := self._opened_by[receiver]):
                connections.append(connections[-1]._replace(key_id=packet.source))
            elif packet.kind == _INITIAL and (opened := self._opened(packet, sender, receiver)):
                stream, frames = opened
                added += [stream.add(offset, data) for offset, data in _crypto_frames(frames)]
        return b"".join(added)

    def _opened(self, packet: _Packet, sender: int, receiver: int) -> tuple[_Stream, bytes] | None:
        own, peers = (self._opened_by[end][: -_CONNECTIONS_A_PORT - 1 : -1] for end in (sender, receiver))
        new = _Connection(packet.destination, _Stream(), _Stream())
        guesses = [(known, known.server, b"server in") for known in peers]
        guesses += [(known, known.client, b"client in") for known in (*own, new)]
        for connection, stream, label in guesses:
            if frames := _decrypted(packet, connection.key_id, label, stream):
                if connection is new:
                    self._opened_by[sender].append(new)
                return stream, frames
        return None


def _packets(datagram: bytes) -> Iterator[_Packet]:
    """Those with a long header, up to one that is cut short or of an unknown version."""
    fields, start = _Fields(datagram), 0
    with suppress(EOFError):
        while (first := fields.number()) & 0x80 and (version := _VERSIONS.get(fields.number(4))):
            kind = ((first >> 4) - version.initial) % 4
            ends = fields.take(fields.number()), fields.take(fields.number())
            if kind == _RETRY:
                yield _Packet(version, kind, *ends)
                return
            if kind == _INITIAL:
                fields.take(fields.varint())  # a token
            size = fields.varint()
            yield _Packet(version, kind, *ends, datagram[start : fields.tell()], fields.take(size))
            start = fields.tell()


def _expanded(secret: bytes, label: bytes, size: int) -> bytes:
    """TLS 1.3's HKDF-Expand-Label, for at most one block."""
    label = b"tls13 " + label
    return hmac.digest(secret, size.to_bytes(2) + bytes([len(label)]) + label + b"\0\1", "sha256")[:size]


def _decrypted(packet: _Packet, key_id: bytes, label: bytes, stream: _Stream) -> bytes:
    """The packet's frames, or nothing if these are not its keys."""
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    version, _, _, _, header, protected = packet
    if len(sample := protected[_LONGEST_NUMBER:][:_SAMPLE]) < _SAMPLE:
        return b""
    secret = _expanded(hmac.digest(bytes.fromhex(version.salt), key_id, "sha256"), label, 32)
    key, iv, header_key = (
        _expanded(secret, version.label + use, size)
        for use, size in ((b" key", 16), (b" iv", 12), (b" hp", 16))
    )
    mask = Cipher(algorithms.AES(header_key), modes.ECB()).encryptor().update(sample)
    first = header[0] ^ mask[0] & 0x0F
    width = (first & 3) + 1
    low_bytes = int.from_bytes(protected[:width]) ^ int.from_bytes(mask[1 : 1 + width])
    # The packet number is the one nearest to the expected that ends in these bytes.
    least = max(stream.next_number - 256**width // 2 + 1, 0)
    number = least + (low_bytes - least) % 256**width
    nonce = (int.from_bytes(iv) ^ number).to_bytes(len(iv))
    header = bytes([first]) + header[1:] + low_bytes.to_bytes(width)
    try:
        frames = AESGCM(key).decrypt(nonce, protected[width:], header)
    except InvalidTag:
        return b""
    stream.next_number = max(stream.next_number, number + 1)
    return frames


def _crypto_frames(frames: bytes) -> Iterator[tuple[int, bytes]]:
    """The offset and the data of each."""
    with suppress(EOFError):
        while True:
            fields = _Fields(frames := frames.lstrip(b"\0"))  # padding
            if (kind := fields.varint()) == _CRYPTO:
                yield fields.varint(), fields.take(fields.varint())
            elif kind in (_ACK, _ACK_WITH_ECN):
                *_, ranges = (fields.varint() for _ in range(3))
                for _ in range(1 + 2 * ranges + 3 * (kind == _ACK_WITH_ECN)):
                    fields.varint()
            elif kind != _PING:
                return
            frames = fields.read()

"""Stamp packets out as a pcap file, with true lengths and checksums."""

import struct
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from atena_models.scenarios.wire.packets import Packets
from atena_models.scenarios.wire.record import (
    ACK,
    HOST,
    ICMP,
    ICMPV6,
    IGMP,
    NOT_IP,
    TCP,
    UDP,
    Filler,
    Records,
    Wire,
)
from atena_models.scenarios.wire.stacks import CLOCK_WORD, OPTION_BYTES, Options

Numbers = NDArray[np.int64]
Bytes = NDArray[np.uint8]

WHOLE_PACKETS = 262144
_BATCH = 8192
_DONT_FRAGMENT = 0x4000
_SHORTEST_FRAME = 60
_FILLER_BYTES = 24576  # twice the largest segment
_OPTIONS_BYTES = 24

# Every header that a packet may have, side by side. Each packet keeps the parts that it uses.
_PARTS: dict[str, list[Any]] = {
    "record": [("seconds", "<u4"), ("micros", "<u4"), ("kept", "<u4"), ("length", "<u4")],
    "macs": [("dst_mac", "V6"), ("src_mac", "V6")],
    "vlan": [("tag", ">u4")],
    "type": [("ether_type", ">u2")],
    "v4": [
        *[("v4", ">u2"), ("v4_length", ">u2"), ("id", ">u2"), ("fragment", ">u2"), ("ttl", "u1")],
        *[("protocol", "u1"), ("v4_checksum", ">u2"), ("v4_src", "V4"), ("v4_dst", "V4")],
    ],
    "v6": [
        *[("v6", ">u4"), ("v6_length", ">u2"), ("next", "u1"), ("hops", "u1")],
        *[("v6_src", "V16"), ("v6_dst", "V16")],
    ],
    "transport": [
        *[("src_port", ">u2"), ("dst_port", ">u2"), ("seq", ">u4"), ("ack", ">u4"), ("offset", "u1")],
        *[("flags", "u1"), ("window", ">u2"), ("tcp_checksum", ">u2"), ("urgent", ">u2")],
        ("options", ">u4", _OPTIONS_BYTES // 4),
    ],
}
_HEADERS = np.dtype([field for fields in _PARTS.values() for field in fields])
_PART_SIZES = [np.dtype(fields).itemsize for fields in _PARTS.values()]
_PART_STARTS = dict(zip(_PARTS, np.cumsum([0, *_PART_SIZES]).tolist(), strict=False))
_TRANSPORT_SIZES = _PART_SIZES[-1] // 4 + 1
_OPTION_SIZES = np.array([len(OPTION_BYTES[options]) for options in Options])
_OPTION_WORDS = np.frombuffer(
    b"".join(OPTION_BYTES[options].ljust(_OPTIONS_BYTES, b"\0") for options in Options), ">u4"
).reshape(len(Options), -1)


def microseconds(packets: Packets, epoch: float) -> Numbers:
    elapsed: Numbers = np.rint(packets.records["time"] * 1e6).astype(np.int64)
    return elapsed + round(epoch * 1e6)


def write_pcap(packets: Packets, wire: Wire, epoch: float, snap_length: int) -> bytes:
    stamper = _Stamper(wire, snap_length)
    times = microseconds(packets, epoch)
    chunks = [struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, snap_length, 1)]
    for start in range(0, len(times), _BATCH):
        rows = slice(start, start + _BATCH)
        batch = Packets(packets.records[rows], packets.src_mac[rows], packets.dst_mac[rows])
        chunks.append(stamper.stamp(batch, times[rows]))
    return b"".join(chunks)


@cache
def _fillers() -> bytes:
    rng = np.random.default_rng(0)
    letters = np.frombuffer(b"eeettaaooiinnsshrdlucmfwypvbgk      ", np.uint8)
    text = rng.choice(letters, (_FILLER_BYTES // 64, 64))
    text[:, -2:] = list(b"\r\n")
    regions = {
        Filler.NOISE: rng.bytes(_FILLER_BYTES),
        Filler.TEXT: text.tobytes(),
        Filler.ZEROS: bytes(_FILLER_BYTES),
        Filler.LETTERS: b"A" * _FILLER_BYTES,
        Filler.COUNTING: bytes(range(256)) * (_FILLER_BYTES // 256),
    }
    return b"".join(regions[filler] for filler in Filler)


class _Stamper:
    """Payloads are slices of one pool, so a running sum over the pool gives every checksum."""

    def __init__(self, wire: Wire, snap_length: int) -> None:
        self.hosts = np.frombuffer(wire.hosts, HOST)
        self.vlans = np.array([scope.vlan for scope in wire.scopes])
        self.snap_length = snap_length
        self.rng = wire.dice.arrays
        self.clocks = self.rng.integers(0, 1 << 31, len(self.hosts))
        # Room for one batch's headers follows the payloads.
        payloads = np.frombuffer(_fillers() + wire.heads, np.uint8)
        self.headers_at = len(payloads)
        self.pool = np.concatenate([payloads, np.empty(_BATCH * _HEADERS.itemsize, np.uint8)])
        self.sums = np.zeros(len(payloads) + 1, np.int64)
        self.sums[1:] = payloads
        self.sums[1::2] <<= 8
        np.cumsum(self.sums, out=self.sums)

    def stamp(self, packets: Packets, times: Numbers) -> bytes:
        records = packets.records
        src, dst = self.hosts.take(records["src"]), self.hosts.take(records["dst"])
        protocol, vlan = records["protocol"], self.vlans.take(records["scope"])
        is_ip = protocol < NOT_IP
        is_v6 = is_ip & src["is_v6"]
        transport = np.where(
            protocol == TCP,
            20 + _OPTION_SIZES.take(records["options"]),
            8 * np.isin(protocol, (UDP, ICMP, ICMPV6, IGMP)),
        )
        network = 20 * is_ip + 20 * is_v6
        unpadded = 14 + 4 * (vlan > 0) + network + transport + records["size"]
        length = np.maximum(unpadded, _SHORTEST_FRAME * src["pads"])

        headers = np.zeros(len(records), _HEADERS)
        headers["seconds"], headers["micros"] = np.divmod(times, 10**6)
        headers["kept"], headers["length"] = np.minimum(length, self.snap_length), length
        headers["src_mac"], headers["dst_mac"] = packets.src_mac, packets.dst_mac
        headers["tag"] = 0x8100_0000 | vlan
        headers["ether_type"] = np.where(is_ip, np.where(is_v6, 0x86DD, 0x0800), protocol - NOT_IP)
        self._network(headers, records, src, dst, transport + records["size"])
        self._transport(headers, records, transport, times)

        head_at, head_size = records["head_at"] + len(_fillers()), records["head_size"]
        fill_at, fill_size = self._filler_starts(records), records["size"] - head_size
        payload = self._sum(head_at, head_size, 0) + self._sum(fill_at, fill_size, head_size)
        _seal(headers, protocol, transport + records["size"], payload)

        layout = ((vlan > 0) * 3 + network // 20) * _TRANSPORT_SIZES + transport // 4
        used = _bytes_of(headers)[_layouts().take(layout, axis=0)]
        self.pool[self.headers_at : self.headers_at + len(used)] = used
        header_size = 16 + unpadded - records["size"]
        header_at = self.headers_at + np.cumsum(header_size) - header_size
        zeros_at = np.full(len(records), Filler.ZEROS * _FILLER_BYTES)
        starts = np.stack([header_at, head_at, fill_at, zeros_at], axis=1)
        sizes = np.stack([header_size, head_size, fill_size, length - unpadded], axis=1)
        return self._gathered(starts, sizes)

    def _network(self, headers: Records, records: Records, src: Records, dst: Records, size: Numbers) -> None:
        headers["v4"], headers["v4_length"] = 0x4500, size + 20
        headers["v6"], headers["v6_length"] = 6 << 28, size
        headers["id"] = self.rng.integers(0, 1 << 16, len(records))
        headers["fragment"] = np.where(records["protocol"] == TCP, _DONT_FRAGMENT, records["window"])
        headers["ttl"] = headers["hops"] = records["ttl"]
        headers["protocol"] = headers["next"] = records["protocol"]
        headers["v4_src"] = headers["v6_src"] = src["address"]
        headers["v4_dst"] = headers["v6_dst"] = dst["address"]
        headers["v4_checksum"] = -_word_sums(headers, _PART_STARTS["v4"], 20) % 0xFFFF

    def _transport(self, headers: Records, records: Records, size: Numbers, times: Numbers) -> None:
        for field in ("src_port", "seq", "ack", "flags"):
            headers[field] = records[field]
        is_tcp, is_udp = records["protocol"] == TCP, records["protocol"] == UDP
        headers["window"] = records["window"] * is_tcp
        headers["dst_port"] = records["dst_port"] * (is_tcp | is_udp)
        headers["seq"][is_udp] = (8 + records["size"][is_udp]) << 16
        headers["offset"] = (size << 2) * is_tcp
        headers["options"] = _OPTION_WORDS.take(records["options"], axis=0)
        for options, word in CLOCK_WORD.items():
            rows = np.flatnonzero(records["options"] == options)
            millis = times[rows] // 1000
            echo = (self.clocks[records["dst"][rows]] + millis) * (records["flags"][rows] & ACK > 0)
            headers["options"][rows, word] = self.clocks[records["src"][rows]] + millis
            headers["options"][rows, word + 1] = echo

    def _filler_starts(self, records: Records) -> Numbers:
        # A TCP segment's filler follows from its sequence number, so that a retransmission repeats it.
        anywhere = self.rng.integers(0, 1 << 16, len(records))
        shift = np.where(records["protocol"] == TCP, records["seq"], anywhere) % (_FILLER_BYTES // 2)
        filler = records["filler"].astype(np.int64)
        starts: Numbers = filler * _FILLER_BYTES + np.where(filler == Filler.COUNTING, 8, shift)
        return starts

    def _sum(self, starts: Numbers, sizes: Numbers, place: Numbers | int) -> Numbers:
        """The 16-bit sum of pool slices that lie at `place` in their payloads."""
        total: Numbers = self.sums.take(starts + sizes) - self.sums.take(starts)
        return total << 8 * ((starts + place) & 1)

    def _gathered(self, starts: Numbers, sizes: Numbers) -> bytes:
        """Join each packet's slices of the pool, up to the snap length."""
        if self.snap_length < WHOLE_PACKETS:
            sizes = np.diff(np.minimum(np.cumsum(sizes, axis=1), 16 + self.snap_length), axis=1, prepend=0)
        filled = sizes > 0
        slices = pa.LargeListViewArray.from_arrays(starts[filled], sizes[filled], pa.array(self.pool))
        return np.asarray(slices.flatten()).tobytes()


def _seal(headers: Records, protocol: Numbers, size: Numbers, payload: Numbers) -> None:
    """Write each transport checksum where its protocol keeps it."""
    pseudo = _word_sums(headers, _PART_STARTS["v6"] + 8, 32) + protocol + size
    own = _word_sums(headers, _PART_STARTS["transport"], _PART_SIZES[-1]) + payload
    is_plain = (protocol == ICMP) | (protocol == IGMP)
    checksum = -(own + pseudo * ~is_plain) % 0xFFFF
    headers["tcp_checksum"] = checksum
    is_udp, is_control = protocol == UDP, is_plain | (protocol == ICMPV6)
    headers["seq"][is_udp] |= np.where(checksum, checksum, 0xFFFF)[is_udp].astype(np.uint32)
    headers["dst_port"][is_control] = checksum[is_control]


def _bytes_of(headers: Records) -> Bytes:
    return headers.view(np.uint8).reshape(len(headers), -1)


def _word_sums(headers: Records, start: int, size: int) -> Numbers:
    words = _bytes_of(headers)[:, start : start + size].view(">u4")
    sums: Numbers = words.sum(axis=1, dtype=np.int64)
    return sums


@cache
def _layouts() -> NDArray[np.bool_]:
    """Which header bytes are kept, for each mix of VLAN tag, IP version and transport header size."""
    layouts = []
    for tagged, version, words in np.ndindex(2, 3, _TRANSPORT_SIZES):
        kept = np.repeat([True, True, tagged, True, version == 1, version == 2, False], _PART_SIZES) > 0
        kept[_PART_STARTS["transport"] :][: 4 * words] = True
        layouts.append(kept)
    return np.array(layouts)

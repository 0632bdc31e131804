"""What is kept of every packet: one array a field."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from atena_parsers.captures.protocols import CODES
from atena_parsers.column import Codes, Mask, Rows

NO_TIME = np.iinfo(np.int64).min
MAC_PRESENT = 1 << 48  # tells an all-zero address from none
FLAGS_PRESENT = 1 << 8  # tells a null scan from a header that was cut off
# In the `gist` of a packet that ends at IP. The low byte is the protocol carried, and the offset is at bit 16.
LATER_FRAGMENT = 1 << 31


class Book:
    """Numbers for byte strings that fit no array: IPv6 addresses and names. 0 stands for none."""

    def __init__(self) -> None:
        self.pages: list[pa.Array] = []
        self.size = 0

    def add(self, values: pa.Array) -> Codes:
        """A number for each value. Until `deduplicate`, one value may have several."""
        encoded = values.dictionary_encode()
        first = self.size + 1
        self.pages.append(encoded.dictionary)
        self.size += len(encoded.dictionary)
        return np.from_dlpack(encoded.indices) + np.int32(first)

    def deduplicate(self) -> Codes:
        """Keep each value once, on a single page, and return the new number of every old one."""
        if not self.size:
            return np.zeros(1, np.int32)
        values = pa.concat_arrays(self.pages)
        self.pages, self.size = [], 0
        return np.concatenate([np.zeros(1, np.int32), self.add(values)])


class Packets:
    """Fields are 0 where a packet has no such thing."""

    offset: NDArray[np.int64]  # of the frame, in all the files laid end to end
    time: NDArray[np.int64]  # nanoseconds since 1970, or NO_TIME
    length: NDArray[np.uint32]
    captured: NDArray[np.uint32]
    link_type: NDArray[np.uint16]
    src_mac: NDArray[np.uint64]
    dst_mac: NDArray[np.uint64]
    ip_version: NDArray[np.uint8]
    src: NDArray[np.uint32]  # an IPv4 address, or a number in `ipv6`
    dst: NDArray[np.uint32]
    transport: NDArray[np.uint8]  # a protocol code
    has_ports: Mask
    src_port: NDArray[np.uint16]  # in an ICMP error, the quoted ports, turned round as in a reply
    dst_port: NDArray[np.uint16]
    quoted_transport: NDArray[np.uint8]  # of the packet that an ICMP error is about
    quoted_dst: NDArray[np.uint32]
    flags: NDArray[np.uint16]
    seq: NDArray[np.uint32]
    ack: NDArray[np.uint32]
    window: NDArray[np.uint16]
    protocol: NDArray[np.uint8]  # the highest layer that the packet alone shows
    payload: NDArray[np.uint32]  # where that layer, or what TCP or UDP carries, starts in the frame
    size: NDArray[np.uint32]  # of the payload on the wire
    gist: NDArray[np.uint32]  # the few bytes that decide the event: a type, a status, a command word
    name: NDArray[np.uint32]  # a number in `names`

    def __init__(self, count: int) -> None:
        for field, dtype in FIELDS.items():
            setattr(self, field, np.zeros(count, dtype))
        self.ipv6, self.names = Book(), Book()

    def __len__(self) -> int:
        return len(self.offset)

    def reorder(self, order: Rows) -> None:
        for field in FIELDS:
            setattr(self, field, getattr(self, field)[order])

    def is_later_fragment(self) -> Mask:
        at_ip = (self.protocol == CODES["IPv4"]) | (self.protocol == CODES["IPv6"])
        at_ip[at_ip] = self.gist[at_ip] & LATER_FRAGMENT != 0
        return np.asarray(at_ip)

    def ipv6_fields(self) -> list[tuple[NDArray[np.uint32], Mask]]:
        """The arrays that hold numbers in `ipv6`, each with the rows where it does."""
        is_ipv6 = self.ip_version == 6
        return [(self.src, is_ipv6), (self.dst, is_ipv6), (self.quoted_dst, is_ipv6 & (self.quoted_dst > 0))]


# fmt: off
FIELDS: dict[str, Any] = {
    "offset": np.int64, "time": np.int64, "length": np.uint32, "captured": np.uint32, "link_type": np.uint16,
    "src_mac": np.uint64, "dst_mac": np.uint64, "ip_version": np.uint8, "src": np.uint32, "dst": np.uint32,
    "transport": np.uint8, "has_ports": np.bool_, "src_port": np.uint16, "dst_port": np.uint16,
    "quoted_transport": np.uint8, "quoted_dst": np.uint32, "flags": np.uint16, "seq": np.uint32,
    "ack": np.uint32, "window": np.uint16, "protocol": np.uint8, "payload": np.uint32, "size": np.uint32,
    "gist": np.uint32, "name": np.uint32,
}
# fmt: on


class Collector:
    """Joins batches of packets. Byte arrays grow in place, so the whole is never held twice."""

    def __init__(self) -> None:
        self._bytes = {field: bytearray() for field in FIELDS}
        self._packets = Packets(0)
        self.count = 0

    def add(self, batch: Packets) -> None:
        whole = self._packets
        if batch.ipv6.size:
            for numbers, rows in batch.ipv6_fields():
                numbers[rows] += np.uint32(whole.ipv6.size)
        batch.name[batch.name > 0] += np.uint32(whole.names.size)
        for book, addition in (whole.ipv6, batch.ipv6), (whole.names, batch.names):
            book.pages += addition.pages
            book.size += addition.size
        for field, data in self._bytes.items():
            data += getattr(batch, field).data
        self.count += len(batch)

    def finish(self) -> Packets:
        whole = self._packets
        for field, data in self._bytes.items():
            setattr(whole, field, np.frombuffer(data, FIELDS[field]))
        if whole.ipv6.size:
            renumbered = whole.ipv6.deduplicate()
            for numbers, rows in whole.ipv6_fields():
                numbers[rows] = renumbered[numbers[rows]]
        return whole

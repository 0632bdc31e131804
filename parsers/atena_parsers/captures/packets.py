"""What is kept of every packet: one array a field."""

from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from atena_parsers.captures.protocols import CODES
from atena_parsers.column import Codes, Mask, Rows

NO_TIME = np.iinfo(np.int64).min
MAC_PRESENT = 1 << 48  # tells an all-zero address from none
FLAGS_PRESENT = 1 << 8  # tells a null scan from a header that was cut off
# In the `gist` of a packet that ends at IP: the low byte is the protocol carried, the offset is at bit 16.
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
        return np.from_dlpack(encoded.indices).astype(np.int32) + np.int32(first)

    def deduplicate(self) -> Codes:
        """Keep each value once, on a single page, and return the new number of every old one."""
        if not self.size:
            return np.zeros(1, np.int32)
        values = pa.concat_arrays(self.pages)
        self.pages, self.size = [], 0
        return np.concatenate([np.zeros(1, np.int32), self.add(values)])

    def copy_from(self, other: "Book", numbers: NDArray[np.uint32]) -> Codes:
        """Add the values that have these numbers in another book."""
        if not len(numbers):
            return np.zeros(0, np.int32)
        return self.add(pa.concat_arrays(other.pages).take(numbers - np.uint32(1)))


class Packets:
    """Fields are 0 where a packet has no such thing."""

    def __init__(self, count: int) -> None:
        self.offset = np.zeros(count, np.int64)  # of the frame, in all the files laid end to end
        self.time = np.zeros(count, np.int64)  # nanoseconds since 1970, or NO_TIME
        self.length = np.zeros(count, np.uint32)
        self.captured = np.zeros(count, np.uint32)
        self.link_type = np.zeros(count, np.uint16)
        self.src_mac = np.zeros(count, np.uint64)
        self.dst_mac = np.zeros(count, np.uint64)
        self.ip_version = np.zeros(count, np.uint8)
        self.src = np.zeros(count, np.uint32)  # an IPv4 address, or a number in `ipv6`
        self.dst = np.zeros(count, np.uint32)
        self.transport = np.zeros(count, np.uint8)  # a protocol code
        self.has_ports = np.zeros(count, np.bool_)
        self.src_port = np.zeros(count, np.uint16)  # in an ICMP error, the quoted ports, turned round
        self.dst_port = np.zeros(count, np.uint16)
        self.quoted_transport = np.zeros(count, np.uint8)  # of the packet that an ICMP error is about
        self.quoted_dst = np.zeros(count, np.uint32)
        self.flags = np.zeros(count, np.uint16)
        self.seq = np.zeros(count, np.uint32)
        self.ack = np.zeros(count, np.uint32)
        self.window = np.zeros(count, np.uint16)
        self.protocol = np.zeros(count, np.uint8)  # the highest layer that the packet alone shows
        self.payload = np.zeros(count, np.uint32)  # where that layer, or the data of TCP or UDP, starts
        self.size = np.zeros(count, np.uint32)  # of the payload on the wire
        self.gist = np.zeros(count, np.uint32)  # what decides the event: a type, a status, a command
        self.name = np.zeros(count, np.uint32)  # a number in `names`
        self.ipv6, self.names = Book(), Book()

    def __len__(self) -> int:
        return len(self.offset)

    def fields(self) -> dict[str, NDArray[Any]]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def reorder(self, order: Rows) -> None:
        for values in self.fields().values():
            values[:] = values[order]

    def is_later_fragment(self) -> Mask:
        at_ip = (self.protocol == CODES["IPv4"]) | (self.protocol == CODES["IPv6"])
        at_ip[at_ip] = self.gist[at_ip] & LATER_FRAGMENT != 0
        return np.asarray(at_ip)

    def ipv6_fields(self) -> list[tuple[NDArray[np.uint32], Mask]]:
        """The arrays that hold numbers in `ipv6`, each with the rows where it does."""
        is_ipv6 = self.ip_version == 6
        return [(self.src, is_ipv6), (self.dst, is_ipv6), (self.quoted_dst, is_ipv6 & (self.quoted_dst > 0))]


class Excerpt(Packets):
    """Some of a capture's packets, with what only the others could tell."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self.number = np.zeros(count, np.int64)
        self.clock = np.zeros(count, np.int64)  # the latest time so far in the packet's file
        self.application = np.zeros(count, np.uint8)  # as a filter saw it, or 0
        self.is_resent = np.zeros(count, np.bool_)

    @classmethod
    def of(cls, packets: Packets, rows: Rows | slice) -> Self:
        """A slice shares its arrays with `packets`."""
        fields = {field: values[rows] for field, values in packets.fields().items()}
        excerpt = cls(len(fields["offset"]))
        vars(excerpt).update(fields)
        for numbers, used in excerpt.ipv6_fields():
            numbers[used] = excerpt.ipv6.copy_from(packets.ipv6, numbers[used])
        named = excerpt.name > 0
        excerpt.name[named] = excerpt.names.copy_from(packets.names, excerpt.name[named])
        return excerpt


class Collector:
    """Joins batches of packets. Byte arrays grow in place, so the whole is never held twice."""

    def __init__(self, empty: Packets) -> None:
        self._packets = empty
        self._bytes = {field: bytearray() for field in empty.fields()}
        self.count = 0

    def add(self, batch: Packets) -> None:
        whole = self._packets
        self.count += len(batch)
        if batch.ipv6.size:
            for numbers, rows in batch.ipv6_fields():
                numbers[rows] += np.uint32(whole.ipv6.size)
        batch.name[batch.name > 0] += np.uint32(whole.names.size)
        for book, addition in (whole.ipv6, batch.ipv6), (whole.names, batch.names):
            book.pages += addition.pages
            book.size += addition.size
        for field, data in self._bytes.items():
            data += getattr(batch, field).data

    def finish(self) -> Packets:
        whole = self._packets
        for field, data in self._bytes.items():
            setattr(whole, field, np.frombuffer(data, getattr(whole, field).dtype))
        if whole.ipv6.size:
            renumbered = whole.ipv6.deduplicate()
            for numbers, rows in whole.ipv6_fields():
                numbers[rows] = renumbered[numbers[rows]]
        return whole

"""Many packets read at once, each at its own place in one buffer."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from atena_parsers.captures.packets import MAC_PRESENT, Packets
from atena_parsers.captures.protocols import CODES
from atena_parsers.column import Mask, Rows

Bytes = NDArray[np.uint8]
Numbers = NDArray[np.int64]
Offset = int | NDArray[np.integer]
# A layer reads its header and yields the protocols that follow, each with the packets that carry it.
Following = Iterable[tuple[str, "Cursor"]]
Layer = Callable[["Cursor"], Following]

PADDING = 256  # spare bytes at a buffer's end, so that a fixed-size read never runs off it


def gather(buffer: Bytes, places: NDArray[np.integer], dtype: DTypeLike) -> NDArray[Any]:
    """The value of the given type that starts at each place."""
    dtype = np.dtype(dtype)
    last = len(buffer) - dtype.itemsize
    overlapping = np.ndarray(last + 1, f"V{dtype.itemsize}", buffer.data, strides=(1,))
    return np.frombuffer(overlapping[np.minimum(places, last)], dtype)


def among(values: NDArray[np.integer], wanted: Sequence[int]) -> Mask:
    """`numpy.isin` for a few wanted values, without the fixed costs that it has on every call."""
    return np.asarray((np.array(wanted, values.dtype)[:, None] == values).any(axis=0))


def mac_of(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The address in the first six of each eight bytes."""
    return words >> np.uint64(16) | np.uint64(MAC_PRESENT)


def to_arrow(values: NDArray[Any], arrow_type: pa.DataType) -> pa.Array:
    """Wrap without `pyarrow.array`, which imports pandas."""
    return pa.Array.from_buffers(arrow_type, len(values), [None, pa.py_buffer(np.ascontiguousarray(values))])


class Header(dict[str, NDArray[Any]]):
    def where(self, mask: Mask) -> "Header":
        places = np.flatnonzero(mask)
        return Header({name: values.take(places) for name, values in self.items()})


@dataclass(frozen=True, slots=True)
class Cursor:
    buffer: Bytes
    packets: Packets
    rows: Rows
    at: Numbers
    end: Numbers  # of this layer on the wire
    stop: Numbers  # of what was captured of it

    def __len__(self) -> int:
        return len(self.rows)

    @staticmethod
    def joined(parts: Sequence["Cursor"]) -> "Cursor":
        if len(parts) == 1:
            return parts[0]
        fields = zip(*((part.rows, part.at, part.end, part.stop) for part in parts), strict=True)
        return Cursor(parts[0].buffer, parts[0].packets, *map(np.concatenate, fields))

    def take(self, places: Rows) -> "Cursor":
        rows, at, end, stop = (field.take(places) for field in (self.rows, self.at, self.end, self.stop))
        return Cursor(self.buffer, self.packets, rows, at, end, stop)

    def where(self, mask: Mask) -> "Cursor":
        return self if mask.all() else self.take(np.flatnonzero(mask))

    def having(self, size: Offset) -> "Cursor":
        """The packets of which that many more bytes were captured."""
        return self.where(self.stop - self.at >= size)

    def skip(self, size: Offset) -> "Cursor":
        return Cursor(self.buffer, self.packets, self.rows, self.at + size, self.end, self.stop)

    def limited(self, size: NDArray[np.integer]) -> "Cursor":
        """The same places, in a layer that says it ends after `size` bytes."""
        end = np.minimum(self.end, self.at + size)
        return Cursor(self.buffer, self.packets, self.rows, self.at, end, np.minimum(self.stop, end))

    def read(self, dtype: DTypeLike, offset: Offset = 0) -> NDArray[Any]:
        return gather(self.buffer, self.at + offset, dtype)

    def header(self, layout: np.dtype[np.void]) -> "Header":
        """Each field as an array of its own in the machine's byte order, which is quicker to work on."""
        records = self.read(layout)
        return Header(
            {name: records[name].astype(layout[name].newbyteorder("=")) for name in layout.names or ()}
        )

    def u8(self, offset: Offset = 0) -> Numbers:
        return self.buffer.take(self.at + offset, mode="clip").astype(np.int64)

    def u16(self, offset: Offset = 0) -> Numbers:
        return self.read(">u2", offset).astype(np.int64)

    def u32(self, offset: Offset = 0) -> Numbers:
        return self.read(">u4", offset).astype(np.int64)

    def mac(self, offset: Offset = 0) -> NDArray[np.uint64]:
        return mac_of(self.read(">u8", offset))

    def slices(self, most: Offset) -> pa.Array:
        """Up to `most` captured bytes of each packet."""
        # An Arrow view is a length, then either up to 12 bytes or 4 bytes, a buffer's index and an offset.
        views = self.read((np.int32, 4), -4)
        views[:, 0] = sizes = np.clip(self.stop - self.at, 0, most)
        is_long = sizes > 12
        views[is_long, 2], views[is_long, 3] = 0, self.at[is_long]
        buffers = [None, pa.py_buffer(views), pa.py_buffer(self.buffer)]
        return pa.Array.from_buffers(pa.binary_view(), len(self), buffers).cast(pa.large_binary())

    def mark(self, protocol: str) -> None:
        self.packets.protocol[self.rows] = CODES[protocol]

    def mark_payload(self) -> None:
        """Note the present place as the start of what the summary describes."""
        self.packets.payload[self.rows] = self.at - self.packets.offset.take(self.rows)
        self.packets.size[self.rows] = np.maximum(self.end - self.at, 0)

    def split(
        self, numbers: NDArray[np.integer], protocols: Mapping[int, str]
    ) -> Iterator[tuple[str, "Cursor"]]:
        """The packets of each known protocol number. Numbers have at most 16 bits."""
        if not len(self):
            return
        lowest, highest = int(numbers.min()), int(numbers.max())
        present = [lowest] if lowest == highest else np.flatnonzero(np.bincount(numbers)).tolist()
        for number in present:
            if number in protocols:
                yield protocols[number], self if lowest == highest else self.where(numbers == number)


def followed_by(protocol: str, size: int) -> Layer:
    """A header of fixed size that always carries the same protocol."""
    return lambda cursor: [(protocol, cursor.having(size).skip(size))]

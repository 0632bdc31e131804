"""The bytes of packets, read back on demand from the files that they came from."""

import io
import os
import threading
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atena_parsers.errors import AtenaError
from atena_parsers.inputs import Input, read_errors

_HELD_IN_MEMORY = 32 << 20  # captures up to this size outlive any change to their files
_FINGERPRINT = 4096
_READ_AHEAD = 32 << 10


class CaptureFile:
    """An input as it was when opened. It may grow, as a running capture does, but not change."""

    def __init__(self, source: Input, in_memory: bool) -> None:
        self.name = source.name
        self.size = source.size
        self._source = source  # keeps the file open, so a rename or a delete does no harm
        self._lock = threading.Lock()
        # No buffer outlives a read, since it could hide a change.
        self._file: Any = getattr(source.file, "raw", source.file)
        if in_memory and not isinstance(self._file, io.BytesIO):
            data = source.head(self.size)
            self._file, self.size = io.BytesIO(data), len(data)
        self._stamp = self._present_stamp()
        self._fingerprint = self._ends()

    def read_into(self, buffer: memoryview, offset: int) -> int:
        wanted = buffer[: self.size - offset]
        with self._lock, read_errors(self.name):
            self._file.seek(offset)
            filled = 0
            while filled < len(wanted) and (count := self._file.readinto(wanted[filled:])):
                filled += count
        if filled < len(wanted):
            raise self._changed()
        return filled

    def read(self, offsets: Sequence[int], sizes: Sequence[int]) -> list[bytes]:
        pieces = self._read(offsets, sizes)
        self.check_unchanged()
        return pieces

    def check_unchanged(self) -> None:
        stamp = self._present_stamp()
        if stamp != self._stamp and (stamp[0] <= self.size or self._ends() != self._fingerprint):
            raise self._changed()

    def _read(self, offsets: Sequence[int], sizes: Sequence[int]) -> list[bytes]:
        pieces = []
        with self._lock, read_errors(self.name):
            reader = io.BufferedReader(self._file, _READ_AHEAD)
            try:
                for offset, size in zip(offsets, sizes, strict=True):
                    reader.seek(offset)
                    pieces.append(reader.read(size))
            finally:
                reader.detach()
        return pieces

    def _present_stamp(self) -> tuple[int, int]:
        if isinstance(self._file, io.BytesIO):
            return self.size, 0
        status = os.fstat(self._file.fileno())
        return status.st_size, status.st_mtime_ns

    def _ends(self) -> int:
        size = min(self.size, _FINGERPRINT)
        return hash(tuple(self._read([0, self.size - size], [size, size])))

    def _changed(self) -> AtenaError:
        return AtenaError(f"{self.name} has changed since it was opened; open it again")


class Store:
    """Capture files laid end to end, so that one offset finds a packet in any of them."""

    def __init__(self, inputs: Sequence[Input]) -> None:
        in_memory = sum(source.size for source in inputs) <= _HELD_IN_MEMORY
        self.name = inputs[0].name + (f" and {len(inputs) - 1} more" if len(inputs) > 1 else "")
        self.files = [CaptureFile(source, in_memory) for source in inputs]
        *self.starts, self.size = accumulate((file.size for file in self.files), initial=0)

    def owners(self, offsets: NDArray[np.integer]) -> NDArray[np.intp]:
        """The place in `files` of the file that holds each offset."""
        return np.searchsorted(self.starts, offsets, side="right") - 1

    def read(self, offsets: NDArray[np.integer], sizes: NDArray[np.integer]) -> list[bytes]:
        pieces = np.empty(len(offsets), object)
        owners = self.owners(offsets)
        for owner in np.flatnonzero(np.bincount(owners)):
            places = np.flatnonzero(owners == owner)
            within = offsets[places] - self.starts[owner]
            pieces[places] = self.files[owner].read(within.tolist(), sizes[places].tolist())
        return list(pieces)

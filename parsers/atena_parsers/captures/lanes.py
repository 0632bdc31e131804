"""Follow a chain of records at many places at once.

Each record gives the place of the next, so a plain walk takes a step of Python for every packet. Here,
guesses at where some records start are followed side by side, and what proves to be one chain is used.
"""

import re
from dataclasses import dataclass

import numpy as np

from atena_parsers.captures.cursor import Bytes, Numbers, gather

_LANES = 512
_SHORTEST_LANE = 4096  # bytes
_STRIDE, _MOST_STRIDES = 8, 64  # finished lanes are dropped after each stride of steps
_MOST_MISSES = 2


@dataclass
class Lanes:
    length_type: str
    length_at: int
    length_bias: int  # the bytes of a record that its length leaves out
    misses: int = 0

    def bounds(self, buffer: Bytes, start: int, size: int, mark: slice) -> Numbers:
        """Where records start, as far as that is sure. Most have the same bytes at `mark` as the first."""
        if size - start < _LANES * _SHORTEST_LANE or self.misses >= _MOST_MISSES:
            return np.array([start], np.int64)
        places = self._guesses(buffer, start, size, mark)
        ends, visited = np.append(places[1:], size), []
        lengths = np.ndarray(size + 1, self.length_type, buffer.data, self.length_at, (1,))
        for _ in range(_MOST_STRIDES):
            for _ in range(_STRIDE):
                visited.append(places)
                places = np.minimum(places + lengths[places] + self.length_bias, ends)
            is_going = places < ends
            places, ends = places[is_going], ends[is_going]
            if not len(places):
                break
        found = np.sort(np.concatenate(visited))
        found = found[np.append(True, found[1:] != found[:-1]) & (found < size)]
        is_linked = np.append((found + lengths[found] + self.length_bias)[:-1] == found[1:], False)
        found = found[: int(is_linked.argmin()) + 1]
        self.misses = 0 if 2 * found[-1] > size else self.misses + 1
        return np.asarray(found, np.int64)

    def _guesses(self, buffer: Bytes, start: int, size: int, mark: slice) -> Numbers:
        """Places that have the mark, as has the record that each leads to."""
        data, width = buffer.data, (size - start) // _LANES
        search = re.compile(re.escape(bytes(data[start:][mark]))).search
        hits = (search(data, at, at + _SHORTEST_LANE) for at in range(start + width, size - width, width))
        places = np.array([hit.start() - mark.start for hit in hits if hit], np.int64)
        following = places + gather(buffer, places + self.length_at, self.length_type) + self.length_bias
        marks = gather(buffer, np.append(start, following) + mark.start, f"u{mark.stop - mark.start}")
        return np.append(start, places[(marks[1:] == marks[0]) & (following > places)])

"""Follow a chain of records at many places at once.

Each record gives the place of the next, so a plain walk takes a step of Python for every packet. Here,
guesses at where some records start are followed side by side, and what proves to be one chain is used.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from atena_parsers.arrays import run_starts
from atena_parsers.captures.cursor import Bytes, Numbers
from atena_parsers.column import Mask

_LANES = 512
_SEARCHED = 1600  # bytes at the head of each lane: a record of everyday size starts in them
_TRIED = 32  # places in each lane: small packets hold many numbers that could be lengths
_STRIDE, _MOST_STRIDES = 8, 64  # finished lanes are dropped after each stride of steps


@dataclass(frozen=True)
class Lanes:
    order: str  # of bytes: "<" or ">"
    length_at: int  # where a record states its length, in four bytes
    length_bias: int  # the bytes of a record that its length leaves out
    looks_like_record: Callable[[Bytes, Numbers], Mask]

    def bounds(self, buffer: Bytes, start: int, size: int) -> Numbers:
        """Where records start, from `start` on and as far as that is sure."""
        if size - start < _LANES * _SEARCHED:
            return np.array([start], np.int64)
        # At each place, the length of a record that would start there.
        lengths = np.ndarray(size + 1, f"{self.order}u4", buffer.data, self.length_at, (1,))
        places = self._guesses(buffer, start, size)
        places = places[self.looks_like_record(buffer, places + lengths[places] + self.length_bias)]
        places = np.append(start, places[run_starts((places - start) // ((size - start) // _LANES))])
        seams = ends = np.append(places[1:], size)
        visited = []
        for _ in range(_MOST_STRIDES):
            for _ in range(_STRIDE):
                visited.append(places)
                places = np.minimum(places + lengths[places] + self.length_bias, ends)
            is_going = places < ends
            places, ends = places[is_going], ends[is_going]
            if not len(places):
                break
        found = np.sort(np.concatenate(visited))
        found = found[run_starts(found) & (found < size)]
        # The chain holds as long as each lane's last record leads to the start of the next lane.
        lasts = np.searchsorted(found, seams) - 1
        is_linked = found[lasts] + lengths[found[lasts]] + self.length_bias == seams
        return found[: lasts[np.append(is_linked[:-1], False).argmin()] + 1]

    def _guesses(self, buffer: Bytes, start: int, size: int) -> Numbers:
        """Places that look like a record, at the head of each lane but the first."""
        width = (size - start) // _LANES
        heads = buffer[start + self.length_at :][: _LANES * width].reshape(_LANES, width)[1:, :_SEARCHED]
        is_zero = (heads == 0).ravel()
        first_half, second_half = is_zero[:-3] & is_zero[1:-2], is_zero[2:-1] & is_zero[3:]
        is_short_length = second_half & ~first_half if self.order == "<" else first_half & ~second_half
        hits = np.flatnonzero(is_short_length)
        lanes = hits // _SEARCHED
        is_early = np.ones(len(hits), np.bool_)
        is_early[_TRIED:] = lanes[_TRIED:] != lanes[:-_TRIED]
        places = start + (lanes[is_early] + 1) * width + hits[is_early] % _SEARCHED
        return np.asarray(places[self.looks_like_record(buffer, places)])

"""Which of several parallel connections a row belongs to, from the sequence numbers around it.

A TLS or HTTP row names no ports, but its length tells how many bytes it carried. Some later row of its
connection acknowledges just those bytes.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from operator import and_
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from atena_parsers.column import NULL, Column, Kind, Mask
from atena_parsers.logs.wireshark.info import Info

_PADDED_FRAME, _BARE_HEADERS = 60, 54  # Ethernet pads a bare acknowledgement
_MOST_WAITING = 8  # rows of one direction; their subsets are all tried
_BATCH = 10_000

Ports = tuple[int, int]


class _Waiting(NamedTuple):
    row: int
    length: int


class _Direction:
    """What one host sent to another."""

    def __init__(self) -> None:
        self.waiting: list[_Waiting] = []
        self.headers: int | None = None
        self._forgotten = -1  # the last row that left `waiting` unexplained
        self._sent: dict[Ports, int] = {}  # the next sequence number of each connection
        self._settled: dict[Ports, int] = {}  # the row up to which all of its bytes are accounted for

    def wait(self, row: int, length: int) -> None:
        self.waiting.append(_Waiting(row, length))
        if len(self.waiting) > _MOST_WAITING:
            self._forgotten = max(self._forgotten, self.waiting.pop(0).row)

    def segment(self, ports: Ports, row: int, end: int, headers: int) -> None:
        headers = _BARE_HEADERS if headers == _PADDED_FRAME else headers
        self.headers = min(headers, self.headers or headers)
        self._sent[ports] = max(end, self._sent.get(ports, 0))
        self._settled[ports] = row

    def advance(self, ports: Ports, number: int) -> list[int]:
        """Learn that a connection has reached a sequence number. Returns the rows that alone explain it."""
        gap = number - self._sent.get(ports, number)
        if gap <= 0 or self.headers is None:
            return []
        self._sent[ports] = number
        if not self.waiting or self._forgotten > self._settled[ports]:
            return []
        rows = [entry for entry in self.waiting if entry.row > self._settled[ports]]
        sums = [0]  # of each subset, whose members are the bits of its place
        for entry in rows:
            sums += [total + entry.length - self.headers for total in sums]
        if gap not in sums:
            return []
        shared = reduce(and_, (subset for subset, total in enumerate(sums) if total == gap))
        certain = [entry for bit, entry in enumerate(rows) if shared >> bit & 1]
        self.waiting = [entry for entry in self.waiting if entry not in certain]
        return [entry.row for entry in certain]


def acknowledged_ports(
    hosts: tuple[Column, ...], stated: tuple[Column, ...], length: Column, info: Info, rows: Mask
) -> tuple[Column, Column]:
    """Ports for those of `rows` that state none. `rows` are all the TCP rows of the hosts in question."""
    found = np.full((2, len(length)), -1, np.int64)
    directions: dict[tuple[int, int], _Direction] = defaultdict(_Direction)
    places = np.flatnonzero(rows & (length.codes != NULL))
    numbers = [column.numbers()[places] for column in (*stated, length)]
    columns: list[NDArray[np.integer]] = [
        places,
        *(end.codes[places] for end in hosts),
        *numbers,
        *info.sequence_numbers(places),
    ]
    for row, src, dst, sport, dport, size, seq, ack, payload, end in _listed(np.stack(columns, axis=1)):
        forth, back = directions[src, dst], directions[dst, src]
        if not sport:
            forth.wait(row, size)
        elif seq >= 0:
            for explained in forth.advance((sport, dport), seq):
                found[:, explained] = sport, dport
            forth.segment((sport, dport), row, end, size - payload)
            for explained in back.advance((dport, sport), ack):
                found[:, explained] = dport, sport
    return port_columns(found)


def _listed(matrix: NDArray[np.int64]) -> Iterator[list[int]]:
    for start in range(0, len(matrix), _BATCH):
        yield from matrix[start : start + _BATCH].tolist()


def port_columns(found: NDArray[np.int64]) -> tuple[Column, Column]:
    """Two rows of ports, with -1 for unknown."""
    src, dst = (Column.of(pa.array(side, mask=side < 0), Kind.NUMBER) for side in found)
    return src, dst

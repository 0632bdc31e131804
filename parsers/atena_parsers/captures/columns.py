"""A capture's arrays as the columns of a table, each built when it is first used."""

from functools import cache, cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from atena_parsers.addresses import KEY_BYTES, NOT_AN_ADDRESS, ipv6_texts, key_bytes
from atena_parsers.arrays import factorize, run_starts
from atena_parsers.captures.capture import Capture
from atena_parsers.captures.cursor import to_arrow
from atena_parsers.captures.names import name_column
from atena_parsers.captures.packet_events import event_column
from atena_parsers.captures.packets import NO_TIME
from atena_parsers.captures.protocols import NAMES
from atena_parsers.column import Codes, Column, Dictionary, Kind, Mask, Rows
from atena_parsers.table import Lazy, Rowwise, Source

_LARGEST_TALLIED = 1 << 20


class Columns:
    def __init__(self, capture: Capture) -> None:
        self._capture = capture
        self._packets = capture.packets

    def sources(self) -> dict[str, Source]:
        capture, packets = self._capture, self._packets
        return {
            "number": Rowwise(lambda rows: _numbers(capture.numbers(rows))),
            "time": Rowwise(lambda rows: time_column(packets.time[rows])),
            "src_mac": Lazy(lambda _: self._macs[0]),
            "dst_mac": Lazy(lambda _: self._macs[1]),
            "src_ip": Lazy(lambda _: self._addresses[0]),
            "dst_ip": Lazy(lambda _: self._addresses[1]),
            "src_port": Lazy(lambda _: self._ports[0]),
            "dst_port": Lazy(lambda _: self._ports[1]),
            "stream": Lazy(lambda _: self._stream()),
            "protocol": Lazy(lambda _: _protocols(capture.protocol())),
            "length": Lazy(lambda _: _numbers(packets.length)),
            "info": Rowwise(self._info),
            "event": Lazy(lambda _: event_column(capture)),
            "name": Lazy(lambda _: self._names),
            "transport": Lazy(lambda _: _protocols(packets.transport)),
        }

    def _info(self, rows: Rows) -> Column:
        from atena_parsers.captures.info import info_column  # the summaries take time to import

        return info_column(self._capture, rows, lambda: self._names)

    def _stream(self) -> Column:
        streams = self._capture.streams
        return Column.coded(streams.codes, np.arange(len(streams)), Kind.NUMBER)

    @cached_property
    def _names(self) -> Column:
        return name_column(self._capture)

    # The two ends of each pair share a dictionary, so that `host`, `port` and `mac` cost nothing more.

    @cached_property
    def _ports(self) -> list[Column]:
        packets = self._packets
        ports = np.concatenate([packets.src_port, packets.dst_port])
        return _halves(_numbers(ports, np.tile(packets.has_ports, 2)))

    @cached_property
    def _macs(self) -> list[Column]:
        # A network has few MAC addresses, and hashing them takes less time and memory than sorting.
        ends = pa.chunked_array([self._packets.src_mac, self._packets.dst_mac]).dictionary_encode()
        macs = np.asarray(ends.chunk(0).dictionary)
        codes, distinct = _encoded(macs, macs != 0)
        dictionary = Column.coded(codes, _joined_bytes(distinct, 6, "02x", ":"), Kind.LABEL).dictionary
        return [Column(codes.take(end.indices), dictionary) for end in ends.chunks]

    @cached_property
    def _addresses(self) -> list[Column]:
        packets = self._packets
        addresses, versions = np.concatenate([packets.src, packets.dst]), np.tile(packets.ip_version, 2)
        codes, ipv4 = _encoded(addresses, versions == 4)
        texts, ipv6 = _joined_bytes(ipv4, 4, "d", "."), np.zeros((0, 16), np.uint8)
        if packets.ipv6.size:
            is_ipv6 = versions == 6
            ipv6_codes, numbers = _encoded(addresses[is_ipv6])
            codes[is_ipv6] = ipv6_codes + len(ipv4)
            ipv6 = np.frombuffer(packets.ipv6.pages[0].buffers()[1], np.uint8, 16 * packets.ipv6.size)
            ipv6 = ipv6.reshape(-1, 16)[numbers - 1]
            texts = pa.concat_arrays([texts, ipv6_texts(ipv6)])
        values = pa.concat_arrays([pa.nulls(1, texts.type), texts])
        return _halves(Column(codes, Dictionary(values, Kind.ADDRESS, _keys(ipv4, ipv6))))


def _keys(ipv4: NDArray[np.uint32], ipv6: NDArray[np.uint8]) -> NDArray[np.bytes_]:
    keys = np.zeros(1 + len(ipv4) + len(ipv6), f"S{KEY_BYTES}")
    null, of_ipv4, of_ipv6 = np.split(key_bytes(keys), [1, 1 + len(ipv4)])
    null[:, 0], of_ipv4[:, 0], of_ipv6[:, 0] = NOT_AN_ADDRESS, 4, 6
    of_ipv4[:, 1:5], of_ipv6[:, 1:] = ipv4.astype(">u4").view(np.uint8).reshape(-1, 4), ipv6
    return keys


def time_column(times: NDArray[np.int64]) -> Column:
    if (times[1:] >= times[:-1]).all() and NO_TIME not in times[:1]:  # most captures need no sorting
        is_new = run_starts(times)
        codes, distinct = np.cumsum(is_new, dtype=np.int32), times[is_new]
    else:
        codes, distinct = _encoded(times, times != NO_TIME)
    return Column.coded(codes, to_arrow(distinct, pa.timestamp("ns", "UTC")), Kind.TIME)


def _halves(column: Column) -> list[Column]:
    return [Column(codes, column.dictionary) for codes in np.split(column.codes, 2)]


def _encoded(values: NDArray[Any], present: Mask | None = None) -> tuple[Codes, NDArray[Any]]:
    """Codes from 1, with 0 for the absent, and the distinct values in rising order."""
    if present is not None and not present.all():
        codes = np.zeros(len(values), np.int32)
        codes[present], distinct = _encoded(values[present])
        return codes, distinct
    if len(values) and values.min() >= 0 and values.max() < _LARGEST_TALLIED:
        is_used = np.zeros(int(values.max()) + 1, np.bool_)
        is_used[values] = True
        return np.cumsum(is_used, dtype=np.int32).take(values), np.flatnonzero(is_used).astype(values.dtype)
    codes, distinct = factorize(values)
    codes += 1
    return codes, distinct


def _numbers(values: NDArray[Any], present: Mask | None = None) -> Column:
    codes, distinct = _encoded(values, present)
    return Column.coded(codes, to_arrow(distinct.astype(np.int64), pa.int64()), Kind.NUMBER)


def _protocols(protocols: NDArray[np.uint8]) -> Column:
    codes, used = _encoded(protocols, protocols != 0)
    return Column.coded(codes, [NAMES[code - 1] for code in used], Kind.LABEL)


@cache
def _byte_texts(form: str) -> pa.Array:
    return pa.array([format(byte, form) for byte in range(256)])


def _joined_bytes(values: NDArray[Any], count: int, form: str, separator: str) -> pa.Array:
    parts = (
        _byte_texts(form).take((values >> 8 * place).astype(np.uint8)) for place in reversed(range(count))
    )
    return pc.binary_join_element_wise(*parts, separator)

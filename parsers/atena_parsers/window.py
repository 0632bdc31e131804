"""The part of an input to keep, chosen while it is read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from atena_parsers.column import Column, Mask
from atena_parsers.errors import AtenaError
from atena_parsers.table import Lazy, Table
from atena_parsers.text import printable

# A piece of the input cannot tell these.
OF_CONVERSATIONS = ("stream", "client", "server", "service_port", "outcome")


@dataclass(frozen=True)
class Window:
    """Rows keep their `number` in the whole input. Streams and outcomes are those of the rows kept."""

    since: str | None = None  # the first time that is kept, as typed
    until: str | None = None  # the first time that is not
    # Which rows of a piece of the input to keep. Each piece has dictionaries of its own.
    keep: Callable[[Table], Mask] | None = None

    def __bool__(self) -> bool:
        return self.is_timed or self.keep is not None

    @property
    def is_timed(self) -> bool:
        return self.since is not None or self.until is not None

    def holds(self, nanos: NDArray[np.int64], clock: pa.DataType) -> Mask:
        """Which of the times lie in the window. `clock` is their Arrow type."""
        since = np.iinfo(np.int64).min if self.since is None else _bound("--since", self.since, clock)
        until = np.iinfo(np.int64).max if self.until is None else _bound("--until", self.until, clock)
        if since >= until:
            raise AtenaError("--since must be earlier than --until")
        return (nanos >= since) & (nanos < until)

    def kept(self, piece: Table, unknown: Iterable[str]) -> Mask:
        """What `keep` says of a piece, whose `unknown` attributes would be wrong and may not be used."""
        if self.keep is None:
            return np.ones(len(piece), np.bool_)
        sources = piece.sources | {name: Lazy(partial(_refuse, name)) for name in unknown}
        guarded = Table(
            len(piece), sources, piece.shown, is_network=piece.is_network, provenance=piece.provenance
        )
        return np.asarray(self.keep(guarded), np.bool_)


def untimed_warnings(count: int) -> tuple[str, ...]:
    rows = "1 row that has" if count == 1 else f"{count:,} rows that have"
    return (f"--since and --until left out {rows} no time",) if count else ()


def nothing_kept(name: str, total: int, span: Column | None) -> AtenaError:
    """`span` holds the earliest and the latest time of the input."""
    times = " to ".join(span.texts().to_pylist()) if span is not None else ""
    return AtenaError(
        f"--since, --until and --read-filter keep none of the {total:,} rows of {name}"
        + (f", which run from {times}" if times else "")
    )


def _refuse(name: str, _: Table) -> Column:
    raise AtenaError(
        f"--read-filter cannot use {name}, which is known only once all is read; "
        "use host, port, protocol or another attribute of single rows"
    )


def _bound(option: str, text: str, clock: pa.DataType) -> int:
    from atena_parsers.logs.values.times import read_times

    times = read_times(pa.chunked_array([[printable(text)]]), None)
    typed = f"{option} '{printable(text[:60])}'"
    if pa.types.is_duration(clock):
        if not times.is_relative:
            raise AtenaError(f"{typed}: the input counts seconds from its start; give seconds, such as 12.5")
    elif not times.is_read[0] or times.is_relative or times.open_order or times.unknown_zones:
        raise AtenaError(f"{typed} is not a date and time such as 2024-01-31T14:30:00")
    elif clock.tz is None and times.column().dictionary.values.type.tz:
        raise AtenaError(f"{typed}: the input's times have no zone; give a time as it writes them, with none")
    return int(times.nanos[0])

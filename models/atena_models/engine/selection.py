"""The rows of a table that meet some conditions."""

import zlib
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from atena_models.engine.conditions import AllOf, Condition, describe_all, passes
from atena_parsers.column import Column, Kind, Mask, Rows, joined
from atena_parsers.table import Table

# Statistics for agents and rewards come from at most this many rows. Counts on screen never do.
SAMPLE_ROWS = 20_000
# A large capture words each summary on demand, which costs a thousand times as much as a code does.
LARGE_TABLE, _PROSE_SAMPLE_ROWS = 100_000, 50
# Agents come to the same selections again and again, so the latest small ones are kept.
_KEPT_SELECTIONS, _KEEPS_UP_TO_ROWS = 40, 60_000
T = TypeVar("T")


class Selection:
    def __init__(
        self, table: Table, conditions: tuple[Condition, ...], rows: Rows, whole: "Selection | None"
    ) -> None:
        self.table = table
        self.conditions = conditions
        self.rows = rows
        self._whole = whole
        self._remembered: dict[Hashable, Any] = {}
        self._latest: dict[tuple[Condition, ...], Selection] = {}

    @classmethod
    def of(cls, table: Table, hidden_by: tuple[Condition, ...] = ()) -> "Selection":
        """All the rows that a session explores: the table's, less any that fail `hidden_by`."""
        rows = table.rows
        if hidden_by:
            rows = rows[passes(table, AllOf(hidden_by), rows)]
        return cls(table, hidden_by, rows, None)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def whole(self) -> "Selection":
        return self if self._whole is None else self._whole

    @property
    def own_conditions(self) -> tuple[Condition, ...]:
        """The conditions beyond those of the whole."""
        return self.conditions[len(self.whole.conditions) :]

    @property
    def description(self) -> str:
        return describe_all(self.own_conditions)

    def where(self, *conditions: Condition) -> "Selection":
        if not conditions:
            return self
        latest, together = self.whole._latest, self.conditions + conditions
        if (selection := latest.pop(together, None)) is None:
            rows = self.rows
            for condition in conditions:
                kept = np.flatnonzero(passes(self.table, condition, rows))
                rows = kept if rows is self.table.rows else rows.take(kept)
            selection = Selection(self.table, together, rows, self.whole)
        if len(selection) <= _KEEPS_UP_TO_ROWS:
            latest[together] = selection
            if len(latest) > _KEPT_SELECTIONS:
                del latest[next(iter(latest))]
        return selection

    def counts(self, attr: str) -> NDArray[np.intp]:
        """Rows for each code of a column."""
        return self.remembered(_counts, attr)

    def includes(self, rows: Rows) -> Mask:
        """For each of some rows of the table, whether it is selected."""
        if not len(self):
            return np.zeros(len(rows), np.bool_)
        return np.asarray(self.rows.take(np.searchsorted(self.rows, rows), mode="clip") == rows)

    @cached_property
    def fingerprint(self) -> tuple[int, int]:
        """Equal for selections of the same rows, whatever conditions led to them."""
        return len(self), zlib.crc32(self.rows.data)

    @cached_property
    def sample(self) -> Rows:
        if len(self) <= SAMPLE_ROWS:
            return self.rows
        # Random, because a fixed stride would lock onto periodic traffic.
        chosen = np.random.default_rng(0).choice(len(self), SAMPLE_ROWS, replace=False, shuffle=False)
        return self.rows[np.sort(chosen)]

    def sample_for(self, attr: str) -> Rows:
        is_costly = len(self.table) > LARGE_TABLE and self.whole.remembered(_is_prose, attr)
        return self.sample[:: len(self.sample) // _PROSE_SAMPLE_ROWS + 1] if is_costly else self.sample

    def sampled(self, attr: str) -> Column:
        """One attribute of the sample. For `host`, `port` and `mac`, the two ends follow each other."""
        ends = self.table.ends_at(attr, self.sample_for(attr))
        return ends[0] if len(ends) == 1 else joined(*ends)

    def remembered(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """`compute(self, *arguments)`, worked out once for this selection."""
        key = (compute, *arguments)
        if key not in self._remembered:
            self._remembered[key] = compute(self, *arguments)
        return cast(T, self._remembered[key])


def _counts(selection: Selection, attr: str) -> NDArray[np.intp]:
    selection.table.column(attr)  # built whole, so that the codes are the table's
    return selection.table.column_at(attr, selection.rows).counts


def _is_prose(whole: Selection, attr: str) -> bool:
    return whole.table.kind(attr) is Kind.PROSE

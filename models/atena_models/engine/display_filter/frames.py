"""Conditions that name their rows, for what only the packets can tell."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from atena_models.engine.conditions import AllOf, AnyOf, Condition, Not, passes
from atena_models.engine.display_filter.comparisons import Listed
from atena_models.engine.display_filter.wire import capture_of
from atena_parsers.column import Mask, Rows
from atena_parsers.table import Table


@dataclass(frozen=True)
class Frames(Listed):
    """Some rows of a capture, as a filter on `number`."""

    rows: Rows = field(default_factory=lambda: np.arange(0), compare=False, repr=False)

    @classmethod
    def of(cls, table: Table, rows: Rows, label: str) -> Self:
        numbers = capture.numbers(rows) if (capture := capture_of(table)) else rows + 1
        return cls("number", "in", ",".join(map(str, numbers.tolist())), label, rows)


def meets(table: Table, condition: Condition, rows: Rows | None = None) -> Mask:
    """As `passes`, over all rows by default, but without reading a list of frames back from its text."""
    rows = np.arange(len(table)) if rows is None else rows
    match condition:
        case Frames():
            return np.isin(rows, condition.rows, kind="table") if len(rows) else np.zeros(0, np.bool_)
        case Not(part):
            return ~meets(table, part, rows)
        case AllOf(parts) if parts:
            return np.asarray(np.all([meets(table, part, rows) for part in parts], axis=0))
        case AnyOf(parts) if parts:
            return np.asarray(np.any([meets(table, part, rows) for part in parts], axis=0))
    return passes(table, condition, rows)

"""Conditions that name their rows, for what only the packets can tell."""

from dataclasses import dataclass
from typing import Self

from atena_models.engine.conditions import AtRows
from atena_models.engine.display_filter.comparisons import Listed
from atena_models.engine.display_filter.wire import capture_of
from atena_parsers.column import Rows
from atena_parsers.table import Table


@dataclass(frozen=True)
class Frames(Listed, AtRows):
    """Some rows of a capture, as a filter on `number`."""

    @classmethod
    def of(cls, table: Table, rows: Rows, label: str) -> Self:
        numbers = capture.numbers(rows) if (capture := capture_of(table)) else rows + 1
        return cls("number", "in", ",".join(map(str, numbers.tolist())), label=label, rows=rows)

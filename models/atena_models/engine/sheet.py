"""What a display looks like: ordered rows and named columns, read a page at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from atena_parsers.column import Column, Rows
from atena_parsers.table import Table

PAGE_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Sheet:
    table: Table
    rows: Rows
    columns: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.rows)

    def column(self, name: str, start: int = 0, stop: int | None = None) -> Column:
        return self.table.column_at(name, self.rows[start:stop])

    def texts(self, start: int = 0, stop: int | None = None) -> pa.Table:
        """Some rows as strings and nulls. The strings are as hostile as the input."""
        return pa.table({name: self.column(name, start, stop).texts() for name in self.columns})

    def values(self) -> pa.Table:
        """Every row, typed."""
        return pa.table({name: self.column(name).to_arrow() for name in self.columns})

    def pages(self) -> Iterator["Sheet"]:
        for start in range(0, len(self), PAGE_ROWS):
            yield replace(self, rows=self.rows[start : start + PAGE_ROWS])

    def sorted_by(self, name: str, *, descending: bool = False) -> "Sheet":
        keys = self.column(name).sort_keys()
        return replace(self, rows=self.rows[np.argsort(-keys if descending else keys, kind="stable")])

"""Some rows of a table, narrowed step by step while they are put into words."""

from dataclasses import dataclass

from atena_models.words.phrases import within
from atena_parsers.column import Column, Mask, Rows
from atena_parsers.table import Table


@dataclass(frozen=True)
class Part:
    table: Table
    rows: Rows

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, attr: str) -> Column:
        return self.table.column_at(attr, self.rows)

    def only(self, kept: Mask) -> "Part":
        return Part(self.table, self.rows[kept])

    def having(self, attr: str, *labels: str) -> "Part":
        return self.only(self[attr].holds(*labels))

    @property
    def everything(self) -> "Part":
        return Part(self.table, self.table.rows)

    @property
    def span(self) -> str:
        return within(self["time"])

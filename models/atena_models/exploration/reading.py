"""How an input is read: what a log leaves unsaid, and which rows to keep. This loads nothing heavy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from atena_parsers.inputs import Progress
    from atena_parsers.logs.options import LogOptions
    from atena_parsers.table import Table

DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class Reading:
    mapping: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None
    since: str | None = None
    until: str | None = None
    read_filter: str | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value}

    @property
    def part(self) -> str:
        """Which rows are read, in words; empty where all are."""
        limits = {"since": self.since, "until": self.until, "where": self.read_filter}
        return ", ".join(f"{word} {limit}" for word, limit in limits.items() if limit)

    @property
    def log_options(self) -> "LogOptions":
        from atena_parsers.logs.options import LogOptions

        return LogOptions(mapping=self.mapping, date_order=self.date_order)

    def read(self, files: Sequence[str], progress: "Progress | None" = None) -> "Table":
        from atena_parsers.reading import read_table
        from atena_parsers.window import Window

        keep = None
        if self.read_filter:
            from atena_models.engine.display_filter.pieces import kept_by

            keep = partial(kept_by, self.read_filter)
        return read_table(files, self.log_options, progress, Window(self.since, self.until, keep))

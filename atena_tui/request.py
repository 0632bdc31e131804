"""What the user asked to open. Importing this loads nothing heavy, so a screen can paint first."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from atena_models.exploration.exploration import Exploration
    from atena_parsers.inputs import Progress
    from atena_parsers.logs.options import LogOptions
    from atena_parsers.table import Table

DateOrder = Literal["dmy", "mdy"]
ActionsName = Literal["all", "paper"]


@dataclass(frozen=True)
class Request:
    files: tuple[str, ...] = ()
    mapping: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None
    agent: str | None = None
    steps: int = 10
    seed: int = 0
    actions: ActionsName = "all"
    targets: Path | None = None
    known: Path | None = None

    @property
    def log_options(self) -> "LogOptions":
        from atena_parsers.logs.options import LogOptions

        return LogOptions(mapping=self.mapping, date_order=self.date_order)

    def read(self, progress: "Progress | None" = None) -> "Table":
        from atena_parsers.reading import read_table

        return read_table(self.files, self.log_options, progress)

    def explore(self, table: "Table") -> "Exploration":
        """An exploration of the table that has taken no step yet."""
        from atena_models.agents.agent import Actions
        from atena_models.agents.catalog import find_agent
        from atena_models.exploration.exploration import Exploration
        from atena_models.exploration.known import Known

        known = Known.load(self.known)
        exploration = Exploration(
            table,
            find_agent(self.agent),
            seed=self.seed,
            actions=Actions(self.actions),
            exclusions=known.exclusions(table),
            names=known.names,
        )
        if self.targets is not None:
            exploration.aim_at_file(self.targets)
        return exploration

"""What the user asked to open. Importing this loads nothing heavy, so a screen can paint first."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from atena_models.exploration.reading import Reading
from atena_parsers.errors import AtenaError
from atena_tui.clock import Clock

if TYPE_CHECKING:
    from collections.abc import Iterable

    from atena_models.exploration.exploration import Exploration
    from atena_parsers.inputs import Progress
    from atena_parsers.table import Table

ActionsName = Literal["all", "paper"]


@dataclass(frozen=True)
class Request:
    files: tuple[str, ...] = ()
    reading: Reading = field(default_factory=Reading)
    agent: str | None = None
    steps: int = 10
    seed: int = 0
    actions: ActionsName = "all"
    targets: Path | None = None
    known: Path | None = None
    clock: Clock = field(default_factory=Clock)

    def __post_init__(self) -> None:
        for name in self.files:
            if not name or "\0" in name:  # an empty name, as from an unset variable, would open this folder
                raise AtenaError(f"{name!r} is not a file name")

    def on(self, files: "Iterable[str]", reading: Reading) -> Self:
        """The same request for an input. Times are typed in the zone that they are shown in."""
        since, until = (time and self.clock.zoned(time) for time in (reading.since, reading.until))
        return replace(self, files=tuple(files), reading=replace(reading, since=since, until=until))

    @property
    def paths(self) -> list[Path]:
        """The files behind the names, in the order that they are read. Pipes are left out."""
        from atena_parsers.inputs import files_in

        paths = []
        for path in (Path(name) for name in self.files if name != "-"):
            if path.is_dir():
                paths += files_in(path)
            elif path.is_file() or not path.exists():
                paths.append(path)
        return paths

    @property
    def is_piped(self) -> bool:
        """Whether any input cannot be read again."""
        return any(name == "-" or not (Path(name).is_dir() or Path(name).is_file()) for name in self.files)

    def read(self, progress: "Progress | None" = None) -> "Table":
        return self.reading.read(self.files, progress)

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

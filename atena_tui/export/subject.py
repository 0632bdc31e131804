"""What an export is made from, and the form of those that restate a display in another language."""

from dataclasses import dataclass
from functools import cached_property

from atena_models.engine.display import Display
from atena_models.engine.session import Session
from atena_models.engine.sheet import Sheet
from atena_models.exploration.exploration import Exploration
from atena_models.exploration.saved import InputFile
from atena_parsers.inputs import STANDARD_INPUT
from atena_tui.request import Request


@dataclass(frozen=True)
class Statement:
    """A filter, query or list. Where it is not `exact`, the note says why."""

    text: str
    exact: bool = True
    note: str = ""


@dataclass(frozen=True)
class Subject:
    """An exploration, whose current display is the one exported, and the request that opened it."""

    source: Exploration | Session  # a bare session serves the exports of a display
    request: Request
    sheet: Sheet | None = None  # the display as it is sorted on screen
    hashed: tuple[InputFile, ...] | None = None  # the inputs, if they were hashed when they were opened

    @property
    def display(self) -> Display:
        return (self.source if isinstance(self.source, Session) else self.source.session).display

    @property
    def exploration(self) -> Exploration:
        assert isinstance(self.source, Exploration)
        return self.source

    @property
    def shown(self) -> Sheet:
        if self.sheet is not None:
            return self.sheet
        return self.display.sheet if isinstance(self.source, Session) else self.source.sheet_of(self.display)

    @cached_property
    def inputs(self) -> tuple[InputFile, ...]:
        """Each file with its SHA-256. What came through a pipe is gone, and has none."""
        hashed = map(InputFile.of, self.request.paths) if self.hashed is None else self.hashed
        return tuple(file for file in hashed if file.path != STANDARD_INPUT)

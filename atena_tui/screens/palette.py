"""The workbench's commands in the command palette."""

from functools import partial
from typing import TYPE_CHECKING, cast

from textual.command import Hit, Hits, Provider
from textual.content import Content

if TYPE_CHECKING:
    from atena_tui.screens.workbench import Workbench

_TITLE_WIDTH = 46


class WorkbenchCommands(Provider):
    async def discover(self) -> Hits:
        async for hit in self.search(""):
            yield hit

    async def search(self, query: str) -> Hits:
        bench = cast("Workbench", self.screen)
        for command in bench.commands:
            score = self.matcher(query).match(command.title) if query else 1.0
            if command.in_palette and score:
                line = Content.assemble(
                    command.title.ljust(_TITLE_WIDTH), (command.key_text, "bold ansi_cyan")
                )
                yield Hit(score, line, partial(bench.perform, command), command.title)

"""A command is one thing that a key, the palette and the help page all name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from textual.binding import Binding, BindingType

if TYPE_CHECKING:
    from atena_tui.screens.workbench import Workbench

Run = TypeVar("Run", bound=Callable[["Workbench"], Any])
_KEY_NAMES = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "pageup": "PgUp",
    "pagedown": "PgDn",
    "escape": "Esc",
    "delete": "Del",
}


@dataclass(frozen=True)
class Command:
    """An async `run` pauses the agent and waits its turn; any other runs at once, as a prompt must."""

    keys: tuple[str, ...]
    title: str
    run: Callable[["Workbench"], Any]
    topic: str = "Drill"
    needs_agent: bool = False  # absent from an unassisted workbench
    in_palette: bool = True
    in_help: bool = True

    @property
    def key_text(self) -> str:
        return " ".join(_KEY_NAMES.get(key, key.title() if len(key) > 1 else key) for key in self.keys)


class Topic:
    """The commands under one heading of the help page."""

    def __init__(self, title: str, *, needs_agent: bool = False) -> None:
        self.title, self.needs_agent = title, needs_agent
        self.commands: list[Command] = []

    def command(
        self,
        keys: str,
        title: str,
        *,
        needs_agent: bool = False,
        in_palette: bool = True,
        in_help: bool = True,
    ) -> Callable[[Run], Run]:
        def register(run: Run) -> Run:
            self.commands.append(
                Command(
                    tuple(keys.split()),
                    title,
                    run,
                    self.title,
                    needs_agent or self.needs_agent,
                    in_palette,
                    in_help,
                )
            )
            return run

        return register


def bindings(commands: Iterable[Command]) -> list[BindingType]:
    # With priority, a key that opens the prompt has done so before the next key is routed.
    return [
        Binding(key, f"key({key!r})", command.title, show=False, priority=True)
        for command in commands
        for key in command.keys
    ]

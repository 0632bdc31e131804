"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from atena_parsers.errors import AtenaError
from atena_tui.request import ActionsName, DateOrder

Files = Annotated[
    list[str], typer.Argument(metavar="FILE...", help="Captures or logs; a folder; - for standard input.")
]
Map = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="ATTR=COLUMN", help="Read an attribute from this column of a log."),
]
DateOrderOption = Annotated[
    DateOrder | None, typer.Option("--date-order", help="Day or month first, where a log does not settle it.")
]
AgentName = Annotated[
    str | None,
    typer.Option("--agent", metavar="NAME", help="One of `atena-tui agents`, or an agent's folder."),
]
Steps = Annotated[int, typer.Option(min=1, max=1000, help="Steps that the agent takes.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
ActionsOption = Annotated[
    ActionsName, typer.Option("--actions", help="`paper` allows only the ATENA paper's operations.")
]
KnownFile = Annotated[
    Path | None, typer.Option("--known", metavar="FILE", help="Known-good hosts to hide, and asset names.")
]
Targets = Annotated[Path | None, typer.Option(metavar="FILE", help="Indicators or alerts to steer toward.")]


def assignments(typed: list[str] | None, option: str) -> dict[str, str]:
    """`NAME=VALUE` options, by name."""
    for text in typed or ():
        if "=" not in text:
            raise AtenaError(f"{option} takes NAME=VALUE, not {text!r}")
    return dict(text.split("=", 1) for text in typed or ())

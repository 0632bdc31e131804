"""`atena-tui [FILE...]`: the terminal interface."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from atena_parsers.errors import AtenaError
from atena_tui.cli import options
from atena_tui.cli.explore import print_session
from atena_tui.desk.clock import Clock
from atena_tui.desk.settings import USUAL_PACE, ModeName, Settings
from atena_tui.request import Request


def open_files(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE...]", help="With none, choose among the samples.")
    ] = None,
    steps: options.Steps = 10,
    agent: options.AgentName = None,
    actions: options.ActionsOption = "all",
    seed: options.Seed = 0,
    targets: options.Targets = None,
    known: options.KnownFile = None,
    mapping: options.Map = None,
    date_order: options.DateOrderOption = None,
    mode: Annotated[ModeName, typer.Option(help="How much the agent guides you.")] = "full",
    pace: Annotated[
        float, typer.Option(min=0, max=60, metavar="SECONDS", help="How long each played display stays.")
    ] = USUAL_PACE,
    zone: Annotated[
        str, typer.Option("--tz", metavar="ZONE", help="Show times in this zone: Asia/Tokyo, -05:00, local.")
    ] = "UTC",
    ascii_only: Annotated[bool, typer.Option("--ascii", help="Draw with ASCII characters only.")] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with your last session, on these files if any are named.")
    ] = False,
    session: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Load a saved session, or replay it on other files.")
    ] = None,
) -> None:
    """Open files in the terminal interface. Where output is no terminal, print the session."""
    columns = options.assignments(mapping, "--map")
    request = Request(tuple(files or ()), columns, date_order, agent, steps, seed, actions, targets, known)
    settings = Settings(mode, pace, Clock.named(zone), ascii_only, resume, session)
    if not sys.stdout.isatty():
        if resume or session:
            raise AtenaError("--resume and --session need a terminal")
        if not request.files:
            raise AtenaError("name a file; the sample picker needs a terminal")
        print_session(request)
        return
    from atena_tui.app import run

    run(request, settings)

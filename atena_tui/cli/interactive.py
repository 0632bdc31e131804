"""`atena-tui [FILE...]`: the terminal interface."""

import sys
from typing import Annotated

import typer

from atena_parsers.errors import AtenaError
from atena_tui.cli import options
from atena_tui.cli.explore import print_session
from atena_tui.request import Request


def open_files(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE...]", help="With none, choose among the samples.")
    ] = None,
    steps: options.Steps = 10,
    agent: options.AgentName = None,
    actions: options.ActionsOption = "all",
    seed: options.Seed = 0,
    known: options.KnownFile = None,
    mapping: options.Map = None,
    date_order: options.DateOrderOption = None,
) -> None:
    """Open files in the terminal interface. Where output is no terminal, print the session."""
    columns = options.assignments(mapping, "--map")
    request = Request(tuple(files or ()), columns, date_order, agent, steps, seed, actions, known=known)
    if not sys.stdout.isatty():
        if not request.files:
            raise AtenaError("name a file; the sample picker needs a terminal")
        print_session(request)
        return
    from atena_tui.app import run

    run(request)

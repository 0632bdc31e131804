"""`atena-tui [FILE...]`: the terminal interface."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from atena_models.exploration.reading import Reading
from atena_parsers.errors import AtenaError
from atena_tui.cli import options, process
from atena_tui.cli.explore import print_session
from atena_tui.desk.settings import USUAL_PACE, ModeName, Settings
from atena_tui.request import Request


@options.sharing(request=options.for_exploring, reading=options.for_reading)
def open_files(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE...]", help="With none, choose among the samples.")
    ] = None,
    mode: Annotated[ModeName, typer.Option(help="How much the agent guides you.")] = "full",
    pace: Annotated[
        float, typer.Option(min=0, max=60, metavar="SECONDS", help="How long each played display stays.")
    ] = USUAL_PACE,
    ascii_only: Annotated[bool, typer.Option("--ascii", help="Draw with ASCII characters only.")] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with your last session, on these files if any are named.")
    ] = False,
    session: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Load a saved session, or replay it on other files.")
    ] = None,
    *,
    request: Request,
    reading: Reading,
) -> None:
    """Open files in the terminal interface. Where output is no terminal, print the session."""
    request = request.on(files or (), reading)
    if not sys.stdout.isatty():
        if resume or session:
            raise AtenaError("--resume and --session need a terminal")
        if not request.files:
            raise AtenaError("name a file; the sample picker needs a terminal")
        print_session(request)
        return
    with process.importing():
        from atena_tui.app import AtenaApp

    AtenaApp(request, Settings(mode, pace, ascii_only, resume, session)).run_in_terminal()

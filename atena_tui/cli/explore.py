"""`atena-tui explore`: let an agent play a session, and print it."""

import json
import sys
from typing import Annotated

import typer

from atena_models.exploration.reading import Reading
from atena_tui.cli import options, process
from atena_tui.cli.messages import explore_and_tell
from atena_tui.request import Request


@options.sharing(request=options.for_exploring, reading=options.for_reading)
def explore(
    files: options.Files,
    as_json: Annotated[bool, typer.Option("--json", help="Print the session as JSON.")] = False,
    *,
    request: Request,
    reading: Reading,
) -> None:
    """Let an agent explore, and print its steps and findings."""
    print_session(request.on(files, reading), as_json=as_json)


def print_session(request: Request, *, as_json: bool = False) -> None:
    with process.importing():
        from atena_tui.export.session import session_record, write_findings, write_heading, write_step

    exploration = explore_and_tell(request)
    if as_json:
        list(exploration.play(request.steps))
        print(json.dumps(session_record(exploration), indent=1))
        return
    write_heading(exploration, sys.stdout)
    for step in exploration.play(request.steps):
        write_step(exploration, step, sys.stdout)
    write_findings(exploration, sys.stdout, request.clock)

"""`atena-tui explore`: let an agent play a session, and print it."""

import json
import sys
from typing import Annotated

import typer

from atena_tui.cli import options
from atena_tui.cli.messages import read_and_tell, tell
from atena_tui.request import Request


def explore(
    files: options.Files,
    steps: options.Steps = 10,
    agent: options.AgentName = None,
    actions: options.ActionsOption = "all",
    seed: options.Seed = 0,
    targets: options.Targets = None,
    known: options.KnownFile = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the session as JSON.")] = False,
    mapping: options.Map = None,
    date_order: options.DateOrderOption = None,
) -> None:
    """Let an agent explore, and print its steps and findings."""
    request = Request(
        tuple(files),
        options.assignments(mapping, "--map"),
        date_order,
        agent,
        steps,
        seed,
        actions,
        targets,
        known,
    )
    print_session(request, as_json=as_json)


def print_session(request: Request, *, as_json: bool = False) -> None:
    from atena_tui.export.session import session_record, write_findings, write_heading, write_step

    exploration = request.explore(read_and_tell(request))
    if exploration.target_summary:
        tell(exploration.target_summary)
    if as_json:
        list(exploration.play(request.steps))
        print(json.dumps(session_record(exploration), indent=1))
        return
    write_heading(exploration, sys.stdout)
    for step in exploration.play(request.steps):
        write_step(step, sys.stdout)
    write_findings(exploration, sys.stdout)

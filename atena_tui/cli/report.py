"""`atena-tui report`: hand a session over, freshly played or saved."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast, get_args

import typer

from atena_parsers.errors import AtenaError
from atena_tui.cli import options
from atena_tui.cli.messages import read_and_tell, tell
from atena_tui.cli.output import Force, Output, OutputFile
from atena_tui.request import DateOrder, Request

if TYPE_CHECKING:
    from atena_tui.export.subject import Subject

Form = Literal[
    "markdown",
    "html",
    "notebook",
    "indicators",
    "csv",
    "json",
    "pcap",
    "pcapng",
    "wireshark",
    "sql",
    "pandas",
]
_HEAD_BYTES = 200


def report(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...",
            help="Captures or logs; or a saved session, with its inputs if they have moved.",
        ),
    ],
    form: Annotated[
        Form | None,
        typer.Option("--format", help="By default, Markdown. From csv on: the session's last display."),
    ] = None,
    path: OutputFile = None,
    force: Force = False,
    steps: options.Steps = 10,
    agent: options.AgentName = None,
    actions: options.ActionsOption = "all",
    seed: options.Seed = 0,
    targets: options.Targets = None,
    known: options.KnownFile = None,
    mapping: options.Map = None,
    date_order: options.DateOrderOption = None,
) -> None:
    """Write an incident report, a notebook or a list of indicators."""
    columns = options.assignments(mapping, "--map")
    request = Request(tuple(files), columns, date_order, agent, steps, seed, actions, targets, known)
    output = Output.checked(form or (None if path else "markdown"), get_args(Form), path, force, request)
    sessions = [name for name in files if _is_session(Path(name))]
    if len(sessions) > 1:
        raise AtenaError("a report is of one saved session; name only one")
    if sessions:
        others = tuple(name for name in files if name not in sessions)
        output.deliver(_reopened(Path(sessions[0]), replace(request, files=others)))
    else:
        output.deliver(_played(request))


def _is_session(path: Path) -> bool:
    from atena_models.exploration.saved import FORMAT

    if not path.is_file():
        return False
    with path.open("rb") as file:
        return f'"format":"{FORMAT}"'.encode() in b"".join(file.read(_HEAD_BYTES).split())


def _played(request: Request) -> "Subject":
    from atena_tui.export.subject import Subject

    exploration = request.explore(read_and_tell(request))
    if exploration.target_summary:
        tell(exploration.target_summary)
    list(exploration.play(request.steps))
    return Subject(exploration, request)


def _reopened(path: Path, request: Request) -> "Subject":
    from atena_models.agents.catalog import find_agent
    from atena_models.exploration.known import Known
    from atena_models.exploration.saved import InputFile, SavedSession
    from atena_parsers.inputs import STANDARD_INPUT
    from atena_tui.export.subject import Subject, files_read

    saved = SavedSession.load(path)
    files = request.files or tuple(file.path for file in saved.inputs)
    if STANDARD_INPUT in files:
        raise AtenaError(
            f"{path} was made on piped input, which cannot be checked; export from the interface"
        )
    try:
        inputs = tuple(map(InputFile.of, files_read(files)))
    except AtenaError as error:
        raise AtenaError(f"{error}; if the input has moved, name it after the session") from None
    if sorted(file.sha256 for file in inputs) != sorted(file.sha256 for file in saved.inputs):
        raise AtenaError(f"{path} was saved from other bytes than those now in {', '.join(files)}")
    if len(inputs) == len(files):  # rows, and so marks, depend on the order
        paths = {file.sha256: file.path for file in inputs}
        files = tuple(paths[file.sha256] for file in saved.inputs)
    date_order = cast(DateOrder | None, saved.date_order)
    request = replace(request, files=files, mapping=saved.mapping, date_order=date_order)
    agent, names = find_agent(request.agent or saved.agent), Known.load(request.known).names
    return Subject(saved.reopened(read_and_tell(request), agent, names), request, hashed=inputs)

"""`atena-tui report`: hand a session over, freshly played or saved."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import typer

from atena_models.exploration.reading import Reading
from atena_parsers.errors import AtenaError
from atena_tui.cli import options
from atena_tui.cli.messages import explore_and_tell, read_and_tell
from atena_tui.cli.output import Force, Output, OutputFile
from atena_tui.request import Request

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


@options.sharing(request=options.for_exploring, reading=options.for_reading)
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
    *,
    request: Request,
    reading: Reading,
) -> None:
    """Write an incident report, a notebook or a list of indicators."""
    request = request.on(files, reading)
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

    exploration = explore_and_tell(request)
    list(exploration.play(request.steps))
    return Subject(exploration, request)


def _reopened(path: Path, request: Request) -> "Subject":
    from atena_models.agents.catalog import find_agent
    from atena_models.exploration.known import Known
    from atena_models.exploration.saved import InputFile, SavedSession
    from atena_parsers.inputs import STANDARD_INPUT
    from atena_tui.export.subject import Subject

    saved = SavedSession.load(path)
    if request.reading.given and request.reading != saved.reading:
        raise AtenaError(f"{path} says how its input is read; leave out the options for reading")
    files = request.files or tuple(file.path for file in saved.inputs)
    if STANDARD_INPUT in files:
        raise AtenaError(
            f"{path} was made on piped input, which cannot be checked; export from the interface"
        )
    try:
        inputs = tuple(map(InputFile.of, replace(request, files=files).paths))
    except AtenaError as error:
        raise AtenaError(f"{error}; if the input has moved, name it after the session") from None
    if sorted(file.sha256 for file in inputs) != sorted(file.sha256 for file in saved.inputs):
        raise AtenaError(f"{path} was saved from other bytes than those now in {', '.join(files)}")
    if len(inputs) == len(files):  # rows, and so marks, depend on the order
        paths = {file.sha256: file.path for file in inputs}
        files = tuple(paths[file.sha256] for file in saved.inputs)
    request = replace(request, files=files, reading=saved.reading)
    agent, names = find_agent(request.agent or saved.agent), Known.load(request.known).names
    return Subject(saved.reopened(read_and_tell(request), agent, names), request, hashed=inputs)

"""`atena-tui query`: run operations and print the display that they lead to."""

import sys
from typing import Annotated, Literal, get_args

import typer

from atena_models.exploration.reading import Reading
from atena_tui.cli import options, process
from atena_tui.cli.messages import read_and_tell, tell
from atena_tui.cli.output import Force, Output, OutputFile
from atena_tui.request import Request

Form = Literal["table", "csv", "json", "pcap", "pcapng", "wireshark", "sql", "pandas", "sqlite"]


@options.sharing(reading=options.for_reading)
def query(
    files: options.Files,
    operations: Annotated[
        list[str] | None,
        typer.Option(
            "-e", "--execute", metavar="OPERATION", help="Such as 'group protocol'. Repeat to go on."
        ),
    ] = None,
    form: Annotated[Form | None, typer.Option("--format", help="By default, a table.")] = None,
    path: OutputFile = None,
    force: Force = False,
    show_mapping: Annotated[
        bool, typer.Option("--show-mapping", help="Say which column of a log each attribute was read from.")
    ] = False,
    *,
    reading: Reading,
) -> None:
    """Run operations, and print or export the last display."""
    with process.importing():
        from atena_models.engine.selection import Selection
        from atena_models.engine.session import Session
        from atena_models.engine.syntax import parse
        from atena_tui.export.tables import write_csv, write_json, write_text

    parsed = [parse(operation) for operation in operations or ()]
    request = Request(tuple(files), reading)
    # Printing rows needs none of the other exports, and scripts do it often.
    is_printed = path is None and form in (None, "table", "csv", "json")
    output = None if is_printed else Output.checked(form, get_args(Form), path, force, request)
    table = read_and_tell(request)
    if show_mapping:
        pairs = ", ".join(f"{attribute}={column}" for attribute, column in table.provenance.mapping)
        tell(f"read as {table.provenance.format}: {pairs or 'no column was mapped'}")
    session = Session.after(Selection.of(table), parsed)
    if output is not None:
        from atena_tui.export.subject import Subject

        output.deliver(Subject(session, request))
    elif form in ("csv", "json"):
        (write_csv if form == "csv" else write_json)(session.display.sheet, sys.stdout)
    else:
        write_text(session.display.sheet, sys.stdout)

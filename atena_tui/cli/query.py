"""`atena-tui query`: run operations and print the display that they lead to."""

import sys
from typing import Annotated, Literal

import typer

from atena_tui.cli.messages import read_and_tell, tell
from atena_tui.cli.options import DateOrderOption, Files, Map, assignments
from atena_tui.request import Request


def query(
    files: Files,
    operations: Annotated[
        list[str] | None,
        typer.Option(
            "-e", "--execute", metavar="OPERATION", help="Such as 'group protocol'. Repeat to go on."
        ),
    ] = None,
    form: Annotated[Literal["table", "csv", "json"], typer.Option("--format")] = "table",
    show_mapping: Annotated[
        bool, typer.Option("--show-mapping", help="Say which column of a log each attribute was read from.")
    ] = False,
    mapping: Map = None,
    date_order: DateOrderOption = None,
) -> None:
    """Run operations and print the last display."""
    from atena_models.engine.selection import Selection
    from atena_models.engine.session import Session
    from atena_models.engine.syntax import parse
    from atena_tui.export.tables import write_csv, write_json, write_text

    parsed = [parse(operation) for operation in operations or ()]
    table = read_and_tell(Request(tuple(files), assignments(mapping, "--map"), date_order))
    if show_mapping:
        pairs = ", ".join(f"{attribute}={column}" for attribute, column in table.provenance.mapping)
        tell(f"read as {table.provenance.format}: {pairs or 'no column was mapped'}")
    sheet = Session.after(Selection.of(table), parsed).display.sheet
    if form == "table":
        write_text(sheet, sys.stdout)
    else:
        (write_csv if form == "csv" else write_json)(sheet, sys.stdout)

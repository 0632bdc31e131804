"""Every export, for the interface and the command line alike."""

import io
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TextIO

from atena_models.engine.sheet import Sheet
from atena_models.storage import replacing
from atena_parsers.errors import AtenaError
from atena_parsers.inputs import STANDARD_INPUT
from atena_parsers.table import Table
from atena_tui.export.findings import indicators
from atena_tui.export.markdown import markdown_report
from atena_tui.export.notebook import notebook_of
from atena_tui.export.packets import write_pcap, write_pcapng
from atena_tui.export.pandas_code import pandas_script
from atena_tui.export.report import report_of
from atena_tui.export.sql import sql_query, write_database
from atena_tui.export.subject import Statement, Subject
from atena_tui.export.tables import write_csv, write_json
from atena_tui.export.webpage import html_report
from atena_tui.export.wireshark import wireshark_filter
from atena_tui.request import Request

__all__ = ["EXPORTS", "Export", "Statement", "Subject", "WouldOverwriteError", "find_export"]

Writer = Callable[[Subject, IO[bytes]], str | None]  # returns what the user should be told, if anything


class WouldOverwriteError(AtenaError):
    """The file exists. Ask, and write again with `overwrite`."""


@dataclass(frozen=True)
class Export:
    key: str
    label: str
    suffix: str
    stream: Writer
    text: Callable[[Subject], Statement] | None = None  # for those short enough to copy
    suits: Callable[[Table], bool] = lambda _: True
    is_binary: bool = False

    def write(self, subject: Subject, path: Path, *, overwrite: bool = False) -> str:
        """Write a file that only its owner can read. Returns a note for the user, which may be empty."""
        check_destination(path, subject.request, overwrite=overwrite)
        with replacing(path) as file:
            note = self.stream(subject, file)
            # A long export gives a file time to appear.
            check_destination(path, subject.request, overwrite=overwrite)
        return note or ""


def check_destination(path: Path, request: Request, *, overwrite: bool) -> None:
    if not os.path.lexists(path):
        return
    if path.exists():
        if not path.is_file():
            raise AtenaError(f"{path} is not a regular file; name a file to write")
        if _is_input(path, request):
            raise AtenaError(f"{path} is an input, and is never overwritten; choose another name")
    if not overwrite:
        raise WouldOverwriteError(f"{path} exists")


def _is_input(path: Path, request: Request) -> bool:
    """By identity, so that neither a link nor another spelling hides it."""
    if STANDARD_INPUT in request.files and os.path.samestat(path.stat(), os.fstat(0)):
        return True
    files = [*request.paths, *filter(None, (request.known, request.targets))]
    return any(file.exists() and file.samefile(path) for file in files)


def _of_sheet(write: Callable[[Sheet, TextIO], None]) -> Writer:
    def stream(subject: Subject, file: IO[bytes]) -> None:
        out = io.TextIOWrapper(file, "utf-8", newline="")
        try:
            write(subject.shown, out)
        finally:
            out.detach()

    return stream


def _of_packets(key: str, label: str, write: Callable[..., None]) -> Export:
    def stream(subject: Subject, file: IO[bytes]) -> None:
        write(subject.display.table, subject.display.selection.rows, file)

    return Export(
        key, label, f".{key}", stream, suits=lambda t: t.provenance.frame is not None, is_binary=True
    )


def _of_document(render: Callable[[Subject], str]) -> Writer:
    def stream(subject: Subject, file: IO[bytes]) -> None:
        file.write(render(subject).encode())

    return stream


def _of_statement(
    key: str, label: str, suffix: str, state: Callable[[Subject], Statement], *, for_network: bool = False
) -> Export:
    def stream(subject: Subject, file: IO[bytes]) -> str:
        statement = state(subject)
        file.write(f"{statement.text}\n".encode() if statement.text else b"")
        return statement.note

    return Export(key, label, suffix, stream, state, lambda table: table.is_network or not for_network)


def _wireshark(subject: Subject) -> Statement:
    selection = subject.display.selection
    return wireshark_filter(selection.table, selection.own_conditions, selection.whole.conditions)


def _indicators(subject: Subject) -> Statement:
    return indicators(subject.exploration.findings())


def _database(subject: Subject, file: IO[bytes]) -> None:
    write_database(subject.display.table, file)


EXPORTS = [
    Export("html", "Incident report as HTML", ".html", _of_document(lambda s: html_report(report_of(s)))),
    Export(
        "markdown",
        "Incident report as Markdown",
        ".md",
        _of_document(lambda s: markdown_report(report_of(s))),
    ),
    Export("notebook", "Session as a Jupyter notebook", ".ipynb", _of_document(notebook_of)),
    _of_statement("indicators", "Indicators of the findings", ".txt", _indicators, for_network=True),
    Export("csv", "Display as CSV", ".csv", _of_sheet(write_csv)),
    Export("json", "Display as JSON", ".json", _of_sheet(write_json)),
    _of_packets("pcapng", "Display's packets as pcapng", write_pcapng),
    _of_packets("pcap", "Display's packets as pcap", write_pcap),
    _of_statement("wireshark", "Display as a Wireshark filter", ".filter", _wireshark, for_network=True),
    _of_statement("sql", "Display as SQL", ".sql", lambda subject: sql_query(subject.display)),
    _of_statement("pandas", "Display as pandas code", ".py", pandas_script),
    Export("sqlite", "All rows as a SQLite database, for the SQL", ".sqlite", _database, is_binary=True),
]


def find_export(key: str) -> Export:
    for export in EXPORTS:
        if export.key == key:
            return export
    raise AtenaError(f"no export named {key!r}; choose from {', '.join(export.key for export in EXPORTS)}")

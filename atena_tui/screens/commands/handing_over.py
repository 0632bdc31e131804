"""Handing over: exports to a file or to the clipboard."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from atena_models.words.phrases import counted
from atena_parsers.errors import AtenaError
from atena_parsers.text import printable
from atena_tui.desk.paths import complete_path, typed_path
from atena_tui.export.catalog import EXPORTS, Export, Subject, WouldOverwriteError, check_destination
from atena_tui.screens.commands.command import Topic
from atena_tui.screens.reading import Choice
from atena_tui.widgets.prompt import Question

if TYPE_CHECKING:
    from atena_tui.screens.workbench import Workbench

topic = Topic("Hand over")
LONGEST_COPY = 70_000  # bytes; terminals drop a longer OSC 52 sequence without a word
_FILE_NAMES = {"notebook": "session", "indicators": "indicators", "pandas": "display", "sqlite": "rows"}
_OF_THE_DISPLAY_ALONE = ("csv", "json", "pcap", "pcapng", "wireshark", "sql")


@topic.command("y", "Copy this value")
async def copy_value(bench: "Workbench") -> None:
    pane = bench.panes.findings
    if bench.panes.focused is pane and pane.cursor is not None:
        value: str | None = bench.assistant.findings[pane.cursor].summary
    else:
        value = bench.cursor_value()
    if value is None:
        raise AtenaError("this cell is empty")
    _copy(bench, printable(value))  # a line break would run as a command when pasted into a shell


@topic.command("Y", "Copy as a filter, query or list")
async def copy_as(bench: "Workbench") -> None:
    export = await _choose(bench, "Copy", lambda export: export.text is not None)
    if export is not None and (state := export.text) is not None:
        statement = await bench.work(lambda: state(_subject(bench)))
        if not statement.text:
            raise AtenaError(statement.note or "there is nothing to copy")
        _copy(bench, statement.text, statement.note)


@topic.command("e", "Export a report or this display")
async def export_to_file(bench: "Workbench") -> None:
    if (export := await _choose(bench, "Export", lambda _: True)) is None:
        return

    def write(path: Path, overwrite: bool) -> str:
        return export.write(_subject(bench), path, overwrite=overwrite)

    part = (
        f"display-{bench.view.node.id}"
        if export.key in _OF_THE_DISPLAY_ALONE
        else _FILE_NAMES.get(export.key, "report")
    )
    ask_where_to_write(bench, export.label, part + export.suffix, write)


def ask_where_to_write(
    bench: "Workbench", what: str, ending: str, write: Callable[[Path, bool], str]
) -> None:
    """`write` is told whether the analyst agreed to replace a file, and may return a note."""

    async def answered(text: str) -> None:
        path, overwrite = typed_path(text), False
        try:
            await bench.work(partial(check_destination, path, bench.desk.request, overwrite=False))
        except WouldOverwriteError:
            if not (overwrite := await bench.confirm(f"{path.name} exists", "Replace it")):
                return
        note = await bench.work(partial(write, path, overwrite))
        bench.say(f"Wrote {path}. {note}")

    source = Path(bench.desk.exploration.table.provenance.name).stem if bench.shows_name else "atena"
    stem = "".join(c if c.isalnum() or c in "-_" else "-" for c in source[:40])
    bench.ask(Question(what, ">", answered, complete_path), f"{stem}-{ending}")


async def _choose(bench: "Workbench", title: str, is_wanted: Callable[[Export], bool]) -> Export | None:
    suitable = [
        export for export in EXPORTS if is_wanted(export) and export.suits(bench.desk.exploration.table)
    ]
    offered = [export for export in suitable if bench.is_assisted or export.key in _OF_THE_DISPLAY_ALONE]
    index = await bench.choose(title, [Choice(export.label) for export in offered])
    return None if index is None else offered[index]


def _subject(bench: "Workbench") -> Subject:
    desk = bench.desk
    return Subject(
        desk.exploration, desk.request, bench.view.grid.sheet, desk.autosave.inputs if desk.autosave else None
    )


def _copy(bench: "Workbench", text: str, note: str = "") -> None:
    if (size := len(text.encode())) > LONGEST_COPY:
        raise AtenaError(f"{counted(size, 'byte')} are too many for a terminal's clipboard; e writes a file")
    bench.app.copy_to_clipboard(text)
    copied = counted(len(text.splitlines()), "line") if "\n" in text else text[:400]
    bench.say(f"{note} Copied: {copied}".strip())

"""Where a command's export goes: a file, or standard output."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from atena_parsers.errors import AtenaError
from atena_tui.cli import process
from atena_tui.cli.messages import tell
from atena_tui.request import Request

if TYPE_CHECKING:
    from atena_tui.export.catalog import Export, Subject

OutputFile = Annotated[
    Path | None,
    typer.Option("-o", "--output", metavar="FILE", help="Write here. The suffix sets the format."),
]
Force = Annotated[bool, typer.Option("--force", help="Replace the output file if it exists.")]


@dataclass(frozen=True)
class Output:
    export: "Export"
    path: Path | None
    force: bool

    @classmethod
    def checked(
        cls, form: str | None, forms: Sequence[str], path: Path | None, force: bool, request: Request
    ) -> "Output":
        """Refuse at once what would fail after the input has been read."""
        from atena_tui.export.catalog import EXPORTS, WouldOverwriteError, check_destination, find_export

        path = None if path == Path("-") else path
        by_suffix = {export.suffix: export.key for export in EXPORTS if export.key in forms}
        form = form or (by_suffix.get(path.suffix.lower()) if path else None)
        if form not in by_suffix.values():
            raise AtenaError(f"to write {path or 'to a pipe'}, give --format {'|'.join(by_suffix.values())}")
        export = find_export(str(form))
        if path is None and export.is_binary and sys.stdout.isatty():
            raise AtenaError(f"{form} is not text; give -o FILE, or pipe the output")
        try:
            if path is not None:
                check_destination(path, request, overwrite=force)
        except WouldOverwriteError as error:
            raise AtenaError(f"{error}; add --force to replace it") from None
        return cls(export, path, force)

    def deliver(self, subject: "Subject") -> None:
        if self.path is None:
            note = self.export.stream(subject, sys.stdout.buffer)
        else:
            process.unwind_on_signals()  # so that the draft is removed
            note = self.export.write(subject, self.path, overwrite=self.force)
        if note:
            tell(note)

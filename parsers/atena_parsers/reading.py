"""The one way in: paths of any supported kind become a table."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from atena_parsers.captures import is_capture, read_captures
from atena_parsers.errors import AtenaError
from atena_parsers.inputs import Input, Progress, no_progress, open_inputs
from atena_parsers.memory import WAY_FORWARD
from atena_parsers.table import Table
from atena_parsers.window import Window

if TYPE_CHECKING:
    from atena_parsers.logs.options import LogOptions


def read_table(
    paths: Sequence[str | Path],
    options: "LogOptions | None" = None,
    progress: Progress | None = None,
    window: Window | None = None,
) -> Table:
    """Read captures, or logs, told apart by their content. Several files become one table."""
    progress = progress or no_progress
    opened = open_inputs(paths, progress)
    warnings = [warning for source in opened for warning in source.warnings]
    warnings += [f"{source.name} is empty" for source in opened if not source.size]
    try:
        table = _read([source for source in opened if source.size], options, progress, window)
    except MemoryError:
        raise AtenaError(f"{opened[0].name} does not fit in memory; {WAY_FORWARD}") from None
    table.provenance = replace(table.provenance, warnings=(*warnings, *table.provenance.warnings))
    return table


def _read(
    inputs: Sequence[Input], options: "LogOptions | None", progress: Progress, window: Window | None
) -> Table:
    captures = [source for source in inputs if is_capture(source)]
    others = [source for source in inputs if not is_capture(source)]
    if captures and others:
        raise AtenaError(
            f"{captures[0].name} is a capture and {others[0].name} is not; open captures and logs separately"
        )
    if captures:
        table = read_captures(captures, progress, window)
        if options and options.mapping:
            unused = "a capture has no columns to map, so the mapping was not used"
            table.provenance = replace(table.provenance, warnings=(*table.provenance.warnings, unused))
        return table
    # Log readers take time to import, which a capture should not pay for.
    from atena_parsers.logs import read_logs
    from atena_parsers.logs.options import LogOptions

    return read_logs(others, options or LogOptions(), progress, window)

"""Logs, exports and any other table.

A file becomes `Records` (named columns of cells), and records become a `Table`. The imports sit in the
functions, so that opening a capture does not pay for them.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from atena_parsers.inputs import Input, Progress
from atena_parsers.logs.options import LogOptions
from atena_parsers.table import Table

if TYPE_CHECKING:
    import pandas as pd


def read_logs(inputs: Sequence[Input], options: LogOptions, progress: Progress) -> Table:
    """One table of all the inputs' rows, in the order given."""
    from atena_parsers.logs.formats import read_records
    from atena_parsers.logs.tables import build_table

    name = inputs[0].name if len(inputs) == 1 else f"{len(inputs)} files"
    table = build_table(name, read_records(inputs, progress), options)
    progress(1.0)
    return table


def table_from_frame(frame: "pd.DataFrame", options: LogOptions) -> Table:
    """The table that the frame's rows would give as a file. The frame is left as it is."""
    from atena_parsers.logs.columnar import frame_records
    from atena_parsers.logs.tables import build_table

    return build_table("DataFrame", frame_records(frame), options)

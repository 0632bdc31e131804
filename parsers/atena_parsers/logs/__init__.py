"""Logs, exports and any other table.

1. `formats` reads a file into `records.Records`: named columns of cells, as they were written.
2. `mapping` finds which of those columns holds the source address, the time, and so on.
3. `attributes` builds each attribute from its columns, with `values` for the spellings of a value, and
   `wireshark` for what an export leaves out.

`tables.build_table` runs steps 2 and 3, and `windowed` runs them piece by piece to keep only some rows.
The imports sit in the functions, so that opening a capture does not pay for them.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from atena_parsers.inputs import Input, Progress
from atena_parsers.logs.options import LogOptions
from atena_parsers.table import Table
from atena_parsers.window import Window

if TYPE_CHECKING:
    import pandas as pd

_SURVEY_SHARE = 0.3  # of the progress, for a window's first pass


def read_logs(
    inputs: Sequence[Input], options: LogOptions, progress: Progress, window: Window | None = None
) -> Table:
    """One table of all the inputs' rows, in the order given."""
    from atena_parsers.logs.formats import Pieces, name_of, read_records
    from atena_parsers.logs.tables import build_table

    name = name_of(inputs)
    if window:
        from atena_parsers.logs.windowed import WindowedLog

        log = WindowedLog(
            name, options, window, Pieces(inputs, lambda share: progress(share * _SURVEY_SHARE))
        )
        pieces = Pieces(inputs, lambda share: progress(_SURVEY_SHARE + share * (1 - _SURVEY_SHARE)))
        table = log.table(pieces, lambda: pieces.share)
    else:
        table = build_table(name, read_records(inputs, progress), options)
    progress(1.0)
    return table


def table_from_frame(frame: "pd.DataFrame", options: LogOptions) -> Table:
    """The table that the frame's rows would give as a file. The frame is left as it is."""
    from atena_parsers.logs.formats.dataframe import frame_records
    from atena_parsers.logs.tables import build_table

    return build_table("DataFrame", frame_records(frame), options)

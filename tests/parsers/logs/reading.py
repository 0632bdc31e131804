"""Read text as a log, and see a table as plain lists."""

import io

from atena_parsers.inputs import Input, no_progress
from atena_parsers.logs import read_logs
from atena_parsers.logs.options import LogOptions


def read(*contents, **options):
    files = [io.BytesIO(text.encode() if isinstance(text, str) else text) for text in contents]
    inputs = [Input(f"log{number}", file) for number, file in enumerate(files, 1)]
    return read_logs(inputs, LogOptions(**options), no_progress)


def texts(table, name):
    return table.column(name).texts().to_pylist()


def rows(table, names):
    """Each row's values of the given attributes, joined by bars."""
    columns = [texts(table, name) for name in names.split()]
    return ["|".join(value or "" for value in row) for row in zip(*columns, strict=True)]


def everything(table):
    return {name: texts(table, name) for name in table.sources}

"""Packet captures, read into one table."""

from collections.abc import Sequence

from atena_parsers.errors import AtenaError
from atena_parsers.inputs import Input, Progress, no_progress
from atena_parsers.table import Table


def is_capture(source: Input) -> bool:
    return source.head(4) in (b"\xd4\xc3\xb2\xa1", b"\n\r\r\n")


def read_captures(inputs: Sequence[Input], progress: Progress = no_progress) -> Table:
    raise AtenaError("captures cannot be read yet")

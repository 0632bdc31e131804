"""From a file to `Records`: its format is told by its content, and each format has a module."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from atena_parsers.errors import AtenaError
from atena_parsers.inputs import Input, Progress, read_errors
from atena_parsers.logs.formats.azure import is_azure_flows, read_azure_flows
from atena_parsers.logs.formats.delimited import read_delimited
from atena_parsers.logs.formats.fast_alerts import is_fast_alerts, read_fast_alerts
from atena_parsers.logs.formats.filterlog import is_filterlog, read_filterlog
from atena_parsers.logs.formats.json_document import is_json_document, read_json_document
from atena_parsers.logs.formats.json_lines import is_json_lines, read_json_lines
from atena_parsers.logs.formats.key_values import is_key_values, read_key_values
from atena_parsers.logs.formats.parquet import read_parquet
from atena_parsers.logs.formats.text_file import TextFile
from atena_parsers.logs.formats.zeek import has_fields_line, read_with_fields_line
from atena_parsers.logs.records import Records, gathered
from atena_parsers.text import printable

_HEAD_BYTES = 8192
_CONTROLS = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_MOST_CONTROLS = 0.02  # random bytes have five times this share
# The first that suits the start of a text reads it. Any other text is taken for delimited rows.
_TEXT_FORMATS = (
    (is_azure_flows, read_azure_flows),
    (is_json_lines, read_json_lines),
    (is_json_document, read_json_document),
    (has_fields_line, read_with_fields_line),
    (is_filterlog, read_filterlog),
    (is_fast_alerts, read_fast_alerts),
    (is_key_values, read_key_values),
)
_NOT_LOGS = {
    b"PK\x03\x04": "a zip archive or a workbook; unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an Office document; save the sheet as CSV",
    b"ElfFile\0": "a Windows event log; export it as CSV or JSON",
    b"\x0c\xa5": "an nfcapd file; export it with nfdump -o csv",
    b"%PDF-": "a PDF document, not a capture or a table",
}


def name_of(inputs: Sequence[Input]) -> str:
    return inputs[0].name if len(inputs) == 1 else f"{len(inputs)} files"


def read_records(inputs: Sequence[Input], progress: Progress) -> Records:
    pieces = Pieces(inputs, progress)
    return gathered(name_of(inputs), pieces, lambda: pieces.share)


class Pieces:
    """The records of all the inputs, a few megabytes at a time."""

    def __init__(self, inputs: Sequence[Input], progress: Progress) -> None:
        self._inputs, self._progress = inputs, progress
        self.share = 0.0  # of the bytes, read so far

    def __iter__(self) -> Iterator[Records]:
        sizes = [source.size for source in self._inputs]
        total = sum(sizes) or 1
        for source, size, start in zip(self._inputs, sizes, accumulate(sizes, initial=0), strict=False):
            name = printable(source.name)
            with read_errors(name):
                try:
                    for piece in _read(source, _within(self._advance, start / total, size / total)):
                        yield replace(piece, warnings=tuple(f"{name}: {told}" for told in piece.warnings))
                except AtenaError as error:
                    raise AtenaError(f"{name}: {error}") from None

    def _advance(self, share: float) -> None:
        self.share = share
        self._progress(share)


def _within(progress: Progress, start: float, span: float) -> Progress:
    return lambda share: progress(start + span * min(share, 1.0))


def _read(source: Input, progress: Progress) -> Iterator[Records]:
    head = source.head(_HEAD_BYTES)
    if head.startswith(b"PAR1"):
        return read_parquet(source.file, progress)
    for magic, what in _NOT_LOGS.items():
        if head.startswith(magic):
            raise AtenaError(f"this is {what}")
    return _read_text(TextFile(source.file, source.size, progress))


def _read_text(text: TextFile) -> Iterator[Records]:
    head = text.first[:_HEAD_BYTES]
    if len(_CONTROLS.findall(head)) > _MOST_CONTROLS * len(head) + 1:
        raise AtenaError("unknown format: binary data that is neither a capture nor a table")
    if not re.search(rb"\S", text.first):
        raise AtenaError("the file is empty")
    read = next((read for suits, read in _TEXT_FORMATS if suits(text.first)), read_delimited)
    has_columns = False
    for piece in read(text):
        has_columns |= bool(piece.columns)
        yield piece
    warnings = text.warnings()
    if not has_columns:
        raise AtenaError(": ".join(["no records", *warnings[:1]]))
    if warnings:
        yield replace(piece.take(np.arange(0)), warnings=warnings)

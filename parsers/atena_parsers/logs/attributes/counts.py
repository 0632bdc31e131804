"""`number`, `stream` and `length` of a network log."""

from functools import partial

import numpy as np
import pyarrow as pa

from atena_parsers.column import NULL, Column, Kind, Rows
from atena_parsers.logs.column_tools import first_of, lazily
from atena_parsers.logs.fields import Field
from atena_parsers.logs.mapping.mapped_log import MappedLog
from atena_parsers.table import Source

_COUNTS = {"number": "a row number", "stream": "a stream number", "length": "a length"}


def count_sources(log: MappedLog, numbers: Rows | None) -> dict[str, Source]:
    sources: dict[str, Source] = {"number": lazily(partial(_row_numbers, log.size, numbers))}
    for role, wanted in _COUNTS.items():
        if field := log.fields.get(role):
            sources[role] = lazily(partial(getattr, field, "counts"))
            if not field.is_plain_digits:
                log.check(role, field.counts.codes != NULL, wanted)
    stated = [log.fields["length"]] if "length" in log.fields else []
    directions = [log.fields[role] for role in ("bytes_out", "bytes_back") if role in log.fields]
    if directions and not (stated and stated[0].is_filled.all()):
        sources["length"] = lazily(
            lambda: first_of([*(field.counts for field in stated), _total(directions)])
        )
        for field in directions:
            if not field.is_plain_digits and (
                complaint := field.complaint(field.counts.codes != NULL, "a length")
            ):
                log.warnings.append(f"{complaint}; length leaves it out")
        both = " + ".join(field.name for field in directions)
        log.mapping["length"] = " or ".join([*(field.name for field in stated), both])
    return sources


def _row_numbers(size: int, numbers: Rows | None) -> Column:
    codes = np.arange(1, size + 1)
    return Column.coded(codes, pa.array(codes if numbers is None else numbers), Kind.NUMBER)


def _total(fields: list[Field]) -> Column:
    is_known = np.any([field.counts.codes != NULL for field in fields], axis=0)
    return Column.of(pa.array(sum(field.counts.numbers() for field in fields), mask=~is_known), Kind.NUMBER)

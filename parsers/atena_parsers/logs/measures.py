"""`number`, `time`, `stream` and `length` of a network log."""

import re
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers.column import NULL, Column, Kind, Rows
from atena_parsers.logs import looks
from atena_parsers.logs.aliases import key
from atena_parsers.logs.columns import lazily, open_order_warning
from atena_parsers.logs.fields import Field, first_of, integers, quoted
from atena_parsers.logs.mapped import MappedLog
from atena_parsers.logs.options import DateOrder
from atena_parsers.logs.times import are_plain_times, read_times
from atena_parsers.table import Source

_TIME_BUCKETS = ("second", "minute", "hour")
_COUNTS = {"number": "a row number", "stream": "a stream number", "length": "a length"}
_DAY_NUMBER = r"[345]\d{4}([.,]\d+)?"
_DAYS_TO_1970 = 25_569
_TIME_OF_DAY = r"\d\d?:\d\d[\d:.,]* ?([ap]m)?"


def time_sources(log: MappedLog, order: DateOrder | None, zone: str) -> dict[str, Source]:
    if "time" not in log.fields:
        return {}
    field = log.fields["time"] = _from_day_numbers(_dated(log.fields["time"], log.fields.get("date"), zone))
    log.mapping["time"] = field.name
    read_all = partial(read_times, field.cells, order, is_epoch="epoch" in key(field.name))
    if are_plain_times(field.cells):
        return {"time": lazily(lambda: read_all().column())}
    times = read_all()
    column = f"column {quoted(field.name)}"
    read = times.is_read.sum()
    if times.open_order or (field.sample and read < log.size and 2 * read < field.is_filled.sum()):
        unknown = f"times such as {quoted(field.sample[0])} lack a year or have an unknown form"
        log.warnings.append(
            open_order_warning(field)
            if times.open_order
            else f"{column}: {unknown}, so they are kept as typed"
        )
        return {"time": field.texts, **dict.fromkeys(_TIME_BUCKETS, log.first([], Kind.TIME))}
    log.check("time", times.is_read, "a time")
    if times.unknown_zones:
        zone = quoted(min(times.unknown_zones))
        log.warnings.append(f"{column}: the zone {zone} is unknown or ambiguous, and was not applied")
        log.lossy.add("time")
    if times.mixes_zones:
        log.warnings.append(f"{column}: some times have no zone, and were read as UTC")
    return {"time": lazily(times.column)}


def _dated(time: Field, date: Field | None, zone: str) -> Field:
    """A time of day, joined to the date that has a column of its own."""
    if date is None or date is time or not time.looks(looks.matches(_TIME_OF_DAY), 0.9):
        return time
    parts = (part.cells.cast(pa.string()) for part in (date, time))
    return Field(f"{date.name} + {time.name}", pc.binary_join_element_wise(*parts, zone, " "))


def _from_day_numbers(field: Field) -> Field:
    """A spreadsheet counts days since 1899. Under the name Time, such numbers may be seconds."""
    if not (
        re.search("date|stamp", key(field.name))
        and field.sample
        and field.looks(looks.matches(_DAY_NUMBER), 1)
    ):
        return field
    texts = pc.replace_substring(field.cells.cast(pa.string()), ",", ".")
    days = pc.if_else(pc.match_substring_regex(texts, f"^{_DAY_NUMBER}$"), texts, None).cast(pa.float64())
    millis = pc.round(pc.multiply(pc.subtract(days, _DAYS_TO_1970), 86_400_000)).cast(pa.int64())
    return Field(field.name, pc.coalesce(millis.cast(pa.timestamp("ms")).cast(pa.string()), texts))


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
    return Column.of(pa.array(sum(integers(field.counts) for field in fields), mask=~is_known), Kind.NUMBER)

"""`time` of a network log."""

from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers.column import Kind
from atena_parsers.logs.attributes.day_numbers import from_day_numbers
from atena_parsers.logs.attributes.own_columns import open_order_warning
from atena_parsers.logs.column_tools import lazily
from atena_parsers.logs.fields import Field
from atena_parsers.logs.mapping.aliases import key
from atena_parsers.logs.mapping.mapped_log import MappedLog
from atena_parsers.logs.options import DateOrder
from atena_parsers.logs.records import quoted
from atena_parsers.logs.values import patterns
from atena_parsers.logs.values.times import are_plain_times, read_times
from atena_parsers.table import Source

_TIME_BUCKETS = ("second", "minute", "hour")
_TIME_OF_DAY = r"\d\d?:\d\d[\d:.,]* ?([ap]m)?"


def time_sources(log: MappedLog, order: DateOrder | None, zone: str) -> dict[str, Source]:
    if "time" not in log.fields:
        return {}
    field = log.fields["time"] = _dated(from_day_numbers(log.fields["time"]), log.fields.get("date"), zone)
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
    if date is None or not time.looks(patterns.matches(_TIME_OF_DAY), 0.9):
        return time
    days, clocks = (part.cells.cast(pa.string()) for part in (from_day_numbers(date), time))
    days = pc.replace_substring_regex(days, " 00:00:00.000$", "")
    return Field(f"{date.name} + {time.name}", pc.binary_join_element_wise(days, clocks, zone, " "))

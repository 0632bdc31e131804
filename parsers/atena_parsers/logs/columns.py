"""A column under its own name: what kind of values it has, and its times."""

from collections.abc import Callable
from functools import partial
from statistics import fmean

import pyarrow as pa

from atena_parsers.column import Column, Kind
from atena_parsers.logs import looks
from atena_parsers.logs.aliases import ROLES, key
from atena_parsers.logs.endpoints import compressed
from atena_parsers.logs.fields import Field, by_value, quoted
from atena_parsers.logs.numbers import measurements, narrowed
from atena_parsers.logs.options import DateOrder
from atena_parsers.logs.time_forms import time_form
from atena_parsers.logs.times import read_times
from atena_parsers.table import Lazy, Source

_EPOCHS = r"1\d{9}(\d{3}|\d{6}|\d{9})?(\.\d+)?"
_PROSE_WORDS = 4


def lazily(build: Callable[[], Column]) -> Lazy:
    return Lazy(lambda _: build())


def own_column(field: Field, order: DateOrder | None) -> tuple[Source, list[str]]:
    """The column, built on first use, and any warning about it."""
    first = field.sample[:3]
    if any(_is_date(text) for text in first) and field.looks(_is_date, 0.9):
        if not any("first" in (time_form(text.encode()) or ()) for text in first):
            return lazily(partial(_dates_or_text, field, order)), []
        times = read_times(field.cells, order)
        if times.open_order:
            return lazily(lambda: field.texts), [open_order_warning(field)]
    return lazily(partial(_typed, field, order)), []


def open_order_warning(field: Field) -> str:
    return (
        f"column {quoted(field.name)}: day and month could be either way round in dates such as "
        f"{quoted(field.sample[0])}, so they are kept as typed; add --date-order dmy or --date-order mdy"
    )


def _is_date(text: str) -> bool:
    return "year" in (time_form(text.encode()) or ())


def _dates_or_text(field: Field, order: DateOrder | None) -> Column:
    """Times only if no value is lost by it."""
    times = read_times(field.cells, order)
    is_doubtful = times.open_order or times.unknown_zones or times.mixes_zones or times.is_relative
    return field.texts if is_doubtful or field.complaint(times.is_read, "a time") else times.column()


def _typed(field: Field, order: DateOrder | None) -> Column:
    is_epoch = key(field.name) in ROLES["time"] and field.looks(looks.matches(_EPOCHS), 1)
    if field.sample and (is_epoch or field.looks(_is_date, 0.9)):
        dates = _dates_or_text(field, order)
        if dates.kind is Kind.TIME:
            return dates
    if field.cells.type in (pa.int64(), pa.float64()) and field.sample:
        cells = field.cells.combine_chunks()
        return Column.of(narrowed(cells) if cells.type == pa.float64() else cells, Kind.NUMBER)
    texts = field.texts
    could_be_numbers = field.looks(looks.matches(r"[-+.\d].*|\S{1,9}"), 1)
    if could_be_numbers and (numbers := measurements(texts.dictionary.values, field.comma)) is not None:
        return texts.mapped(numbers, Kind.NUMBER)
    if field.sample and field.looks(looks.is_ip, 0.8):
        return by_value(texts, compressed, Kind.ADDRESS)
    is_prose = field.sample and fmean(len(text.split()) for text in field.sample) >= _PROSE_WORDS
    return texts.mapped(texts.dictionary.values, Kind.PROSE) if is_prose else texts

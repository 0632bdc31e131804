"""A column under its own name: what kind of values it has, and its times."""

from collections.abc import Iterable
from functools import partial
from statistics import fmean

import pyarrow as pa

from atena_parsers.column import Column, Kind
from atena_parsers.logs.attributes.day_numbers import from_day_numbers
from atena_parsers.logs.attributes.decimal_marks import doubtful_mark_warnings
from atena_parsers.logs.column_tools import lazily, normalised, of_kind
from atena_parsers.logs.fields import Field
from atena_parsers.logs.mapping.aliases import ROLES, key
from atena_parsers.logs.options import DateOrder
from atena_parsers.logs.records import quoted
from atena_parsers.logs.values import patterns
from atena_parsers.logs.values.addresses import compressed_ip
from atena_parsers.logs.values.numbers import measurements, narrowed
from atena_parsers.logs.values.time_forms import time_form
from atena_parsers.logs.values.times import read_times
from atena_parsers.table import Source

_EPOCHS = r"1\d{9}(\d{3}|\d{6}|\d{9})?(\.\d+)?"
_PROSE_WORDS = 4
_CASED_CODES = ("history", "flgs")  # in Zeek and Argus, the case of a letter has a meaning
_MOST_LABELS = 12  # in a sample; more are names or ids


def own_columns(fields: dict[str, Field], order: DateOrder | None) -> tuple[dict[str, Source], list[str]]:
    """The columns, each built on first use, and any warnings about them."""
    sources: dict[str, Source] = {}
    warnings = []
    for name, field in fields.items():
        sources[name] = lazily(partial(_typed, field, order))
        if _has_dates_of_either_order(field) and read_times(field.cells, order).open_order:
            warnings.append(open_order_warning(field))
        warnings += doubtful_mark_warnings(field) + _case_warnings(field)
    return sources, warnings


def _case_warnings(field: Field) -> list[str]:
    """Case may be evidence, as in a guessed password, so spellings of one label are not merged."""
    labels = dict.fromkeys(field.sample)
    if len(labels) > _MOST_LABELS or key(field.name).endswith(_CASED_CODES):
        return []
    first_spellings: dict[str, str] = {}
    for label in labels:
        if (first := first_spellings.setdefault(label.casefold(), label)) != label:
            pair = f"{quoted(first)} and {quoted(label)}"
            return [f"column {quoted(field.name)}: {pair} differ only in case, and count as two values"]
    return []


def shown_date_order(fields: Iterable[Field]) -> DateOrder | None:
    """The order of day and month, if a date in any of the fields gives it away."""
    dated = filter(_has_dates_of_either_order, fields)
    return next(filter(None, (read_times(field.cells, None).shown_order for field in dated)), None)


def _has_dates_of_either_order(field: Field) -> bool:
    is_open = any("first" in (time_form(text.encode()) or ()) for text in field.sample[:3])
    return is_open and field.looks(patterns.is_date, 0.9)


def open_order_warning(field: Field) -> str:
    return (
        f"column {quoted(field.name)}: day and month could be either way round in dates such as "
        f"{quoted(field.sample[0])}, so they are kept as typed; add --date-order dmy or --date-order mdy"
    )


def _dates_or_text(field: Field, order: DateOrder | None) -> Column:
    """Times only if no value is lost by it."""
    times = read_times(field.cells, order)
    is_doubtful = times.open_order or times.unknown_zones or times.mixes_zones or times.is_relative
    return field.texts if is_doubtful or field.complaint(times.is_read, "a time") else times.column()


def _typed(field: Field, order: DateOrder | None) -> Column:
    if (dated := from_day_numbers(field)) is not field and (
        dates := _dates_or_text(dated, order)
    ).kind is Kind.TIME:
        return dates
    is_epoch = key(field.name) in ROLES["time"] and field.looks(patterns.matches(_EPOCHS), 1)
    if field.sample and (is_epoch or field.looks(patterns.is_date, 0.9)):
        dates = _dates_or_text(field, order)
        if dates.kind is Kind.TIME:
            return dates
    if field.cells.type in (pa.int64(), pa.float64()) and field.sample:
        cells = field.cells.combine_chunks()
        return Column.of(narrowed(cells) if cells.type == pa.float64() else cells, Kind.NUMBER)
    texts = field.texts
    could_be_numbers = field.looks(patterns.matches(r"[-+.\d].*|\S{1,9}"), 1)
    if could_be_numbers and (numbers := measurements(texts.dictionary.values, field.comma)) is not None:
        return texts.mapped(numbers, Kind.NUMBER)
    if field.sample and field.looks(patterns.is_ip, 0.8):
        return normalised(texts, compressed_ip, "^[^:]*$", Kind.ADDRESS)
    is_prose = field.sample and fmean(len(text.split()) for text in field.sample) >= _PROSE_WORDS
    return of_kind(texts, Kind.PROSE) if is_prose else texts

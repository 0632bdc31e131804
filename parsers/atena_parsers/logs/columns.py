"""A column under its own name: what kind of values it has, and its times."""

from collections.abc import Callable, Iterable
from functools import partial
from statistics import fmean

import pyarrow as pa

from atena_parsers.column import Column, Kind
from atena_parsers.logs import looks
from atena_parsers.logs.aliases import ROLES, key
from atena_parsers.logs.endpoints import compressed
from atena_parsers.logs.fields import Field, of_kind, quoted, respelled
from atena_parsers.logs.numbers import measurements, narrowed
from atena_parsers.logs.options import DateOrder
from atena_parsers.logs.records import Comma
from atena_parsers.logs.time_forms import time_form
from atena_parsers.logs.times import read_times
from atena_parsers.table import Lazy, Source

_EPOCHS = r"1\d{9}(\d{3}|\d{6}|\d{9})?(\.\d+)?"
_PROSE_WORDS = 4
_DECIMAL_COMMA = r"-?(0,\d+|[\d.\s]+,(\d\d?|\d{4,})(e.*)?|(\d{4,}|[\d.]+\.\d+),\d+|\d{1,3}(\.\d{3}){2,})"
_DECIMAL_POINT = r"-?(0\.\d+|[\d,]+\.(\d\d?|\d{4,})(e.*)?|(\d{4,}|[\d,]+,\d+)\.\d+|\d{1,3}(,\d{3}){2,})"
_EITHER_WAY = r"-?[1-9]\d{0,2}[.,]\d{3}"


def lazily(build: Callable[[], Column]) -> Lazy:
    return Lazy(lambda _: build())


def with_settled_comma(fields: list[Field]) -> list[Field]:
    """1,234 and 1.234 mean what the file's other numbers show, such as 0,5 or 0.5."""
    if fields[0].comma in (Comma.LIST, Comma.MAYBE_LIST):
        return fields
    numeric = [field for field in fields if field.sample and field.looks(_is_figures, 0.9)]
    # Between commas, "22,80" is more likely a list, unless the whole column is written so.
    share = 0.9 if fields[0].comma is Comma.THOUSANDS else 0.001
    if any(field.looks(looks.matches(_DECIMAL_COMMA), share) for field in numeric):
        return [Field(field.name, field.stored, Comma.DECIMAL) for field in fields]
    if fields[0].comma is Comma.EITHER and any(
        field.looks(looks.matches(_DECIMAL_POINT), share) for field in numeric
    ):
        return [Field(field.name, field.stored, Comma.THOUSANDS) for field in fields]
    return fields


def _is_figures(text: str) -> bool:
    return not text.strip("0123456789.,-+Ee \xa0\u202f") and not looks.is_ip(text) and not _is_date(text)


def own_columns(fields: dict[str, Field], order: DateOrder | None) -> tuple[dict[str, Source], list[str]]:
    """The columns, each built on first use, and any warnings about them."""
    sources: dict[str, Source] = {}
    warnings = []
    for name, field in fields.items():
        sources[name] = lazily(partial(_typed, field, order))
        if _has_dates_of_either_order(field) and read_times(field.cells, order).open_order:
            warnings.append(open_order_warning(field))
        if field.comma is Comma.EITHER and field.looks(_is_figures, 1):
            doubtful = next(filter(looks.matches(_EITHER_WAY), field.sample), None)
            if doubtful:
                reading = "a decimal point" if "." in doubtful else "a comma between thousands"
                warnings.append(
                    f"column {quoted(field.name)}: the mark in {quoted(doubtful)} could part decimals or "
                    f"thousands, and was read as {reading}; save the numbers without thousands marks"
                )
    return sources, warnings


def shown_date_order(fields: Iterable[Field]) -> DateOrder | None:
    """The order of day and month, if a date in any of the fields gives it away."""
    dated = filter(_has_dates_of_either_order, fields)
    return next(filter(None, (read_times(field.cells, None).shown_order for field in dated)), None)


def _has_dates_of_either_order(field: Field) -> bool:
    is_open = any("first" in (time_form(text.encode()) or ()) for text in field.sample[:3])
    return is_open and field.looks(_is_date, 0.9)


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
        return respelled(texts, compressed, "^[^:]*$", Kind.ADDRESS)
    is_prose = field.sample and fmean(len(text.split()) for text in field.sample) >= _PROSE_WORDS
    return of_kind(texts, Kind.PROSE) if is_prose else texts

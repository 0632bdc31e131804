"""Dates that a spreadsheet saved as numbers of days since 1899."""

import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers.logs.fields import Field
from atena_parsers.logs.mapping.aliases import words_in
from atena_parsers.logs.values import patterns

_DAY_NUMBER = r"[345]\d{4}([.,]\d+)?"
_DATE_WORDS = {"date", "datetime", "timestamp", "stamp", "when"}
_DAYS_TO_1970 = 25_569


def from_day_numbers(field: Field) -> Field:
    """Only under a name for a date: under Time, such numbers may be seconds."""
    is_dated = words_in(field.name) & _DATE_WORDS
    if not (is_dated and field.sample and field.looks(patterns.matches(_DAY_NUMBER), 1)):
        return field
    texts = pc.replace_substring(field.cells.cast(pa.string()), ",", ".")
    days = pc.if_else(pc.match_substring_regex(texts, f"^{_DAY_NUMBER}$"), texts, None).cast(pa.float64())
    millis = pc.round(pc.multiply(pc.subtract(days, _DAYS_TO_1970), 86_400_000)).cast(pa.int64())
    return Field(field.name, pc.coalesce(millis.cast(pa.timestamp("ms")).cast(pa.string()), texts))

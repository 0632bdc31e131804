"""Whether the commas and points in a file's numbers part decimals or thousands."""

from atena_parsers.logs.fields import Field
from atena_parsers.logs.records import quoted
from atena_parsers.logs.values import patterns
from atena_parsers.logs.values.numbers import Comma

_DECIMAL_COMMA = r"-?(0,\d+|[\d.\s]+,(\d\d?|\d{4,})(e.*)?|(\d{4,}|[\d.]+\.\d+),\d+|\d{1,3}(\.\d{3}){2,})"
_DECIMAL_POINT = r"-?(0\.\d+|[\d,]+\.(\d\d?|\d{4,})(e.*)?|(\d{4,}|[\d,]+,\d+)\.\d+|\d{1,3}(,\d{3}){2,})"
_EITHER_WAY = r"-?[1-9]\d{0,2}[.,]\d{3}"


def with_settled_comma(fields: list[Field]) -> list[Field]:
    """1,234 and 1.234 mean what the file's other numbers show, such as 0,5 or 0.5."""
    if fields[0].comma in (Comma.LIST, Comma.MAYBE_LIST):
        return fields
    numeric = [field for field in fields if field.sample and field.looks(_is_figures, 0.9)]
    # Between commas, "22,80" is more likely a list, unless the whole column is written so.
    share = 0.9 if fields[0].comma is Comma.THOUSANDS else 0.001
    if any(field.looks(patterns.matches(_DECIMAL_COMMA), share) for field in numeric):
        return [Field(field.name, field.stored, Comma.DECIMAL) for field in fields]
    if fields[0].comma is Comma.EITHER and any(
        field.looks(patterns.matches(_DECIMAL_POINT), share) for field in numeric
    ):
        return [Field(field.name, field.stored, Comma.THOUSANDS) for field in fields]
    return fields


def doubtful_mark_warnings(field: Field) -> list[str]:
    if field.comma is not Comma.EITHER or not field.looks(_is_figures, 1):
        return []
    doubtful = next(filter(patterns.matches(_EITHER_WAY), field.sample), None)
    if doubtful is None:
        return []
    reading = "a decimal point" if "." in doubtful else "a comma between thousands"
    return [
        f"column {quoted(field.name)}: the mark in {quoted(doubtful)} could part decimals or "
        f"thousands, and was read as {reading}; save the numbers without thousands marks"
    ]


def _is_figures(text: str) -> bool:
    return (
        not text.strip("0123456789.,-+Ee \xa0\u202f")
        and not patterns.is_ip(text)
        and not patterns.is_date(text)
    )

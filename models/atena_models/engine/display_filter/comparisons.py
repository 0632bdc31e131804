"""A test as a condition on one of the table's attributes, with Wireshark's rules for absent values."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_models.engine.conditions import AllOf, AnyOf, Condition, Not
from atena_models.engine.display_filter.grammar import Test, Token
from atena_models.engine.operations import Filter
from atena_models.engine.terms import canonical, join_list, matching
from atena_parsers.column import Kind
from atena_parsers.errors import AtenaError
from atena_parsers.table import Table

Spelling = Callable[[Token], str]
_LONGEST_SHOWN_LIST = 80
MAX_RANGES = 100


@dataclass(frozen=True)
class Listed(Filter):
    """An `in` filter that was worked out from a test, and reads as that test."""

    label: str = ""

    @property
    def predicate(self) -> str:
        return self.label


def among(attr: str, values: Iterable[str], label: str) -> Filter:
    items = list(values)
    if len(items) == 1:
        return Filter(attr, "==", items[0])
    term = join_list(items)
    return (
        Filter(attr, "in", term) if 0 < len(term) <= _LONGEST_SHOWN_LIST else Listed(attr, "in", term, label)
    )


def all_of(*parts: Condition | None) -> Condition:
    given = tuple(part for part in parts if part is not None)
    return given[0] if len(given) == 1 else AllOf(given)


def any_of(*parts: Condition) -> Condition:
    return parts[0] if len(parts) == 1 else AnyOf(parts)


def as_typed(token: Token) -> str:
    return token.text


def compared(table: Table, attr: str, test: Test, spelling: Spelling | None = None) -> Condition:
    """Rows where the attribute has a value and the test holds: for either end, or for `!=` and `===` both.

    With no `spelling`, values are read as a `filter` operation reads them.
    """
    if test.bits:
        raise test.bits.error(f"{test.field.text} takes no bit mask; for and, write &&")
    present = Filter(attr, "!=", None)
    if test.relation is None:
        return present
    if test.relation == "matches":
        return _matches(table, attr, test)
    if test.relation == "in":
        return _member(table, attr, test, spelling)
    (value,) = test.values
    if test.relation in ("===", "!=="):
        differing = [
            AllOf((Filter(end, "!=", None), _checked(table, end, "!=", value, spelling)))
            for end in ends(table, attr)
        ]
        return any_of(*differing) if test.relation == "!==" else AllOf((present, Not(any_of(*differing))))
    condition = _checked(table, attr, test.relation, value, spelling)
    return AllOf((present, condition)) if test.relation == "!=" else condition


def ends(table: Table, attr: str) -> tuple[str, ...]:
    return table.either_end.get(attr, (attr,))


def _checked(table: Table, attr: str, cmp: str, value: Token, spelling: Spelling | None) -> Filter:
    """The filter, once it is known that the attribute can be compared with the value."""
    condition = Filter(attr, cmp, (spelling or as_typed)(value))
    try:
        condition = condition if spelling else canonical(table, condition)
        matching(table.column_at(ends(table, attr)[0], np.arange(0)).compacted().dictionary, condition)
    except AtenaError as error:
        raise value.error(str(error)) from None
    return condition


def _member(table: Table, attr: str, test: Test, spelling: Spelling | None) -> Condition:
    if len(test.ranges) > MAX_RANGES:
        raise test.ranges[MAX_RANGES][0].error(f"a set may have at most {MAX_RANGES} ranges")
    terms = [str(_checked(table, attr, "==", value, spelling).term) for value in test.values]
    parts: list[Condition] = [among(attr, terms, test.text)] if terms else []
    for low, high in test.ranges:
        parts += [
            AllOf((_checked(table, end, ">=", low, spelling), _checked(table, end, "<=", high, spelling)))
            for end in ends(table, attr)
        ]
    return any_of(*parts)


def matched(texts: pa.Array, pattern: Token) -> pa.Array:
    """Which texts a regular expression finds. As in Wireshark, case is ignored."""
    try:
        return pc.match_substring_regex(texts, pattern.text, ignore_case=True).fill_null(False)
    except (pa.ArrowInvalid, UnicodeError) as error:
        raise pattern.error(str(error).replace("Invalid regular", "bad regular")) from None


def _matches(table: Table, attr: str, test: Test) -> Condition:
    if table.kind(attr) in (Kind.NUMBER, Kind.TIME):
        raise test.field.error(f"matches needs text, and {test.field.text} does not hold it")
    texts = table.ends(attr)[0].dictionary.values
    found = texts.filter(matched(texts, test.values[0])).to_pylist()
    # A list drops the spaces around its items.
    padded = [Filter(attr, "==", text) for text in found if text != text.strip()]
    return any_of(among(attr, [text for text in found if text == text.strip()], test.text), *padded)

"""A filter as plain checks on columns, which SQL and pandas can both state."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_models.engine.conditions import AllOf, AnyOf, Condition, Not
from atena_models.engine.display import Display
from atena_models.engine.display_filter.frames import Frames
from atena_models.engine.operations import ORDERINGS, Filter
from atena_models.engine.terms import matching, number_of, split_list, subnet
from atena_parsers.column import Dictionary, Kind
from atena_parsers.table import Table

_INT64 = range(-(2**63), 2**63)


@dataclass(frozen=True)
class Check:
    """Values are numbers or text; a time is its nanoseconds."""

    test: str  # null, in, starts, contains, or an ordering
    values: tuple[Any, ...] = ()


def check_of(table: Table, condition: Filter) -> Check:
    """What one end must pass, negation aside. Where no operator says it, the table's matching values do."""
    if condition.term is None:
        return Check("null")
    if isinstance(condition, Frames):
        return Check("in", tuple(table.column_at("number", condition.rows).to_arrow().to_pylist()))
    cmp, term = condition.cmp, condition.term.encode(errors="replace").decode()
    is_text = table.kind(condition.attr) not in (Kind.NUMBER, Kind.TIME)
    if "contains" in cmp and is_text:
        return Check("contains", (term,))
    dictionary = table.ends(condition.attr)[0].dictionary
    terms = split_list(term) if cmp == "in" else [term]
    stated = None if "contains" in cmp else _stated(dictionary, condition, terms)
    return stated or _listed(dictionary, condition, terms)


def _stated(dictionary: Dictionary, condition: Filter, terms: list[str]) -> Check | None:
    test = condition.cmp if condition.cmp in ORDERINGS else "in"
    if dictionary.kind is Kind.ADDRESS and (test != "in" or any(map(subnet, terms))):
        return None
    if dictionary.kind not in (Kind.NUMBER, Kind.TIME):
        return Check(test, tuple(terms))
    numbers = [number_of(dictionary, condition.attr, term) for term in terms]
    fits = all(n in _INT64 if isinstance(n, int) else math.isfinite(n) for n in numbers)
    return Check(test, tuple(numbers)) if fits else None


def _listed(dictionary: Dictionary, condition: Filter, terms: list[str]) -> Check:
    mask = matching(dictionary, condition)
    if dictionary.kind in (Kind.NUMBER, Kind.TIME):
        return Check("in", tuple(dictionary.numbers[mask].tolist()))
    network = subnet(terms[0]) if len(terms) == 1 else None
    if network and network.version == 4 and network.prefixlen in (8, 16, 24):
        prefix = "".join(f"{octet}." for octet in network.network_address.packed[: network.prefixlen // 8])
        if np.array_equal(pc.starts_with(dictionary.values, prefix).fill_null(False), mask):
            return Check("starts", (prefix,))
    return Check("in", tuple(dictionary.values.filter(pa.array(mask)).to_pylist()))


def listed_sets(display: Display) -> Iterator[tuple[int, str, tuple[Condition, ...]]]:
    """Each set's number, its description, and all that its rows meet."""
    described = display.sheet.column("predicates").texts().to_pylist()
    for number, (found, words) in enumerate(zip(display.sets or (), described, strict=True), 1):
        yield number, words, display.selection.whole.conditions + found.conditions


def _filters_in(condition: Condition) -> Iterator[Filter]:
    match condition:
        case Not(part):
            yield from _filters_in(part)
        case AllOf(parts) | AnyOf(parts):
            for part in parts:
                yield from _filters_in(part)
        case Filter():
            yield condition


def derived_columns(display: Display) -> list[str]:
    """The attributes that a display rests on beyond the printed ones."""
    table, grouping = display.table, display.grouping
    conditions = [*display.selection.conditions, *(c for s in display.sets or () for c in s.conditions)]
    attrs = [found.attr for found in _filters_in(AllOf(tuple(conditions)))]
    attrs += [*grouping.keys, *(attr for _, attr in grouping.aggregates)]
    return [name for name in dict.fromkeys(attrs) if name in table.sources and name not in table.shown]


def inexactness(display: Display, language: str) -> str:
    for function, attr in () if display.sets is not None else display.grouping.aggregates:
        if function in ("min", "max") and display.table.kind(attr) is Kind.ADDRESS:
            return f"No exact equivalent: for {function}, {language} orders addresses as text, not by number."
    return ""


def joined(joint: str, parts: list[str]) -> str:
    return f"({joint.join(parts)})" if len(parts) > 1 else "".join(parts)

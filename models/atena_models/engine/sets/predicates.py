"""A set's conditions as predicates: a value, a subnet, a span between two bounds, or anything else."""

import ipaddress
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from atena_models.engine.conditions import AllOf, Condition
from atena_models.engine.itemsets import Conditions
from atena_models.engine.operations import ORDERINGS, Filter
from atena_models.engine.terms import number_of, subnet
from atena_parsers.addresses import Network
from atena_parsers.column import Column, Dictionary, Kind
from atena_parsers.table import Table

Number = int | float
MEASURED = (Kind.NUMBER, Kind.TIME)
INT64 = np.iinfo(np.int64)


@dataclass(frozen=True)
class Bound:
    filter: Filter
    value: Number

    @property
    def is_strict(self) -> bool:
        return "=" not in self.filter.cmp


@dataclass(frozen=True)
class Predicate:
    conditions: Conditions
    attr: str | None = None  # where the conditions are plain filters
    is_value: bool = False
    network: Network | None = None  # a subnet, or the one address that is the value
    lower: Bound | None = None
    upper: Bound | None = None

    @property
    def width(self) -> Number:
        """Of a span; 0 for any other predicate."""
        if self.lower is None or self.upper is None:
            return 0
        width = shifted(self.upper.value, -self.lower.value)
        return width if 0 < width < INT64.max // 4 else 0

    @property
    def pins(self) -> bool:
        """Whether it picks one cell of an attribute, so that there are other cells like it."""
        return self.is_value or self.network is not None or self.width > 0


def predicates(table: Table, conditions: Iterable[Condition]) -> list[Predicate]:
    """The same rows. All of an attribute's bounds become one predicate, of the tightest two."""
    found: dict[Condition | str, Predicate] = {}
    for condition in _flattened(conditions):
        if not isinstance(condition, Filter):
            found[condition] = Predicate((condition,))
        elif condition.cmp in ORDERINGS and can_span(table, condition.attr):
            found[condition.attr] = _bounded(table, found.get(condition.attr), condition)
        else:
            network = _network(table, condition)
            is_value = condition.cmp == "==" and not (network and "/" in str(condition.term))
            found[condition] = Predicate((condition,), condition.attr, is_value, network)
    return list(found.values())


def conditions_of(parts: Iterable[Predicate]) -> Conditions:
    return tuple(condition for part in parts for condition in part.conditions)


def can_span(table: Table, attr: str) -> bool:
    """Two bounds on `port` make no span: each could be met by another end."""
    return attr not in table.either_end and table.kind(attr) in MEASURED


def narrowed(table: Table, earlier: Conditions, cell: tuple[Filter, ...]) -> Conditions:
    """Filters on one attribute joined with a cell that they overlap, less those that then say nothing."""
    parts = predicates(table, (*earlier, *cell)) if earlier else []
    if not parts or cell[0].attr in table.either_end:
        return conditions_of(parts) or cell
    if cell[0].cmp == "==":
        return cell
    longest = max((part.network.prefixlen for part in parts if part.network), default=0)
    return conditions_of(part for part in parts if not part.network or part.network.prefixlen == longest)


def shifted(value: Number, by: Number) -> Number:
    """The sum as it would be written: 0.1 + 0.2 is 0.3."""
    if isinstance(value, int) and isinstance(by, int):
        return value + by
    return float(Decimal(repr(value)) + Decimal(repr(by))) if abs(by) < float("inf") else float(by)


def term_of(dictionary: Dictionary, value: Number) -> str:
    """A number or a time as a filter's term, with no needless zeros."""
    if dictionary.kind is not Kind.TIME:
        return repr(value).removesuffix(".0")
    instant = np.array([min(max(value, INT64.min + 1), INT64.max)], np.int64)
    times = Column.coded(instant[:0], instant, Kind.NUMBER).dictionary.values.cast(dictionary.values.type)
    return re.sub(r"(?:\.0+|(\.\d*?)0+)(Z?)$", r"\1\2", Dictionary(times, Kind.TIME).text(1) or "")


def _flattened(conditions: Iterable[Condition]) -> Iterator[Condition]:
    for condition in conditions:
        yield from _flattened(condition.parts) if isinstance(condition, AllOf) else (condition,)


def _bounded(table: Table, earlier: Predicate | None, condition: Filter) -> Predicate:
    dictionary = table.column(condition.attr).dictionary
    bound = Bound(condition, number_of(dictionary, condition.attr, str(condition.term)))
    lower, upper = (earlier.lower, earlier.upper) if earlier else (None, None)
    if condition.cmp.startswith(">"):
        lower = max(lower or bound, bound, key=lambda each: (each.value, each.is_strict))
    else:
        upper = min(upper or bound, bound, key=lambda each: (each.value, not each.is_strict))
    filters = tuple(each.filter for each in (lower, upper) if each)
    return Predicate(filters, condition.attr, lower=lower, upper=upper)


def _network(table: Table, condition: Filter) -> Network | None:
    if condition.cmp in ("==", "in") and condition.term and table.kind(condition.attr) is Kind.ADDRESS:
        with suppress(ValueError):
            return subnet(condition.term) or ipaddress.ip_network(condition.term)
    return None

"""A condition says which rows a display keeps: one filter, or filters joined by and, or, not."""

from dataclasses import dataclass, field

import numpy as np

from atena_models.engine.operations import Filter
from atena_models.engine.terms import matching
from atena_parsers.column import Mask, Rows
from atena_parsers.table import Table


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Not:
    part: "Condition"


@dataclass(frozen=True)
class AtRows(Filter):
    """A filter on `number` whose rows are known, so that its list need not be read back from text."""

    rows: Rows = field(default_factory=lambda: np.arange(0), compare=False, repr=False)


Condition = Filter | AllOf | AnyOf | Not


def passes(table: Table, condition: Condition, rows: Rows | None = None) -> Mask:
    """For each of the rows, by default all, whether it passes. They ascend, as a display's do."""
    rows = table.rows if rows is None else rows
    match condition:
        case Not(part):
            return ~passes(table, part, rows)
        case AllOf(parts) | AnyOf(parts):
            is_all = isinstance(condition, AllOf)
            join = np.logical_and if is_all else np.logical_or
            mask = np.full(len(rows), is_all)
            for part in parts:
                join(mask, passes(table, part, rows), out=mask)
            return mask
        case AtRows():
            return np.isin(rows, condition.rows, kind="table") if len(rows) else np.zeros(0, np.bool_)
        case Filter():
            first, *others = table.ends_at(condition.attr, rows)
            matches = matching(first.dictionary, condition)
            mask = matches.take(first.codes)
            for other in others:
                matched = matches.take(other.codes)
                # An attribute with two ends is null only where both are.
                mask = mask & matched if condition.term is None else mask | matched
            return ~mask if condition.cmp.startswith("!") else mask


def describe_all(conditions: tuple[Condition, ...]) -> str:
    return describe(AllOf(conditions)) or "all rows"


def describe(condition: Condition, *, nested: bool = False) -> str:
    match condition:
        case Filter():
            return condition.predicate
        case Not(part):
            return f"not ({describe(part)})"
        case AllOf(parts) | AnyOf(parts):
            joint = " and " if isinstance(condition, AllOf) else " or "
            text = joint.join(describe(part, nested=True) for part in parts)
            return f"({text})" if nested and len(parts) > 1 else text

"""The everyday part of Wireshark's display filter syntax, read into conditions on a table."""

import re
from difflib import get_close_matches
from functools import partial

from atena_models.engine.conditions import Condition
from atena_models.engine.display_filter.comparisons import compared
from atena_models.engine.display_filter.fields import FIELDS, application, labels, protocol_pattern
from atena_models.engine.display_filter.grammar import FilterSyntaxError, Parser, Test
from atena_parsers.table import Table

__all__ = ["FilterSyntaxError", "condition_of", "field_names"]


def condition_of(table: Table, expression: str) -> Condition:
    """What the filter means for this table. Raises `FilterSyntaxError` rather than guess."""
    return Parser(expression, partial(_meaning, table)).parse()


def field_names(table: Table) -> list[str]:
    """Every field, protocol and attribute that a filter can name, for completion."""
    return list(dict.fromkeys([*(FIELDS if table.is_network else ()), *table.attributes]))


def _meaning(table: Table, test: Test) -> Condition:
    name = test.field.text
    if name in table.attributes:
        return compared(table, name, test)
    if table.is_network and name.lower() in FIELDS:
        return FIELDS[name.lower()](table, test)
    for attr in table.attributes:
        if attr.casefold() == name.casefold():
            return compared(table, attr, test)
    if table.is_network and labels(table, "protocol", protocol_pattern(re.escape(name))):
        return application(name, re.escape(name))(table, test)
    close = get_close_matches(name.lower()[:80], field_names(table), n=1, cutoff=0.75)
    hint = f"; did you mean {close[0]}?" if close else ""
    raise test.field.error(f"{name[:80]!r} is not a field that can be read from this file{hint}")

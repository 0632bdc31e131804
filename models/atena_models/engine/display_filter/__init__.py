"""The everyday part of Wireshark's display filter syntax, read into conditions on a table."""

import re
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial

import numpy as np

from atena_models.engine.conditions import AllOf, Condition, Not
from atena_models.engine.display_filter.comparisons import all_of, any_of, compared
from atena_models.engine.display_filter.fields import FRAME_FIELDS, LAYER_FIELDS, Field
from atena_models.engine.display_filter.frames import Frames, meets
from atena_models.engine.display_filter.grammar import FilterSyntaxError, Parser, Test
from atena_models.engine.display_filter.scopes import labels
from atena_models.engine.display_filter.wire import wire_of
from atena_models.engine.selection import Selection
from atena_parsers.table import Table

__all__ = ["FilterSyntaxError", "Typed", "condition_of", "field_names", "meaning_of", "meets", "narrowed"]

_DEEPEST_HEADERS = 6
# These must hold for every header, so one header where the opposite holds rules a packet out.
_OPPOSITES = {"!=": "==", "===": "!=="}


@dataclass(frozen=True)
class Typed(AllOf):
    """A filter's meaning, with the text that it was read from."""

    expression: str = ""


def condition_of(table: Table, expression: str) -> Typed:
    """What the filter means for this table. Raises `FilterSyntaxError` rather than guess."""
    meaning = Parser(expression, partial(meaning_of, table)).parse()
    return Typed(meaning.parts if isinstance(meaning, AllOf) else (meaning,), expression)


def narrowed(selection: Selection, expression: str) -> Selection:
    table, condition = selection.table, condition_of(selection.table, expression)
    rows = selection.rows[meets(table, condition, selection.rows)]
    return Selection(table, (*selection.conditions, condition), rows, selection.whole)


def field_names(table: Table) -> list[str]:
    """Every field, protocol and attribute that a filter can name, for completion."""
    fields = [*LAYER_FIELDS, *FRAME_FIELDS] if table.is_network else []
    return list(dict.fromkeys([*fields, *table.attributes]))


def meaning_of(table: Table, test: Test) -> Condition:
    name = test.field.text
    if name in table.attributes:
        return compared(table, name, test)
    if table.is_network and name.lower() in FRAME_FIELDS:
        return FRAME_FIELDS[name.lower()](table, test)
    if table.is_network and name.lower() in LAYER_FIELDS:
        return _in_any_header(LAYER_FIELDS[name.lower()], table, test, _DEEPEST_HEADERS)
    for attr in table.attributes:
        if attr.casefold() == name.casefold():
            return compared(table, attr, test)
    raise test.field.error(
        f"{name[:80]!r} is not a field that can be read from this file{_hint(table, name)}"
    )


def _hint(table: Table, name: str) -> str:
    if table.is_network and (protocols := labels(table, "protocol", re.escape(name))):
        return f'; try protocol == "{protocols[0]}"'
    close = get_close_matches(name.lower()[:80], field_names(table), n=1, cutoff=0.8)
    return f"; did you mean {close[0]}?" if close else ""


def _in_any_header(field: Field, table: Table, test: Test, depth: int) -> Condition:
    """The test on a row's own attributes, corrected for the rows that have further headers."""
    own = field(table, test)
    # A quoted segment is cut short, so Wireshark gives it no length.
    skips_quoted = test.field.text.lower() == "tcp.len"
    nests = [n for n in (wire_of(table).nested if depth else ()) if not (n.is_quoted and skips_quoted)]
    if not nests:
        return own

    def owners(of: Test) -> np.ndarray:
        found = [n.owners[meets(n.table, _in_any_header(field, n.table, of, depth - 1))] for n in nests]
        return np.unique(np.concatenate(found))

    added, dropped = owners(test), np.arange(0)
    if test.relation in _OPPOSITES:
        opposite = replace(test, relation=_OPPOSITES[test.relation])
        dropped = owners(opposite)
        added = np.setdiff1d(added[~meets(table, field(table, opposite), added)], dropped)
    added, dropped = added[~meets(table, own, added)], dropped[meets(table, own, dropped)]
    if len(dropped):
        own = all_of(own, Not(Frames.of(table, dropped, f"another header fails {test.text}")))
    return any_of(own, Frames.of(table, added, f"another header has {test.text}")) if len(added) else own

"""The everyday part of Wireshark's display filter syntax, read into conditions on a table."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial

from atena_models.engine.conditions import AllOf, Condition
from atena_models.engine.display_filter.comparisons import compared
from atena_models.engine.display_filter.fields import FRAME_FIELDS, LAYER_FIELDS
from atena_models.engine.display_filter.frames import meets
from atena_models.engine.display_filter.grammar import FilterSyntaxError, Parser, Test
from atena_models.engine.display_filter.layers import in_any_layer
from atena_models.engine.display_filter.quic import refuse_if_unsure, unsure_in_quic
from atena_models.engine.display_filter.scopes import labels
from atena_models.engine.selection import Selection
from atena_parsers.table import Table

__all__ = ["FilterSyntaxError", "Typed", "condition_of", "field_names", "meaning_of", "meets", "narrowed"]


@dataclass(frozen=True)
class Typed(AllOf):
    """A filter's meaning, with the text that it was read from."""

    expression: str = ""


def condition_of(table: Table, expression: str, *, reassembles: bool = True) -> Typed:
    """What the filter means for this table. Raises `FilterSyntaxError` rather than guess."""
    meaning = Parser(expression, partial(meaning_of, table, reassembles=reassembles)).parse()
    return Typed(meaning.parts if isinstance(meaning, AllOf) else (meaning,), expression)


def narrowed(selection: Selection, expression: str) -> Selection:
    table, condition = selection.table, condition_of(selection.table, expression)
    refuse_if_unsure(table, condition, selection.rows)
    rows = selection.rows[meets(table, condition, selection.rows)]
    return Selection(table, (*selection.conditions, condition), rows, selection.whole)


def field_names(table: Table) -> list[str]:
    """Every field, protocol and attribute that a filter can name, for completion."""
    fields = [*LAYER_FIELDS, *FRAME_FIELDS] if table.is_network else []
    return list(dict.fromkeys([*fields, *table.attributes]))


def meaning_of(table: Table, test: Test, *, reassembles: bool = True) -> Condition:
    """Without reassembly, a message counts on its first packet, where the table shows it."""
    name = test.field.text
    if name in table.attributes:
        return compared(table, name, test)
    if table.is_network and name.lower() in FRAME_FIELDS:
        return FRAME_FIELDS[name.lower()](table, test)
    if table.is_network and name.lower() in LAYER_FIELDS:
        is_whole = not table.provenance.left_out
        return unsure_in_quic(test, in_any_layer(table, test, reassembles=reassembles and is_whole))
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

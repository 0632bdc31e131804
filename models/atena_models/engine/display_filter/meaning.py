"""What a filter, and each test in it, means for a table."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial

from atena_models.engine.conditions import AllOf, Condition
from atena_models.engine.display_filter.comparisons import compared
from atena_models.engine.display_filter.fields import FRAME_FIELDS, LAYER_FIELDS, no_bytes
from atena_models.engine.display_filter.grammar import Parser, Test
from atena_models.engine.display_filter.layers import in_any_layer
from atena_models.engine.display_filter.payloads import BYTE_FIELDS, is_search, searched
from atena_models.engine.display_filter.scopes import labels
from atena_models.engine.display_filter.wire import capture_of
from atena_parsers.table import Table


@dataclass(frozen=True)
class Typed(AllOf):
    """A filter's meaning, with the text that it was read from."""

    expression: str = ""


def condition_of(table: Table, expression: str, *, reassembles: bool = True) -> Typed:
    """What the filter means for this table. Raises `FilterSyntaxError` rather than guess."""
    meaning = Parser(expression, partial(meaning_of, table, reassembles=reassembles)).parse()
    return Typed(meaning.parts if isinstance(meaning, AllOf) else (meaning,), expression)


def names_in(table: Table) -> list[str]:
    fields = [*LAYER_FIELDS, *FRAME_FIELDS] if table.is_network else []
    fields += BYTE_FIELDS if capture_of(table) else ()
    return list(dict.fromkeys([*fields, *table.attributes]))


def meaning_of(table: Table, test: Test, *, reassembles: bool = True) -> Condition:
    """Without reassembly, a message counts on its first packet, where the table shows it."""
    name, reassembles = test.field.text, reassembles and not table.provenance.left_out
    if name in table.attributes:
        return compared(table, name, test)
    if capture_of(table) and is_search(test):
        return searched(table, test, reassembles=reassembles)
    if table.is_network and name.lower() in FRAME_FIELDS:
        return FRAME_FIELDS[name.lower()](table, test)
    if table.is_network and name.lower() in LAYER_FIELDS:
        return in_any_layer(table, test, reassembles=reassembles)
    for attr in table.attributes:
        if attr.casefold() == name.casefold():
            return compared(table, attr, test)
    if table.is_network and is_search(test):
        raise no_bytes(test)
    raise test.field.error(
        f"{name[:80]!r} is not a field that can be read from this file{_hint(table, name)}"
    )


def _hint(table: Table, name: str) -> str:
    if table.is_network and (protocols := labels(table, "protocol", re.escape(name))):
        return f'; try protocol == "{protocols[0]}"'
    close = get_close_matches(name.lower()[:80], names_in(table), n=1, cutoff=0.8)
    return f"; did you mean {close[0]}?" if close else ""

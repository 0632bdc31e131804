"""A filter that is applied while an input is read, to one piece of it at a time."""

from functools import partial

from atena_models.engine.conditions import Condition, passes
from atena_models.engine.display_filter.grammar import Parser, Test
from atena_models.engine.display_filter.meaning import meaning_of
from atena_models.engine.operations import Filter, Where
from atena_models.engine.syntax import parse
from atena_models.engine.terms import canonical
from atena_parsers.column import Mask
from atena_parsers.table import Table

_OF_THE_WHOLE = ("frame.time_relative", "tcp.stream", "udp.stream")


def kept_by(text: str, piece: Table) -> Mask:
    """Which rows pass a `filter` or `where` operation, or a filter in Wireshark's syntax."""
    operation = parse(text) if text.lower().split()[:1] in (["filter"], ["where"]) else Where(text)
    if isinstance(operation, Filter):
        return passes(piece, canonical(piece, operation))
    assert isinstance(operation, Where)
    return passes(piece, Parser(operation.expression, partial(_meaning, piece)).parse())


def _meaning(piece: Table, test: Test) -> Condition:
    if (name := test.field.text) not in piece.attributes and name.lower() in _OF_THE_WHOLE:
        raise test.field.error(f"--read-filter cannot use {name}, which is known only once all is read")
    return meaning_of(piece, test, reassembles=False)

"""The everyday part of Wireshark's display filter syntax, read into conditions on a table.

Most commands run no filter, so the fields and the capture reader that they need are imported late.
"""

from atena_models.engine.conditions import passes
from atena_models.engine.display_filter.grammar import FilterSyntaxError
from atena_models.engine.selection import Selection
from atena_parsers.table import Table

__all__ = ["FilterSyntaxError", "field_names", "narrowed"]


def narrowed(selection: Selection, expression: str) -> Selection:
    from atena_models.engine.display_filter.meaning import condition_of

    table, condition = selection.table, condition_of(selection.table, expression)
    rows = selection.rows[passes(table, condition, selection.rows)]
    return Selection(table, (*selection.conditions, condition), rows, selection.whole)


def field_names(table: Table) -> list[str]:
    """Every field, protocol and attribute that a filter can name, for completion."""
    from atena_models.engine.display_filter.meaning import names_in

    return names_in(table)

"""What each operation makes of a display."""

from atena_models.engine.display import Display
from atena_models.engine.display_filter import narrowed
from atena_models.engine.operations import Back, Facet, Filter, Group, Neighbors, Open, Operation, Where
from atena_models.engine.sets import set_list
from atena_models.engine.terms import canonical
from atena_parsers.column import Kind
from atena_parsers.errors import AtenaError
from atena_parsers.table import Table


def resolved(table: Table, operation: Operation) -> Operation:
    """The operation with its names and terms as the table spells them."""
    match operation:
        case Filter():
            return canonical(table, operation)
        case Group(attr, agg, of):
            return Group(table.resolve(attr), agg, of and _aggregated(table, agg, table.resolve(of)))
        case Facet(attrs):
            return Facet(tuple(dict.fromkeys(map(table.resolve, attrs))))
        case Neighbors(attr):
            return Neighbors(table.resolve(attr))
    return operation


def _aggregated(table: Table, agg: str, attr: str) -> str:
    if agg in ("sum", "avg") and table.kind(attr) is not Kind.NUMBER:
        raise AtenaError(f"{agg} needs numbers, and {attr} does not hold them; try min, max or distinct")
    return attr


def applied(display: Display, operation: Operation) -> Display:
    """The display that a resolved operation leads to. Only a session knows where BACK leads."""
    match operation:
        case Filter():
            return Display(display.selection.where(operation), display.grouping)
        case Where(expression):
            return Display(narrowed(display.selection, expression), display.grouping)
        case Group():
            return Display(display.selection, display.grouping.stacked(operation))
        case Open(index):
            return _opened(display, index)
        case Back():
            raise AtenaError("back: this is the first display")
    return set_list(display.selection, operation)


def _opened(display: Display, index: int) -> Display:
    if display.sets is None:
        raise AtenaError("open needs a list of sets; run facet, superset, neighbors or distribution first")
    if not 1 <= index <= len(display.sets):
        raise AtenaError(f"no set {index}: this display has {len(display.sets)}")
    return Display(display.selection.whole.where(*display.sets[index - 1].conditions))

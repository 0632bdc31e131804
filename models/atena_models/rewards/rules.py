"""The model-written rules that vote on whether a step would make sense to an analyst.

Each rule votes one way or abstains. None names a value: they judge the shape of a session.
"""

from collections.abc import Callable
from dataclasses import dataclass

from atena_models.engine.operations import Back, Filter, Group, Open, Operation, Where
from atena_models.engine.session import Move, Session
from atena_models.engine.vector import Spread, spread
from atena_parsers.column import Kind

FOR, AGAINST = True, False
READABLE_GROUPS = 40
TINY_ROWS = 5
SHAVING_SHARE = 0.25
NORM_SHARE = 0.6
NEARLY_ALL = 0.97
LOOKS_AT_A_PART = 3
SURVEY_LOOKS = 4  # groupings that it takes to get to know a table
WHAT_HAPPENED = ("event", "outcome", "service_port")  # in traffic, a question and not just a slice
NARROWING = (Filter, Where, Open)


class Context:
    """What the rules know of a move."""

    def __init__(self, session: Session, move: Move) -> None:
        self.session, self.table = session, session.table
        self.operation, self.source = move.operation, move.source
        self.before, self.after = move.source.display, move.display
        self.path = move.source.path
        self.previous: Operation | None = session.moves[-1].operation if session.moves else None
        self.attr: str = getattr(move.operation, "attr", "")
        self.cmp: str = getattr(move.operation, "cmp", "")
        self.term: str = getattr(move.operation, "term", None) or ""
        self.of: str | None = getattr(move.operation, "of", None)
        self.agg: str = getattr(move.operation, "agg", "")
        self.kept = len(self.after) / max(len(self.before), 1)

    @property
    def spread(self) -> Spread:
        """Of the operation's attribute, in the display that it starts from."""
        return spread(self.before.selection, self.attr)

    @property
    def groups_before(self) -> int:
        return 1 if self.before.groups is None else len(self.before.groups)

    @property
    def groups(self) -> int:
        return 1 if self.after.groups is None else len(self.after.groups)

    @property
    def pinned(self) -> set[str]:
        """The attributes that a filter on the way here has fixed."""
        return {op.attr for op in self.path if isinstance(op, Filter) and op.cmp == "=="}

    @property
    def looks(self) -> int:
        """The groupings so far."""
        return sum(isinstance(node.operation, Group) for node in self.session.nodes)

    def is_identifier(self, attr: str) -> bool:
        return spread(self.before.selection.whole, attr).is_unique


@dataclass(frozen=True)
class Rule:
    name: str
    verdict: bool
    reason: str
    operations: tuple[type, ...]
    network_only: bool
    vetoes: bool  # where it holds, the rules in favour abstain
    holds: Callable[[Context], bool]


RULES: list[Rule] = []
Test = Callable[[Context], bool]


def rule(
    verdict: bool, reason: str, *operations: type, network_only: bool = False, vetoes: bool = False
) -> Callable[[Test], Test]:
    def register(holds: Test) -> Test:
        RULES.append(Rule(holds.__name__, verdict, reason, operations, network_only, vetoes, holds))
        return holds

    return register


@rule(FOR, "starts with an overview", Group)
def overview(c: Context) -> bool:
    return not c.path and 1 < c.groups <= READABLE_GROUPS and c.looks < SURVEY_LOOKS + 1


@rule(FOR, "gives a readable number of groups", Group)
def readable_groups(c: Context) -> bool:
    return c.groups_before < c.groups <= min(READABLE_GROUPS, len(c.after) / 3) and c.of is None


@rule(FOR, "shows a norm and its exceptions", Group)
def shows_exceptions(c: Context) -> bool:
    if c.after.groups is None or not c.groups_before < c.groups <= READABLE_GROUPS:
        return False
    return NORM_SHARE < int(c.after.groups.sizes.max()) / len(c.after) < NEARLY_ALL


@rule(FOR, "sums up what the last filter kept", Group)
def inspects_selection(c: Context) -> bool:
    return isinstance(c.previous, NARROWING) and c.groups_before < c.groups <= len(c.after) / 2


@rule(AGAINST, "groups on more than three attributes", Group)
def too_many_keys(c: Context) -> bool:
    return len(c.after.grouping.keys) > 3


@rule(AGAINST, "stacks up more than can be read at a glance", Filter, Where, Group, vetoes=True)
def clutters(c: Context) -> bool:
    return len(c.after.grouping.keys) > 2 or len(c.after.selection.own_conditions) > 2


@rule(AGAINST, "keeps regrouping one part instead of moving on", Group, vetoes=True)
def lingers(c: Context) -> bool:
    looks_here = sum(isinstance(child.operation, Group) for child in c.source.children)
    return bool(c.before.selection.own_conditions) and looks_here >= LOOKS_AT_A_PART


@rule(AGAINST, "stacks a key that was already seen on these rows", Group)
def stacks_known_key(c: Context) -> bool:
    seen = (node.display for node in c.session.nodes if node.display.selection is c.before.selection)
    return bool(c.before.grouping) and any(c.attr in display.grouping.keys for display in seen)


@rule(AGAINST, "gives too many groups to read", Group)
def too_many_groups(c: Context) -> bool:
    return c.groups > READABLE_GROUPS and (c.groups > len(c.after) / 3 or len(c.after.grouping.keys) > 1)


@rule(AGAINST, "splits no group", Group)
def splits_nothing(c: Context) -> bool:
    return c.groups == c.groups_before


@rule(AGAINST, "groups by an identifier or by free text", Group)
def groups_by_identifier(c: Context) -> bool:
    return c.is_identifier(c.attr) or c.table.kind(c.attr) is Kind.PROSE


@rule(AGAINST, "groups by an attribute that is mostly empty", Group)
def groups_by_nulls(c: Context) -> bool:
    return c.spread.nulls > 0.8 * c.spread.total


@rule(AGAINST, "groups a handful of rows", Group)
def groups_a_handful(c: Context) -> bool:
    return len(c.after) < 2 * TINY_ROWS


@rule(AGAINST, "groups much the same rows in the same way again", Group)
def regroups(c: Context) -> bool:
    keys, size = set(c.after.grouping.keys), len(c.after)
    displays = (node.display for node in c.session.nodes)
    return any(set(d.grouping.keys) == keys and 0.9 * size <= len(d) <= 1.1 * size for d in displays)


@rule(AGAINST, "splits the rows just as an earlier grouping did", Group, vetoes=True)
def mirrors(c: Context) -> bool:
    if c.after.groups is None or c.groups == c.groups_before:
        return False
    same_rows = (node.display for node in c.session.nodes if node.display.selection is c.after.selection)
    return any(d.groups is not None and d.groups.shape == c.after.groups.shape for d in same_rows)


@rule(AGAINST, "aggregates something that is no measure", Group)
def aggregates_no_measure(c: Context) -> bool:
    if c.of is None:
        return False
    is_measure = c.table.kind(c.of) in (Kind.NUMBER, Kind.TIME)
    return c.of == c.attr or (c.is_identifier(c.of) if c.agg == "distinct" else not is_measure)


@rule(FOR, "drills into one of the groups on display", Filter)
def drills_into_group(c: Context) -> bool:
    return (
        c.cmp == "=="
        and c.attr in c.before.grouping.keys
        and len(c.after) >= TINY_ROWS
        and c.kept < NEARLY_ALL
    )


@rule(FOR, "keeps a substantial part", Filter)
def keeps_a_part(c: Context) -> bool:
    return c.cmp in ("==", "contains", "in") and len(c.after) >= 4 * TINY_ROWS and 0.02 < c.kept < 0.9


@rule(FOR, "sets the dominant group aside", Filter)
def excludes_dominant(c: Context) -> bool:
    return c.cmp == "!=" and c.attr in c.before.grouping.keys and c.kept < 0.6 and len(c.after) >= TINY_ROWS


@rule(AGAINST, "leaves only a handful of rows", *NARROWING)
def leaves_a_handful(c: Context) -> bool:
    return len(c.after) < min(TINY_ROWS, len(c.before) / 10)


@rule(AGAINST, "removes almost nothing", Filter, Where)
def removes_little(c: Context) -> bool:
    return c.kept > (0.8 if c.cmp.startswith("!") else NEARLY_ALL)


@rule(AGAINST, "narrows a second time to little effect", Filter, vetoes=True)
def shaves(c: Context) -> bool:
    return bool(c.before.selection.own_conditions) and c.kept > SHAVING_SHARE


@rule(AGAINST, "filters on an identifier", Filter)
def filters_on_identifier(c: Context) -> bool:
    if "contains" in c.cmp:
        return False
    is_time = c.table.kind(c.attr) is Kind.TIME
    return c.cmp in ("==", "!=") if is_time else c.is_identifier(c.attr)


@rule(AGAINST, "filters on the same attribute again", Filter)
def filters_again(c: Context) -> bool:
    return any(isinstance(op, Filter) and op.attr == c.attr for op in c.path)


@rule(AGAINST, "piles a third filter on without a look", Filter, Where)
def piles_filters(c: Context) -> bool:
    return len(c.path) >= 2 and all(isinstance(op, NARROWING) for op in c.path[-2:])


@rule(AGAINST, "filters before any overview", Filter, Where)
def filters_blindly(c: Context) -> bool:
    return c.previous is None


@rule(AGAINST, "drills into the bulk before a look around", Filter, vetoes=True)
def drills_early(c: Context) -> bool:
    is_early = c.previous is not None and c.looks < SURVEY_LOOKS and not c.pinned
    is_bulk = c.cmp == "==" and c.kept > 0.05 and not (c.table.is_network and c.attr in WHAT_HAPPENED)
    return is_early and is_bulk and c.attr in c.before.grouping.keys


@rule(AGAINST, "surveys on and on, and never looks closer", Group, vetoes=True)
def never_narrows(c: Context) -> bool:
    return c.looks > SURVEY_LOOKS and not any(isinstance(n.operation, NARROWING) for n in c.session.nodes)


@rule(AGAINST, "goes more than five operations deep", Filter, Where, Group)
def too_deep(c: Context) -> bool:
    return len(c.path) >= 5


@rule(FOR, "backs out of a finished look", Back)
def backs_out(c: Context) -> bool:
    return isinstance(c.source.operation, Group) or bool(c.source.children)


@rule(FOR, "returns to the whole, to see another side of it", Back)
def returns_to_whole(c: Context) -> bool:
    return len(c.path) == 1 and (isinstance(c.source.operation, Group) or bool(c.source.children))


@rule(FOR, "climbs out of a deep branch", Back)
def climbs_out(c: Context) -> bool:
    return len(c.path) >= 3


@rule(AGAINST, "drops a filter without a look at what it kept", Back)
def abandons_filter(c: Context) -> bool:
    unseen = isinstance(c.source.operation, NARROWING) and not c.source.children
    return unseen and len(c.before) > 4 * TINY_ROWS

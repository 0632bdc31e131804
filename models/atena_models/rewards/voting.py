"""What a coherency rule is, and what it knows of the step that it votes on."""

from collections.abc import Callable
from dataclasses import dataclass

from atena_models.engine.operations import Filter, Group, Operation
from atena_models.engine.session import Move, Session
from atena_models.engine.vector import Spread, spread

FOR, AGAINST = True, False


class Step:
    """A move in its session. A part that its operation lacks, such as a filter's `agg`, is empty."""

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
    def splits(self) -> bool:
        return self.groups > self.groups_before

    @property
    def keys(self) -> int:
        """How many keys the new display is grouped by."""
        return len(self.after.grouping.keys)

    @property
    def is_on_a_key(self) -> bool:
        """Whether the operation's attribute is one that the display was grouped by."""
        return self.attr in self.before.grouping.keys

    @property
    def pinned(self) -> set[str]:
        """The attributes that a filter on the way here has fixed."""
        return {op.attr for op in self.path if isinstance(op, Filter) and op.cmp == "=="}

    @property
    def looks(self) -> int:
        """The groupings so far."""
        return self.session.count(Group)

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
    holds: Callable[[Step], bool]


RULES: list[Rule] = []
Test = Callable[[Step], bool]


def rule(
    verdict: bool, reason: str, *operations: type, network_only: bool = False, vetoes: bool = False
) -> Callable[[Test], Test]:
    def register(holds: Test) -> Test:
        RULES.append(Rule(holds.__name__, verdict, reason, operations, network_only, vetoes, holds))
        return holds

    return register

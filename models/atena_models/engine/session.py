"""A session is a tree of displays and the moves that were made through it."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Self

from atena_models.engine.display import Display
from atena_models.engine.operations import Back, Operation
from atena_models.engine.selection import Selection
from atena_models.engine.transitions import applied, resolved
from atena_parsers.table import Table


@dataclass(eq=False)
class Node:
    id: int  # in order of creation; the root is 0
    display: Display
    parent: "Node | None" = None
    operation: Operation | None = None
    children: list["Node"] = field(default_factory=list)

    @property
    def path(self) -> tuple[Operation, ...]:
        """The operations that lead here from the root."""
        operations, node = [], self
        while node.parent is not None and node.operation is not None:
            operations.append(node.operation)
            node = node.parent
        return tuple(reversed(operations))


class Flaw(Enum):
    EMPTY = "the display is empty"
    NO_CHANGE = "nothing changed"
    REPEATED = "the display was shown before"


@dataclass(frozen=True, eq=False)
class Move:
    """An operation from one node and the display that it gives, whether or not it is then made."""

    source: Node
    operation: Operation
    display: Display
    flaw: Flaw | None


class Session:
    def __init__(self, whole: Selection) -> None:
        self.root = self.current = Node(0, Display(whole))
        self.nodes = [self.root]
        self.moves: list[Move] = []
        self._shown: set[Hashable] = {self.root.display.fingerprint}

    @classmethod
    def after(cls, whole: Selection, operations: Iterable[Operation]) -> Self:
        session = cls(whole)
        for operation in operations:
            session.apply(operation)
        return session

    @property
    def table(self) -> Table:
        return self.root.display.table

    @property
    def display(self) -> Display:
        return self.current.display

    def count(self, *kinds: type) -> int:
        """How many displays were made by operations of these kinds."""
        return sum(isinstance(node.operation, kinds) for node in self.nodes)

    def views_of(self, selection: Selection) -> list[Display]:
        """The displays so far of one selection: itself, and its groupings."""
        return [node.display for node in self.nodes if node.display.selection is selection]

    def preview(self, operation: Operation) -> Move:
        """What an operation would show from the current display. The session is left as it is."""
        source = self.current
        if isinstance(operation, Back) and source.parent is not None:
            return Move(source, operation, source.parent.display, None)
        operation = resolved(self.table, operation)
        display = applied(source.display, operation)
        return Move(source, operation, display, self._flaw(source.display, display))

    def _flaw(self, before: Display, after: Display) -> Flaw | None:
        if after.is_empty:
            return Flaw.EMPTY
        if after.fingerprint == before.fingerprint:
            return Flaw.NO_CHANGE
        return Flaw.REPEATED if after.fingerprint in self._shown else None

    def make(self, move: Move) -> Node:
        self.moves.append(move)
        self.current = self._destination(move)
        return self.current

    def _destination(self, move: Move) -> Node:
        if isinstance(move.operation, Back) and move.source.parent is not None:
            return move.source.parent
        for child in move.source.children:
            if child.operation == move.operation:
                return child
        node = Node(len(self.nodes), move.display, move.source, move.operation)
        move.source.children.append(node)
        self.nodes.append(node)
        self._shown.add(move.display.fingerprint)
        return node

    def branched(self, move: Move) -> "Session":
        """A copy in which the move has been made. The displays are shared, not computed again."""
        copy = Session(self.root.display.selection)
        for earlier in (*self.moves, move):
            copy.make(replace(earlier, source=copy.nodes[earlier.source.id]))
        return copy

    def apply(self, operation: Operation) -> Node:
        return self.make(self.preview(operation))

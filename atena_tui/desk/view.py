"""Everything that the workbench draws for one moment, prepared off the event loop."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from atena_models.agents.agent import Agent
from atena_models.engine.operations import Open
from atena_models.engine.session import Node
from atena_models.engine.vector import DisplayVector
from atena_models.exploration.exploration import ANALYST, Exploration, Step
from atena_models.rewards.reward import Weights
from atena_parsers.text import printable
from atena_tui.activity import Activity
from atena_tui.clock import Clock
from atena_tui.desk.grid import Grid


@dataclass(frozen=True)
class Branch:
    """One display in the tree."""

    node: Node
    forks: tuple[bool, ...]  # for each level below the root, whether a later sibling follows
    is_analysts: bool
    has_note: bool


@dataclass(frozen=True, eq=False)
class View:
    node: Node
    grid: Grid
    branches: tuple[Branch, ...]
    step: Step | None  # the one that led here
    caption: str
    note: str
    vector: DisplayVector | None
    activity: Activity | None
    overall: Activity | None
    marks: Mapping[int, str]
    steps_taken: int
    whole_rows: int
    hidden_rows: int
    target_rows: int
    agent: Agent
    weights: Weights
    clock: Clock
    names: Mapping[str, str]  # of assets


def label(node: Node, clock: Clock) -> str:
    if isinstance(node.operation, Open):
        text = f"{node.operation}: {node.display.selection.description}"
    else:
        text = str(node.operation or "all rows").removeprefix("filter ")
    return printable(clock.reworded(text))


def lineage(node: Node) -> list[Node]:
    """The displays on the way to this one, without the root unless it stands alone."""
    nodes = [node]
    while (parent := nodes[-1].parent) is not None and parent.parent is not None:
        nodes.append(parent)
    return nodes[::-1]


def branches(exploration: Exploration) -> Iterator[Branch]:
    makers = {
        step.node.id: step.by for step in reversed(exploration.steps) if step.source is step.node.parent
    }
    waiting: list[tuple[Node, tuple[bool, ...]]] = [(exploration.session.root, ())]
    while waiting:
        node, forks = waiting.pop()
        yield Branch(node, forks, makers.get(node.id) == ANALYST, node.id in exploration.notes)
        waiting += [(child, (*forks, child is not node.children[-1])) for child in reversed(node.children)]

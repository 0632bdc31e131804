"""One analyst's exploration of one table, with or without an agent's help."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from atena_models.agents.agent import SESSION_STEPS, Actions, Agent, Finding, Proposal, Situation
from atena_models.engine.display import Display
from atena_models.engine.operations import Back, Filter, Operation
from atena_models.engine.selection import Selection
from atena_models.engine.session import Flaw, Move, Node, Session
from atena_models.engine.sets import SetList
from atena_models.engine.sheet import Sheet
from atena_models.engine.syntax import parse
from atena_models.engine.terms import canonical
from atena_models.exploration.captions import caption
from atena_models.exploration.targets import read_targets
from atena_models.rewards.familiarity import set_familiarities
from atena_models.rewards.reward import Reward, Scorer, Weights
from atena_parsers.column import Rows
from atena_parsers.table import Table

ANALYST = "analyst"
ALTERNATIVES = 5


@dataclass(frozen=True, eq=False)
class Step:
    number: int  # from 1
    operation: Operation
    source: Node
    node: Node  # where the step led
    caption: str
    reward: Reward
    flaw: Flaw | None
    by: str  # ANALYST, or the agent's name
    alternatives: tuple[Proposal, ...] = ()  # the agent's top choices, the one it took first


class Exploration:
    """Not thread-safe: a front end runs one call at a time."""

    def __init__(
        self,
        table: Table,
        agent: Agent,
        *,
        seed: int = 0,
        actions: Actions = Actions.ALL,
        exclusions: Sequence[Filter] = (),
        names: Mapping[str, str] | None = None,
        targets: Sequence[Rows] = (),
    ) -> None:
        self.table, self.agent, self.seed, self.actions = table, agent, seed, actions
        self.exclusions = tuple(canonical(table, exclusion) for exclusion in exclusions)
        self.names = names or {}  # address -> asset name
        self.session = Session(Selection.of(table, self.exclusions))
        self.scorer = Scorer(agent.reward, self.session, targets)
        self.target_summary = ""  # how many rows a file of targets matched
        self.steps: list[Step] = []
        self.marks: dict[int, str] = {}  # row of the table -> note, which may be empty
        self.notes: dict[int, str] = {}  # node id -> note

    @property
    def hidden_rows(self) -> int:
        """Rows that the exclusions keep out of every display."""
        return len(self.table) - len(self.session.root.display)

    def restarted(self, *exclusions: Filter) -> "Exploration":
        """A fresh exploration with the same settings and marks, and perhaps more known-good values."""
        fresh = Exploration(
            self.table,
            self.agent,
            seed=self.seed,
            actions=self.actions,
            exclusions=self.exclusions + exclusions,
            names=self.names,
            targets=[familiarity.targets for familiarity in self.scorer.familiarities],
        )
        fresh.scorer.model, fresh.marks = self.scorer.model, dict(self.marks)
        return fresh

    def apply(self, operation: Operation | str, by: str = ANALYST) -> Step:
        """Take a step from the current display. A wrong operation raises and changes nothing."""
        move = self.session.preview(parse(operation) if isinstance(operation, str) else operation)
        return self._take(move, by)

    def jump(self, node: Node) -> None:
        """Make any display the current one. This is no step and earns nothing."""
        self.session.current = node

    def advance(self, steps_left: int = SESSION_STEPS) -> Step | None:
        """Let the agent take one step, unless nothing new is left to show."""
        options = list(islice(self._options(steps_left), ALTERNATIVES))
        if not options:
            return None
        return self._take(options[0][1], self.agent.name, tuple(proposal for proposal, _ in options))

    def play(self, steps: int = SESSION_STEPS) -> Iterator[Step]:
        for steps_left in range(steps, 0, -1):
            if (step := self.advance(steps_left)) is None:
                return
            yield step

    def suggestions(
        self, count: int = ALTERNATIVES, wanted: Callable[[Operation], bool] = lambda _: True
    ) -> list[Proposal]:
        """The agent's best next steps among those that are `wanted`, without taking one."""
        return [proposal for proposal, _ in islice(self._options(SESSION_STEPS, wanted), count)]

    def findings(self) -> list[Finding]:
        return self.agent.findings(self.session)

    def aim_at_file(self, path: Path) -> str:
        """Steer toward the indicators or alerts in a file. Returns a line on how many rows matched."""
        targets = read_targets(path, self.session.root.display.selection)
        self.scorer.aim_at([targets.rows])
        self.target_summary = targets.summary
        return targets.summary

    def sheet_of(self, display: Display) -> Sheet:
        """The display's sheet. Where there are targets, a list of sets also has each set's familiarity."""
        if not isinstance(display, SetList) or not self.scorer.familiarities:
            return display.sheet
        each = [set_familiarities(display, aim.targets) for aim in self.scorer.familiarities]
        return display.sheet_with(familiarity=np.sum(each, axis=0))

    def switch_agent(self, agent: Agent) -> None:
        self.agent, self.scorer.model = agent, agent.reward

    def reweigh(self, weights: Weights) -> None:
        self.scorer.model = replace(self.scorer.model, weights=weights)

    def _options(
        self, steps_left: int, wanted: Callable[[Operation], bool] = lambda _: True
    ) -> Iterator[tuple[Proposal, Move]]:
        # Seeded by position, so that asking for suggestions does not change what the agent does next.
        rng = np.random.default_rng([self.seed, len(self.steps), self.session.current.id])
        tried: set[Operation] = set()
        situation = Situation(self.scorer, self.actions, steps_left, knows_targets=True)
        for proposal in self.agent.propose(situation, rng):
            if proposal.operation not in tried and wanted(proposal.operation):
                tried.add(proposal.operation)
                if (move := self.session.preview(proposal.operation)).flaw is None:
                    yield proposal, move
        if Back() not in tried and wanted(Back()) and self.session.current.parent is not None:
            yield Proposal(Back()), self.session.preview(Back())

    def _take(self, move: Move, by: str, alternatives: tuple[Proposal, ...] = ()) -> Step:
        words = caption(move.display, move.operation, self.names)
        reward = self.scorer.make(move)
        number, node = len(self.steps) + 1, self.session.current
        self.steps.append(
            Step(number, move.operation, move.source, node, words, reward, move.flaw, by, alternatives)
        )
        return self.steps[-1]

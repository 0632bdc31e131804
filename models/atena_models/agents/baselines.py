"""Two agents that learn nothing, to measure the others against."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from atena_models.agents.action_space import BACK, GROUP, KINDS, ActionSpace, action_space, terms
from atena_models.agents.agent import Agent, Proposal, Situation
from atena_models.engine.operations import Back, Filter, Group, Operation
from atena_models.engine.selection import Selection

RANDOM_TRIES = 300
COMMONEST_TERMS = 8
SPACED_TERMS = 8
T = TypeVar("T")


class RandomAgent(Agent):
    """Draws the kind of operation and then each parameter uniformly."""

    def propose(self, situation: Situation, rng: np.random.Generator) -> Iterator[Proposal]:
        space, session = action_space(situation), situation.session
        for _ in range(RANDOM_TRIES):
            kind = rng.integers(len(KINDS) - (session.current.parent is None))
            if kind == BACK:
                yield Proposal(Back())
            elif kind == GROUP:
                yield Proposal(_random_group(space, rng))
            elif operation := _random_filter(space, session.display.selection, rng):
                yield Proposal(operation)


def _pick(options: Sequence[T], rng: np.random.Generator) -> T:
    return options[int(rng.integers(len(options)))]


def _random_group(space: ActionSpace, rng: np.random.Generator) -> Group:
    attr, agg = _pick(space.attributes, rng), _pick(["count", *space.aggregated], rng)
    return Group(attr) if agg == "count" else Group(attr, agg, _pick(space.aggregated[agg], rng))


def _random_filter(space: ActionSpace, selection: Selection, rng: np.random.Generator) -> Filter | None:
    attr = _pick(space.attributes, rng)
    cmp = _pick(space.comparisons[attr], rng)
    found = terms(selection, attr, cmp)
    return Filter(attr, cmp, found.text(found.nearest(rng.random()))) if found else None


class GreedyAgent(Agent):
    """Tries every grouping and a wide range of filters, and takes the one that earns most now."""

    def propose(self, situation: Situation, rng: np.random.Generator) -> Iterator[Proposal]:
        session = situation.session
        earnings = {}
        for operation in _every_operation(situation):
            move = session.preview(operation)
            if move.flaw is None:
                earnings[operation] = situation.scorer.score(move).total
        return map(Proposal, sorted(earnings, key=lambda operation: -earnings[operation]))


def _every_operation(situation: Situation) -> Iterator[Operation]:
    space, session = action_space(situation), situation.session
    if session.current.parent is not None:
        yield Back()
    for attr in space.attributes:
        yield Group(attr)
        yield from (Group(attr, agg, of) for agg, attrs in space.aggregated.items() for of in attrs)
        for cmp in space.comparisons[attr]:
            if found := terms(session.display.selection, attr, cmp):
                spaced = (found.nearest(frequency) for frequency in np.linspace(0, 1, SPACED_TERMS))
                indexes = {*range(min(COMMONEST_TERMS, len(found))), *spaced}
                yield from (Filter(attr, cmp, found.text(index)) for index in sorted(indexes))

"""The parameters of ATENA's operations that make sense for a table."""

from dataclasses import dataclass

from atena_models.agents.agent import Actions, Situation
from atena_models.engine.operations import AGGREGATES, ORDERINGS, Back, Filter, Group
from atena_models.engine.selection import Selection
from atena_models.engine.tokens import Tokens, tokens
from atena_models.engine.vector import core_attributes
from atena_parsers.column import Kind

KINDS = (Filter, Group, Back)
FILTER, GROUP, BACK = range(len(KINDS))
_PAPER_COMPARISONS = ("==", "!=", "contains")
_EXTRA_COMPARISONS = {Kind.NUMBER: ORDERINGS, Kind.TIME: ORDERINGS, Kind.PROSE: ("contains", "!contains")}


@dataclass(frozen=True, eq=False)
class ActionSpace:
    attributes: tuple[str, ...]
    comparisons: dict[str, tuple[str, ...]]  # by attribute
    aggregated: dict[str, tuple[str, ...]]  # by aggregate, the attributes that it can take


def action_space(situation: Situation) -> ActionSpace:
    return situation.session.root.display.selection.remembered(_action_space, situation.actions)


def _action_space(whole: Selection, actions: Actions) -> ActionSpace:
    attributes = core_attributes(whole.table)
    kinds = {attr: whole.table.kind(attr) for attr in attributes}
    comparisons = {attr: ("==", "!=", *_EXTRA_COMPARISONS.get(kind, ())) for attr, kind in kinds.items()}
    if actions is Actions.PAPER:
        allowed = {
            attr: tuple(c for c in cmps if c in _PAPER_COMPARISONS) for attr, cmps in comparisons.items()
        }
        return ActionSpace(attributes, allowed, {})
    numbers = tuple(attr for attr in attributes if kinds[attr] is Kind.NUMBER)
    aggregated = {agg: numbers if agg in ("sum", "avg") else attributes for agg in AGGREGATES[1:]}
    return ActionSpace(attributes, comparisons, {agg: attrs for agg, attrs in aggregated.items() if attrs})


def terms(selection: Selection, attr: str, cmp: str) -> Tokens:
    return tokens(selection, attr, words="contains" in cmp)

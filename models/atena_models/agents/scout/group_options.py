"""The groupings on offer, and the measures that can go with them."""

import math

from atena_models.agents.agent import Actions
from atena_models.agents.scout.options import ROLE_FEATURES, Features, Slots, role
from atena_models.engine.grouping import Grouping, Groups
from atena_models.engine.operations import Group
from atena_models.engine.selection import Selection
from atena_models.engine.session import Session
from atena_models.engine.vector import core_attributes, log_share, spread
from atena_models.rewards.interestingness import compaction
from atena_models.rewards.rules import NEARLY_ALL, NORM_SHARE, READABLE_GROUPS
from atena_parsers.column import Kind

Measure = tuple[str, str | None]  # an aggregate, and the attribute that it is taken of
GROUPS = Slots(options=12, features=14 + ROLE_FEATURES + 4)
MEASURES = Slots(options=5, features=4)
# Those that do not depend on a packet's direction, so that a request and its reply stay together.
_NETWORK_KEYS = ("protocol", "event", "outcome", "client", "server", "service_port", "name", "domain")
_NETWORK_MEASURES = (("sum", "length"), *(("distinct", attr) for attr in ("server", "service_port", "name")))


def group_options(session: Session, actions: Actions) -> dict[str, Features]:
    display = session.display
    tried = {op.attr for child in session.current.children if isinstance(op := child.operation, Group)}
    if session.table.is_network and not session.moves:
        tried.add("outcome")  # how things went means little before what they are
    keys = splitting_keys(display.selection, display.grouping.keys, actions)
    fresh = [attr for attr in keys if attr not in tried][: GROUPS.options]
    return {attr: keys[attr] + _history(session, attr) for attr in fresh}


def splitting_keys(selection: Selection, grouped: tuple[str, ...], actions: Actions) -> dict[str, Features]:
    """The attributes that would split the groups further, most compacting first. None is unique."""
    return selection.remembered(_splitting_keys, grouped, actions)


def _splitting_keys(selection: Selection, grouped: tuple[str, ...], actions: Actions) -> dict[str, Features]:
    core = core_attributes(selection.table)
    if not selection.table.is_network or actions is Actions.PAPER:
        return _splitting(selection, grouped, core)
    if (keys := _splitting(selection, grouped, _NETWORK_KEYS)) or grouped:
        return keys
    return _splitting(selection, (), core)  # rows of one exchange differ only in their details


def _splitting(selection: Selection, grouped: tuple[str, ...], attrs: tuple[str, ...]) -> dict[str, Features]:
    table = selection.table
    before = len(Groups(table, selection.sample, Grouping(grouped))) if grouped else 1
    keys = {}
    for attr in attrs:
        if attr in grouped or table.kind(attr) in (Kind.TIME, Kind.PROSE):
            continue
        here = spread(selection, attr)
        if not here.varies or here.is_unique or spread(selection.whole, attr).is_unique:
            continue
        if table.is_network and attr in ("name", "domain") and 2 * here.nulls > here.total:
            continue  # few packets carry a name, and a filter would be left with one nameless group
        groups = Groups(table, selection.sample, Grouping((*grouped, attr)))
        if before < len(groups) < here.total:
            keys[attr] = _described(selection, attr, groups, before)
    return dict(sorted(keys.items(), key=lambda item: -item[1][0]))


def _described(selection: Selection, attr: str, split: Groups, groups_before: int) -> Features:
    here, groups = spread(selection, attr), len(split)
    largest = int(split.sizes.max()) / here.total
    return [
        compaction(here.total, groups),
        log_share(groups, 1000),
        log_share(groups, here.total),
        groups <= READABLE_GROUPS,
        3 * groups <= here.total,
        groups_before / groups,
        largest,
        NORM_SHARE < largest < NEARLY_ALL,
        here.entropy / math.log2(here.distinct + 2),
        min(here.entropy / 8, 1),
        here.nulls / here.total,
        here.nulls > 0.8 * here.total,
        selection.table.kind(attr) is Kind.NUMBER,
        log_share(spread(selection.whole, attr).distinct, 1000),
        *role(selection.table, attr),
    ]


def _history(session: Session, attr: str) -> Features:
    """Grouped by anywhere; on these rows; in just this way; or by a key that splits these rows alike."""
    display, shown = session.display, [node.display for node in session.nodes]
    seen_here = {key for view in session.views_of(display.selection) for key in view.grouping.keys}
    keys, entropy = {*display.grouping.keys, attr}, spread(display.selection, attr).entropy
    return [
        any(attr in other.grouping.keys for other in shown),
        attr in seen_here,
        any(set(other.grouping.keys) == keys and 0.9 <= len(other) / len(display) <= 1.1 for other in shown),
        any(math.isclose(spread(display.selection, key).entropy, entropy) for key in seen_here),
    ]


def measure_options(session: Session, actions: Actions) -> dict[Measure, Features]:
    return session.display.selection.remembered(_measures, actions)


def _measures(selection: Selection, actions: Actions) -> dict[Measure, Features]:
    table = selection.table
    measures: dict[Measure, Features] = {("count", None): [1, 0, 0, 0]}
    if actions is Actions.PAPER:
        return measures
    numbers = (attr for attr in core_attributes(table) if table.kind(attr) is Kind.NUMBER)
    averages = (("avg", attr) for attr in numbers if not spread(selection.whole, attr).is_unique)
    for agg, attr in _NETWORK_MEASURES if table.is_network else averages:
        if (here := spread(selection, attr)).distinct > 1 and len(measures) < MEASURES.options:
            variety = log_share(here.distinct, 1000)
            measures[agg, attr] = [0, agg == "distinct", variety, here.nulls / here.total]
    return measures

"""The filters and groupings that the policy chooses among, each described without its name or value."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from atena_models.agents.agent import Actions
from atena_models.agents.scout.suspects import Suspect
from atena_models.engine.conditions import passes
from atena_models.engine.grouping import Grouping, Groups
from atena_models.engine.operations import Filter, Group
from atena_models.engine.selection import Selection
from atena_models.engine.session import Session
from atena_models.engine.tokens import tokens
from atena_models.engine.vector import core_attributes, spread
from atena_models.rewards.interestingness import compaction
from atena_models.rewards.network_rules import HOSTS, MACS, SERVICES
from atena_models.rewards.rules import READABLE_GROUPS
from atena_parsers import events
from atena_parsers.column import Kind

MOST_FILTERS, MOST_GROUPS, MOST_MEASURES = 10, 12, 5
FILTER_FEATURES, GROUP_FEATURES, MEASURE_FEATURES = 23, 21, 4
HOLDS_SUSPECT = 0.4  # the recall below which a display is no way to a suspect
_NETWORK_KEYS = (
    *("protocol", "event", "outcome", "transport"),
    *("client", "server", "service_port", "name", "domain", "src_mac"),
)
_NETWORK_MEASURES = (
    ("sum", "length"),
    ("distinct", "server"),
    ("distinct", "service_port"),
    ("distinct", "name"),
)
_IN_EVERY_CONNECTION = (events.ACK, events.FIN, events.DATA)
_ROLES = (HOSTS, SERVICES, MACS, {"outcome"}, {"event"}, {"protocol", "transport"})
_PAPER_STAND_INS = {
    "host": "src_ip",
    "client": "src_ip",
    "server": "dst_ip",
    "mac": "src_mac",
    "service_port": "dst_port",
    "transport": "protocol",
}


@dataclass(frozen=True)
class Options:
    filters: list[Filter]
    groups: list[str]
    measures: list[tuple[str, str | None]]  # (aggregate, attribute); the first is the plain count
    filter_features: list[list[float]]
    group_features: NDArray[np.float32]
    measure_features: list[list[float]]


def options_in(session: Session, actions: Actions, suspects: Sequence[Suspect]) -> Options:
    display = session.display
    tried = {child.operation for child in session.current.children}
    filters: dict[Filter, list[float]] = {}
    for operation, about_lead in (
        *_toward_suspects(session, actions, suspects),
        *_by_frequency(session, actions),
    ):
        if operation not in tried and operation not in filters and len(filters) < MOST_FILTERS:
            filters[operation] = [*about_lead, *_about_filter(session, operation)]
    keys, about_keys = display.selection.remembered(_groupings, display.grouping.keys, actions)
    fresh = [index for index, attr in enumerate(keys) if not _was_grouped_here(session, attr)][:MOST_GROUPS]
    used = [operation.attr for node in session.nodes if isinstance(operation := node.operation, Group)]
    same_rows = (node.display for node in session.nodes if node.display.selection is display.selection)
    seen_here = {key for shown in same_rows for key in shown.grouping.keys}
    history = np.array(
        [
            [keys[index] in used, keys[index] in seen_here, _would_repeat(session, keys[index])]
            for index in fresh
        ],
        np.float32,
    )
    group_features = np.concatenate([about_keys[fresh], history.reshape(-1, 3)], axis=1)
    measures = display.selection.remembered(_measures, actions)
    groups = [keys[index] for index in fresh]
    return Options(
        list(filters), groups, list(measures), list(filters.values()), group_features, list(measures.values())
    )


def log_share(count: float, whole: float) -> float:
    return min(math.log1p(count) / math.log1p(max(whole, 1)), 1.0)


def unseen(session: Session, suspect: Suspect) -> float:
    """How much of a suspect's familiarity no display has earned yet."""
    return 1 - max(math.prod(suspect.match(node.display.selection)) for node in session.nodes)


def _toward_suspects(
    session: Session, actions: Actions, suspects: Sequence[Suspect]
) -> Iterator[tuple[Filter, list[float]]]:
    selection = session.display.selection
    for suspect in suspects:
        precision, recall = suspect.match(selection)
        filters = suspect.filters if actions is Actions.ALL else _on_the_twelve(suspect.filters)
        left = [f for f in filters if 0 < selection.remembered(_kept, f) < 1]
        if recall >= HOLDS_SUSPECT and left:
            promise = suspect.familiarity * unseen(session, suspect)
            yield left[0], [1, suspect.familiarity, suspect.hostility, promise, len(left) == 1, precision]


def _on_the_twelve(filters: tuple[Filter, ...]) -> tuple[Filter, ...]:
    """The nearest that the paper's attributes come: one direction of the same traffic."""
    stand_ins = {}
    for original in filters:
        if original.attr == "domain":
            stand_ins["info"] = Filter("info", "contains", original.term)
        elif attr := _PAPER_STAND_INS.get(original.attr):
            attr = "dst_ip" if attr in stand_ins else attr
            stand_ins[attr] = Filter(attr, "==", original.term)
    return tuple(stand_ins.values())


def _kept(selection: Selection, operation: Filter) -> float:
    # A sample could miss a rare suspect, so whole values are counted on every row.
    rows = selection.rows if operation.cmp == "==" else selection.sample
    return float(passes(selection.table, operation, rows).sum()) / max(len(rows), 1)


def _by_frequency(session: Session, actions: Actions) -> Iterator[tuple[Filter, list[float]]]:
    """The largest groups on display; with no grouping, the commonest values of the plainest attributes."""
    selection, grouped = session.display.selection, session.display.grouping.keys[::-1]
    keys, _ = selection.remembered(_groupings, (), actions)
    attrs = [attr for attr in grouped if attr in keys][:2] or sorted(
        keys, key=lambda a: spread(selection, a).distinct
    )[:2]
    for rank, cmp in ((0, "=="), (1, "=="), (0, "!="), (2, "==")):
        for attr in attrs:
            found = tokens(selection, attr)
            if rank < len(found) and found.text(rank) not in _IN_EVERY_CONNECTION:
                yield Filter(attr, cmp, found.text(rank)), [0.0] * 6


def _about_filter(session: Session, operation: Filter) -> list[float]:
    display = session.display
    kept = display.selection.remembered(_kept, operation)
    return [
        kept,
        kept > 0.97,
        kept > 0.5,
        log_share(kept * len(display), 1000),
        operation.cmp == "==",
        operation.term == events.ACCEPTED,
        operation.attr.startswith(("src_", "dst_")),
        operation.attr in display.grouping.keys,
        any(isinstance(op, Filter) and op.attr == operation.attr for op in session.current.path),
        any(node.operation == operation for node in session.nodes),
        log_share(kept * len(display), len(session.root.display)),
        *_role(display.selection, operation.attr),
    ]


def _role(selection: Selection, attr: str) -> list[float]:
    return [selection.table.is_network and attr in role for role in _ROLES]


def _groupings(
    selection: Selection, grouped: tuple[str, ...], actions: Actions
) -> tuple[list[str], NDArray[np.float32]]:
    """The attributes that would split the groups further, less those with a value for every row."""
    table, whole = selection.table, selection.whole
    attrs = _NETWORK_KEYS if table.is_network and actions is Actions.ALL else core_attributes(table)
    before = len(Groups(table, selection.sample, Grouping(grouped))) if grouped else 1
    keys, features = [], []
    for attr in attrs:
        if attr in grouped or table.kind(attr) in (Kind.TIME, Kind.PROSE) or spread(whole, attr).is_unique:
            continue
        here = spread(selection, attr)
        groups = here.distinct + (here.nulls > 0)
        if grouped and here.varies:
            groups = len(Groups(table, selection.sample, Grouping((*grouped, attr))))
        if before < groups < here.total and not here.is_unique:
            keys.append(attr)
            shape = [compaction(here.total, groups), log_share(groups, 1000), log_share(groups, here.total)]
            balance = [
                here.entropy / math.log2(here.distinct + 2),
                min(here.entropy / 8, 1),
                here.nulls / here.total,
            ]
            limits = [groups <= READABLE_GROUPS, 3 * groups <= here.total, here.nulls > 0.8 * here.total]
            setting = [
                table.kind(attr) is Kind.NUMBER,
                log_share(spread(whole, attr).distinct, 1000),
                before / groups,
            ]
            features.append([*shape, *balance, *limits, *setting, *_role(selection, attr)])
    return keys, np.array(features, np.float32).reshape(len(keys), GROUP_FEATURES - 3)


def _was_grouped_here(session: Session, attr: str) -> bool:
    return any(
        isinstance(op := child.operation, Group) and op.attr == attr for child in session.current.children
    )


def _would_repeat(session: Session, attr: str) -> bool:
    keys, size = {*session.display.grouping.keys, attr}, len(session.display)
    return any(
        set(n.display.grouping.keys) == keys and 0.9 <= len(n.display) / size <= 1.1 for n in session.nodes
    )


def _measures(selection: Selection, actions: Actions) -> dict[tuple[str, str | None], list[float]]:
    table = selection.table
    numbers = [a for a in core_attributes(table) if table.kind(a) is Kind.NUMBER]
    averages = [("avg", attr) for attr in numbers if not spread(selection.whole, attr).is_unique]
    offered = () if actions is Actions.PAPER else _NETWORK_MEASURES if table.is_network else averages
    measures: dict[tuple[str, str | None], list[float]] = {("count", None): [1, 0, 0, 0]}
    for agg, attr in offered:
        if (here := spread(selection, attr)).distinct > 1 and len(measures) < MOST_MEASURES:
            measures[agg, attr] = [
                0,
                agg == "distinct",
                log_share(here.distinct, 1000),
                here.nulls / here.total,
            ]
    return measures

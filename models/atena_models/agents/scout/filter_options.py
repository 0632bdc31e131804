"""The filters on offer: the next one toward each suspect, and then the commonest values."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from atena_models.agents.agent import Actions
from atena_models.agents.scout.group_options import splitting_keys
from atena_models.agents.scout.options import ROLE_FEATURES, Features, Slots, role
from atena_models.agents.scout.suspects import Suspect
from atena_models.engine.conditions import passes
from atena_models.engine.operations import Filter
from atena_models.engine.selection import Selection
from atena_models.engine.session import Session
from atena_models.engine.terms import matching
from atena_models.engine.tokens import tokens
from atena_models.engine.vector import log_share, spread
from atena_models.rewards.network_rules import DIRECTED
from atena_models.rewards.rules import NEARLY_ALL, SHAVING_SHARE
from atena_parsers import events

_SUSPECT_FEATURES = 6
FILTERS = Slots(options=10, features=_SUSPECT_FEATURES + 11 + ROLE_FEATURES)
HOLDS_SUSPECT = 0.4  # the recall below which a display is no way to a suspect
WORTH_A_LOOK = 0.15  # predicted familiarity: the best lead in everyday traffic is still no suspect
_IN_EVERY_CONNECTION = (events.ACK, events.FIN, events.DATA)
_PAPER_STAND_INS = {
    "host": "src_ip",
    "client": "src_ip",
    "server": "dst_ip",
    "mac": "src_mac",
    "service_port": "dst_port",
    "transport": "protocol",
}


def filter_options(session: Session, actions: Actions, suspects: Sequence[Suspect]) -> dict[Filter, Features]:
    tried = {child.operation for child in session.current.children}
    frequent = ((operation, [0.0] * _SUSPECT_FEATURES) for operation in _by_frequency(session, actions))
    options: dict[Filter, Features] = {}
    for operation, about_suspect in chain(_toward_suspects(session, actions, suspects), frequent):
        if operation not in tried and operation not in options and len(options) < FILTERS.options:
            options[operation] = about_suspect + _described(session, operation)
    return options


def _toward_suspects(
    session: Session, actions: Actions, suspects: Sequence[Suspect]
) -> Iterator[tuple[Filter, Features]]:
    selection = session.display.selection
    for suspect in suspects:
        precision, recall = suspect.match(selection)
        if recall < HOLDS_SUSPECT or suspect.familiarity < WORTH_A_LOOK:
            continue
        filters = suspect.filters if actions is Actions.ALL else _on_the_twelve(suspect.filters)
        if left := [each for each in filters if 0 < selection.remembered(_kept, each) < NEARLY_ALL]:
            # Of two hosts, the quieter one says more.
            alike = (each for each in left if each.attr == left[0].attr)
            first = min(alike, key=lambda each: selection.remembered(_kept, each))
            promise = suspect.promise(session)
            yield first, [1, suspect.familiarity, suspect.hostility, promise, len(left) == 1, precision]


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


def _by_frequency(session: Session, actions: Actions) -> Iterator[Filter]:
    """The largest groups on display; with no grouping, the commonest values of the plainest attributes."""
    selection, keys = session.display.selection, splitting_keys(session.display.selection, (), actions)
    on_display = [attr for attr in reversed(session.display.grouping.keys) if attr in keys]
    attrs = on_display or sorted(keys, key=lambda attr: spread(selection, attr).distinct)
    for rank, cmp in ((0, "=="), (1, "=="), (0, "!="), (2, "==")):
        for attr in attrs[:2]:
            found = tokens(selection, attr)
            if rank < len(found) and found.text(rank) not in _IN_EVERY_CONNECTION:
                yield Filter(attr, cmp, found.text(rank))


def _kept(selection: Selection, operation: Filter) -> float:
    # A sample could miss a rare suspect, so whole values are counted on every row.
    table, rows = selection.table, selection.rows if operation.cmp == "==" else selection.sample
    if operation.cmp == "==" and operation.attr not in table.either_end:
        is_match = matching(table.column(operation.attr).dictionary, operation)
        return float(selection.counts(operation.attr)[is_match].sum()) / max(len(rows), 1)
    return float(np.count_nonzero(passes(table, operation, rows))) / max(len(rows), 1)


def _described(session: Session, operation: Filter) -> Features:
    display = session.display
    kept = display.selection.remembered(_kept, operation)
    return [
        kept,
        kept > NEARLY_ALL,
        kept > SHAVING_SHARE,
        log_share(kept * len(display), 1000),
        log_share(kept * len(display), len(session.root.display)),
        operation.cmp == "==",
        operation.term == events.ACCEPTED,
        operation.attr in DIRECTED,
        operation.attr in display.grouping.keys,
        any(isinstance(op, Filter) and op.attr == operation.attr for op in session.current.path),
        any(node.operation == operation for node in session.nodes),
        *role(session.table, operation.attr),
    ]

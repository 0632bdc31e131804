"""A field matches wherever Wireshark shows it: in any header of a packet, and in what a packet completes."""

from dataclasses import replace

import numpy as np

from atena_models.engine.conditions import Condition, Not, passes
from atena_models.engine.display_filter.comparisons import all_of, any_of
from atena_models.engine.display_filter.fields import LAYER_FIELDS
from atena_models.engine.display_filter.fragments import datagrams_of
from atena_models.engine.display_filter.frames import Frames
from atena_models.engine.display_filter.framing import FRAMINGS
from atena_models.engine.display_filter.grammar import Test
from atena_models.engine.display_filter.handshakes import in_quic, in_tcp
from atena_models.engine.display_filter.messages import messages_of
from atena_models.engine.display_filter.wire import DEEPEST, Elsewhere, capture_of, wire_of
from atena_parsers.captures.protocols import CODES
from atena_parsers.column import Mask
from atena_parsers.table import Table

_IN_EVERY_FRAGMENT = ("eth", "arp", "ip", "ipv6")
# These must hold for every header, so one header where the opposite holds rules a packet out.
_OPPOSITES = {"!=": "==", "===": "!=="}


def in_any_layer(table: Table, test: Test, *, reassembles: bool, depth: int = 0) -> Condition:
    """The test on a row's own attributes, corrected for the rows in which Wireshark sees more or less."""
    field = LAYER_FIELDS[name := test.field.text.lower()]
    own = field(table, test)
    hidden, nests = _elsewhere(table, name, reassembles)
    if depth == DEEPEST or not (len(hidden) or nests):
        return own
    rows = np.unique(np.concatenate([hidden, *(nest.owners for nest in nests)]))
    is_shown = ~np.isin(rows, hidden)

    def anywhere(of: Test, in_own: Mask) -> Mask:
        found = in_own & is_shown
        for nest in nests:
            inner = in_any_layer(nest.table, of, reassembles=False, depth=depth + 1)
            found[np.searchsorted(rows, nest.owners[passes(nest.table, inner)])] = True
        return found

    claimed = passes(table, own, rows)
    passing = anywhere(test, claimed)
    if test.relation in _OPPOSITES:
        opposite = replace(test, relation=_OPPOSITES[test.relation])
        passing &= ~anywhere(opposite, passes(table, field(table, opposite), rows))
    if len(dropped := rows[claimed & ~passing]):
        own = all_of(own, Not(Frames.of(table, dropped, f"fails {test.text} in Wireshark")))
    if len(added := rows[passing & ~claimed]):
        own = any_of(own, Frames.of(table, added, f"passes {test.text} in Wireshark"))
    # Where messages span segments, exceptions are the rule, and the rows read better as the test itself.
    if (len(dropped) or (reassembles and len(added))) and name.partition(".")[0] in FRAMINGS:
        return Frames.of(table, np.flatnonzero(passes(table, own)), test.text)
    return own


def _elsewhere(table: Table, name: str, reassembles: bool) -> Elsewhere:
    # A quoted segment is cut short, so Wireshark gives it no length.
    headers = tuple(nest for nest in wire_of(table).nested if not (nest.is_quoted and name == "tcp.len"))
    found, protocol = [Elsewhere(np.arange(0), headers)], name.partition(".")[0]
    if (capture := capture_of(table)) and reassembles and protocol not in _IN_EVERY_FRAGMENT:
        found.append(datagrams_of(table).elsewhere)
        if name.startswith("tls.handshake"):
            found.append(Elsewhere(np.flatnonzero(capture.application == CODES["TLS"]), in_tcp(table, True)))
        elif protocol in FRAMINGS:
            found.append(messages_of(table, FRAMINGS[protocol]))
    elif name == "tls.handshake.type":  # the rows have the hellos
        found.append(Elsewhere(np.arange(0), in_tcp(table, False)))
    if protocol in ("tls", "ssl"):
        found.append(Elsewhere(np.arange(0), in_quic(table)))
    return Elsewhere(
        np.concatenate([each.hidden for each in found]), tuple(n for each in found for n in each.nested)
    )

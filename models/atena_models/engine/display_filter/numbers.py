"""Fields that hold a small number, such as a flag, a type or a code. No attribute holds them."""

import operator
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atena_models.engine.conditions import Condition, passes
from atena_models.engine.display_filter import literals, scopes
from atena_models.engine.display_filter.comparisons import all_of, among, any_of
from atena_models.engine.display_filter.frames import Frames
from atena_models.engine.display_filter.grammar import Test
from atena_models.engine.display_filter.wire import capture_of
from atena_models.engine.operations import Filter
from atena_parsers import events
from atena_parsers.captures.applications import CLIENT_HELLO, SERVER_HELLO
from atena_parsers.captures.packets import FLAGS_PRESENT, Packets
from atena_parsers.column import Mask
from atena_parsers.events import ARP_EVENTS, ICMP_EVENTS, ICMPV6_EVENTS
from atena_parsers.table import Table

Possible = Callable[[str | None], Collection[int]]
Reading = Callable[[Packets], tuple[NDArray[Any], Mask]]  # a number a packet, and which packets have it

_RELATIONS = {
    **dict.fromkeys(("==", "==="), operator.eq),
    **dict.fromkeys(("!=", "!=="), operator.ne),
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
}
_BYTE = frozenset(range(256))

TCP_FLAGS = {"fin": 1, "syn": 2, "reset": 4, "push": 8, "ack": 16, "urg": 32}
HELLOS = {events.TLS_CLIENT_HELLO: CLIENT_HELLO, events.TLS_SERVER_HELLO: SERVER_HELLO}
_NOTIFICATIONS = ("HTTP NOTIFY", "HTTP SUBSCRIBE", "HTTP UNSUBSCRIBE")  # to Wireshark, not requests
_DNS_CODES: dict[str | None, list[int]] = {
    events.DNS_QUERY: [],
    events.DNS_RESPONSE: [0],
    events.NXDOMAIN: [3],
    events.DNS_ERROR: [1, 2, *range(4, 16)],
    **{f"{events.DNS_ERROR} {code}": [code] for code in range(16)},
}


def holds(test: Test, numbers: NDArray[Any]) -> Mask:
    if test.relation in ("contains", "matches"):
        raise test.field.error(f"{test.relation} needs text, and {test.field.text} holds numbers")
    numbers = numbers.astype(np.int64) & (literals.integer(test.bits) if test.bits else -1)
    values = [literals.integer(value) for value in test.values]
    if test.relation is None:
        return np.asarray(numbers != 0) if test.bits else np.ones(len(numbers), np.bool_)
    if test.relation != "in":
        return np.asarray(_RELATIONS[test.relation](numbers, values[0]))
    # A number is in a range if more ranges have begun before it than have ended.
    spans = [(literals.integer(low), literals.integer(high)) for low, high in test.ranges]
    lows, highs = np.sort(np.array([span for span in spans if span[0] <= span[1]], np.int64).reshape(-1, 2).T)
    return np.isin(numbers, values) | (
        np.searchsorted(lows, numbers, "right") > np.searchsorted(highs, numbers)
    )


@dataclass(frozen=True)
class Number:
    """Read from the packets where there are any. In a log, a row's event may give the number away."""

    scope: scopes.Scope
    possible: Possible  # what the number may be in a row with that event; nothing, if the row lacks it
    reading: Reading | None = None

    def __call__(self, table: Table, test: Test) -> Condition:
        rows = np.flatnonzero(passes(table, all_of(self.scope(table))))
        event = table.column_at("event", rows)
        texts = event.dictionary.values.to_pylist()
        if (capture := capture_of(table)) and self.reading:
            numbers, present = self.reading(capture.packets)
            passing = holds(test, numbers[rows]) & present[rows]
            always = np.bincount(event.codes[passing], minlength=len(texts)) == event.counts
            others = rows[passing & ~always[event.codes]]
        else:
            used = zip(texts, event.counts, strict=True)
            always, others = (
                np.array([count > 0 and self._always(text, test) for text, count in used]),
                rows[:0],
            )
        chosen = [texts[code] for code in np.flatnonzero(always & (event.counts > 0))]
        parts: list[Condition] = [among("event", filter(None, chosen), test.text)]
        parts += [Filter("event", "==", None)] * (None in chosen)
        by_event = all_of(any_of(*parts), self.scope(table))
        if not len(others):
            return by_event
        return any_of(*[by_event] * bool(chosen), Frames.of(table, others, test.text))

    def _always(self, event: str | None, test: Test) -> bool:
        answers = holds(test, np.fromiter(self.possible(event), np.int64))
        if answers.any() and not answers.all():
            rows = f"rows whose event is {event}" if event else "rows that have no event"
            raise test.field.error(f"this file does not tell {test.field.text} for {rows}; filter by event")
        return bool(answers.any())


@cache
def _tcp_flags(event: str | None) -> Collection[int]:
    """The inverse of the events' vocabulary. An application's message comes in neither a SYN nor a reset."""
    named = [f for f in _BYTE if event in (events.of_tcp_flags(f, False), events.of_tcp_flags(f, True))]
    return named or [
        f for f in _BYTE if not event or events.of_tcp_flags(f, True) in (events.DATA, events.FIN)
    ]


def _tcp_header(read: Callable[[Packets], NDArray[Any]]) -> Reading:
    return lambda packets: (read(packets), packets.flags & FLAGS_PRESENT != 0)


def _flag(bit: int) -> Number:
    return Number(
        scopes.TCP,
        lambda event: {int(bool(flags & bit)) for flags in _tcp_flags(event)},
        _tcp_header(lambda packets: packets.flags & bit != 0),
    )


def _unknown(_: str | None) -> Collection[int]:
    return range(1 << 16)


def _typed(scope: scopes.Scope, named: Mapping[int, str], shift: int) -> Number:
    def possible(event: str | None) -> Collection[int]:
        return [number for number, name in named.items() if name == event] or _BYTE - set(named)

    return Number(scope, possible, lambda packets: (packets.gist >> shift, packets.gist != 0xFFFF))


def _code(scope: scopes.Scope) -> Number:
    return Number(scope, _unknown, lambda packets: (packets.gist & 0xFF, packets.gist != 0xFFFF))


def _reply_code(protocol: str, event: str | None) -> Collection[int]:
    found = re.fullmatch(rf"{protocol} (\d{{3}})", event or "")
    return [int(found[1])] if found else []


def handshake_event(kind: int) -> str:
    """Only the hellos are events of the table. The others are for messages that a filter reads."""
    return next((event for event, own in HELLOS.items() if own == kind), f"TLS handshake {kind}")


def _handshake_type(table: Table, test: Test) -> Condition:
    if (
        table.is_network
        and not capture_of(table)
        and holds(test, np.setdiff1d(range(256), [*HELLOS.values()])).any()
    ):
        raise test.field.error("a log tells only the hellos, which are types 1 and 2")
    kinds = {handshake_event(kind): [kind] for kind in _BYTE}
    return Number(scopes.everywhere, lambda event: kinds.get(event or "", []))(table, test)


NUMBERS: dict[str, Callable[[Table, Test], Condition]] = {
    "tls.handshake.type": _handshake_type,
    **{f"tcp.flags.{name}": _flag(bit) for name, bit in TCP_FLAGS.items()},
    "tcp.flags": Number(scopes.TCP, _tcp_flags, _tcp_header(lambda packets: packets.flags & 0xFF)),
    "tcp.len": Number(scopes.TCP, _unknown, _tcp_header(lambda packets: packets.size)),
    "tcp.window_size_value": Number(scopes.TCP, _unknown, _tcp_header(lambda packets: packets.window)),
    "arp.opcode": _typed(scopes.ARP, ARP_EVENTS, 0),
    "icmp.type": _typed(scopes.ICMP, ICMP_EVENTS, 8),
    "icmp.code": _code(scopes.ICMP),
    "icmpv6.type": _typed(scopes.ICMPV6, ICMPV6_EVENTS, 8),
    "icmpv6.code": _code(scopes.ICMPV6),
    "dns.flags.response": Number(scopes.DNS_MESSAGE, lambda event: [int(event != events.DNS_QUERY)]),
    "dns.flags.rcode": Number(
        scopes.DNS_MESSAGE,
        lambda event: _DNS_CODES.get(event, []),
        lambda packets: (packets.gist & 0x0F, packets.gist & 0x8000 != 0),
    ),
    "http.request": Number(scopes.commands("HTTP"), lambda event: [1] * (event not in _NOTIFICATIONS)),
    "http.response": Number(scopes.everywhere, lambda event: [1] * len(_reply_code("HTTP", event))),
    **{
        f"{protocol.lower()}.response.code": Number(scopes.everywhere, partial(_reply_code, protocol))
        for protocol in ("HTTP", "FTP", "SMTP")
    },
}

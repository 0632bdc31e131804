"""What Wireshark's fields and protocol names mean in terms of the table's attributes."""

import operator
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, partial

from atena_models.engine.conditions import Condition
from atena_models.engine.display_filter import literals
from atena_models.engine.display_filter.comparisons import Spelling, all_of, among, any_of, as_typed, compared
from atena_models.engine.display_filter.grammar import Test, Token
from atena_models.engine.operations import Filter
from atena_models.engine.selection import Selection
from atena_parsers import events
from atena_parsers.column import NULL
from atena_parsers.table import Table

Scope = Callable[
    [Table], Condition | None
]  # the rows that have a field; None where the attribute says it all
Field = Callable[[Table, Test], Condition]

_RELATIONS = {
    **dict.fromkeys(("==", "==="), operator.eq),
    **dict.fromkeys(("!=", "!=="), operator.ne),
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
}


def labels(table: Table, attr: str, pattern: str) -> list[str]:
    values = table.column(attr).dictionary.values[1:].to_pylist()
    return [value for value in values if re.fullmatch(pattern, value, re.IGNORECASE)]


def _everywhere(_: Table) -> None:
    return None


def _transport(name: str) -> Scope:
    return lambda _: Filter("transport", "==", name)


def _not_arp(table: Table) -> Condition | None:
    return Filter("transport", "!=", events.ARP) if labels(table, "transport", events.ARP) else None


def _labelled(attr: str, pattern: str, label: str) -> Scope:
    return lambda table: among(attr, labels(table, attr, pattern), label)


def protocol_pattern(names: str) -> str:
    """A log may say TLSv1.2 or HTTP/JSON where a capture's table says TLS or HTTP."""
    return rf"(?:{names})(?:v[\d.]+)?(?:/.*)?"


def _ip(version: int) -> Scope:
    everything = "0.0.0.0/0" if version == 4 else "::/0"
    return lambda table: all_of(Filter("host", "in", everything), _not_arp(table) if version == 4 else None)


def _protocol(scope: Scope, table: Table, test: Test) -> Condition:
    if test.relation or test.bits:
        reason = "payloads are not searched; try info contains" if test.relation == "contains" else None
        raise test.field.error(reason or f"{test.field.text} is a protocol and has no value to compare")
    return all_of(scope(table))


@dataclass(frozen=True)
class Attribute:
    """A field that an attribute holds, in the rows of its scope."""

    attr: str
    spelling: Spelling = as_typed
    scope: Scope = _everywhere
    family: str | None = None  # an IP field is absent from rows of the other version

    def __call__(self, table: Table, test: Test) -> Condition:
        if self.spelling is not as_typed and test.relation in ("contains", "matches"):
            raise test.field.error(f"{test.relation} needs text; try {self.attr} {test.relation}")
        needs_family = self.family and test.relation in (None, "!=", "!==", "===")
        family = Filter(self.attr, "in", self.family) if needs_family else None
        if family and test.relation is None and not test.bits:
            return all_of(family, self.scope(table))
        return all_of(compared(table, self.attr, test, self.spelling), family, self.scope(table))


def holds(test: Test) -> Callable[[int], bool]:
    """The test as a question about one whole number."""
    if test.relation in ("contains", "matches"):
        raise test.field.error(f"{test.relation} needs text, and {test.field.text} holds numbers")
    bits = literals.integer(test.bits) if test.bits else -1
    values = [literals.integer(value) for value in test.values]
    ranges = [range(literals.integer(low), literals.integer(high) + 1) for low, high in test.ranges]
    if test.relation is None:
        return lambda number: not test.bits or bool(number & bits)
    if test.relation == "in":
        return lambda number: number & bits in values or any(number & bits in span for span in ranges)
    relation = _RELATIONS[test.relation]
    return lambda number: bool(relation(number & bits, values[0]))


@dataclass(frozen=True)
class FromEvent:
    """A number that a row's event gives away. `possible` lists what it may be; none, if the row lacks it."""

    possible: Callable[[str | None], Collection[int]]
    scope: Scope = _everywhere

    def __call__(self, table: Table, test: Test) -> Condition:
        passing, undecided = self.sorted_events(table, test)
        if undecided:
            example = f"rows whose event is {undecided[0]}" if undecided[0] else "rows that have no event"
            raise test.field.error(f"this file does not tell {test.text} for {example}; filter by event")
        return self.of_events(table, passing, test.text)

    def of_events(self, table: Table, chosen: list[str | None], label: str) -> Condition:
        named = among("event", [event for event in chosen if event], label)
        return all_of(any_of(named, *[Filter("event", "==", None)] * (None in chosen)), self.scope(table))

    def sorted_events(self, table: Table, test: Test) -> tuple[list[str | None], list[str | None]]:
        """The events in scope that pass the test for certain, and those that may or may not."""
        question = cache(holds(test))
        column = table.column_at("event", Selection.of(table, (all_of(self.scope(table)),)).rows)
        present = [column.dictionary.text(int(code)) for code in column.counts.nonzero()[0]]
        answers = {event: set(map(question, self.possible(event))) for event in present}
        return [e for e in present if answers[e] == {True}], [e for e in present if len(answers[e]) > 1]


@cache
def _tcp_flags(event: str | None) -> Collection[int]:
    """The inverse of the events' vocabulary. An application's event tells nothing certain about flags."""
    every = range(1 << 12)
    found = [f for f in every if event in (events.of_tcp_flags(f, False), events.of_tcp_flags(f, True))]
    return found or every


def _tcp_flag(bit: int, event: str | None) -> Collection[int]:
    return {int(bool(flags & bit)) for flags in _tcp_flags(event)}


def _numbered(
    known: Mapping[str, Collection[int]], otherwise: Collection[int]
) -> Callable[..., Collection[int]]:
    return lambda event: known.get(event, otherwise)


def _reply_code(protocol: str, event: str | None) -> Collection[int]:
    found = re.fullmatch(rf"{protocol} (\d{{3}})", event or "")
    return [int(found[1])] if found else []


def _command(protocol: str, table: Table, test: Test) -> Condition:
    """The word in an event such as `HTTP GET`."""
    scope = _labelled("event", rf"{protocol} \D.*", test.text)
    if test.relation is None:
        return all_of(scope(table))
    if test.relation not in ("==", "!=", "in") or test.ranges:
        raise test.field.error(f"{test.field.text} goes with ==, != and in only")
    named = tuple(replace(value, text=events.message(protocol, value.text)) for value in test.values)
    return Attribute("event", scope=scope if test.relation == "!=" else _everywhere)(
        table, replace(test, values=named)
    )


def _since_start(table: Table, test: Test) -> Condition:
    time = table.column("time")
    stamped = time.codes[time.codes != NULL]
    start = Decimal(int(time.dictionary.numbers[stamped[0]]) if len(stamped) else 0).scaleb(-9)

    def absolute(token: Token) -> str:
        if not re.fullmatch(r"-?\d{1,9}(\.\d{1,9})?", token.text):
            raise token.error(f"{token.text!r} is not a number of seconds")
        return format(start + Decimal(token.text), "f")

    return Attribute("time", absolute)(table, test)


_TCP, _UDP, _ARP = map(_transport, (events.TCP, events.UDP, events.ARP))
_ICMP, _ICMPV6 = map(_transport, (events.ICMP, events.ICMPV6))
_DNS = _labelled("protocol", protocol_pattern("DNS|MDNS|LLMNR"), "dns")
_HTTP_REQUEST = _labelled("event", r"HTTP \D.*", "http.request")
_HELLO = _labelled("event", f"{events.TLS_CLIENT_HELLO}|{events.QUIC_INITIAL}", "a client hello")
_BYTE = frozenset(range(256))
ICMP_TYPES = {
    events.ECHO_REPLY: 0,
    events.UNREACHABLE: 3,
    events.REDIRECT: 5,
    events.ECHO_REQUEST: 8,
    events.TIME_EXCEEDED: 11,
    events.TIMESTAMP_REQUEST: 13,
    events.TIMESTAMP_REPLY: 14,
}
ICMPV6_TYPES = {
    events.UNREACHABLE: 1,
    events.TIME_EXCEEDED: 3,
    events.ECHO_REQUEST: 128,
    events.ECHO_REPLY: 129,
    events.ROUTER_SOLICITATION: 133,
    events.ROUTER_ADVERTISEMENT: 134,
    events.NEIGHBOR_SOLICITATION: 135,
    events.NEIGHBOR_ADVERTISEMENT: 136,
    events.REDIRECT: 137,
}
ARP_OPCODES = {events.ARP_REQUEST: 1, events.ARP_REPLY: 2}
TCP_FLAGS = {"fin": 1, "syn": 2, "reset": 4, "push": 8, "ack": 16, "urg": 32}
_DNS_CODES = {
    events.DNS_QUERY: [],
    events.DNS_RESPONSE: [0],
    events.NXDOMAIN: [3],
    events.DNS_ERROR: [1, 2, *range(4, 16)],
}
_DNS_DIRECTIONS = {event: [int(bool(codes))] for event, codes in _DNS_CODES.items()}
_APPLICATIONS = {
    **{
        name: name
        for name in ("dns", "mdns", "llmnr", "nbns", "http", "quic", "ssh", "ftp", "smtp", "telnet")
    },
    **{
        name: name
        for name in ("smb", "smb2", "dcerpc", "ldap", "rdp", "radius", "ntp", "snmp", "ssdp", "stun")
    },
    **dict.fromkeys(("tls", "ssl"), "TLS|SSL"),
    **dict.fromkeys(("dhcp", "bootp"), "DHCP|BOOTP"),
    **dict.fromkeys(("kerberos", "krb5"), "KRB5|KERBEROS"),
    "igmp": "IGMP",
}


def _typed(numbers: Mapping[str, int], scope: Scope) -> FromEvent:
    known = {event: [number] for event, number in numbers.items()} | {events.FRAGMENT: []}
    return FromEvent(_numbered(known, _BYTE - set(numbers.values())), scope)


def application(name: str, pattern: str) -> Field:
    return partial(_protocol, _labelled("protocol", protocol_pattern(pattern), name))


def _fields() -> dict[str, Field]:
    scopes: dict[str, Scope] = {
        **{
            "tcp": _TCP,
            "udp": _UDP,
            "arp": _ARP,
            "icmp": _ICMP,
            "icmpv6": _ICMPV6,
            "ip": _ip(4),
            "ipv6": _ip(6),
        },
        "frame": lambda _: Filter("number", "!=", None),
        "eth": lambda _: Filter("dst_mac", "!=", None),
    }
    fields: dict[str, Field] = {name: partial(_protocol, scope) for name, scope in scopes.items()}
    fields |= {name: application(name, pattern) for name, pattern in _APPLICATIONS.items()}
    for end, address, port, mac in (
        ("src", "src_ip", "src_port", "src_mac"),
        ("dst", "dst_ip", "dst_port", "dst_mac"),
        ("", "host", "port", "mac"),
    ):
        fields[f"ip.{end or 'addr'}"] = Attribute(address, literals.ipv4, _not_arp, "0.0.0.0/0")
        fields[f"ipv6.{end or 'addr'}"] = Attribute(address, literals.ipv6, family="::/0")
        fields[f"eth.{end or 'addr'}"] = Attribute(mac, literals.mac)
        fields[f"tcp.{end}port"] = Attribute(port, literals.port, _TCP)
        fields[f"udp.{end}port"] = Attribute(port, literals.port, _UDP)
    for protocol, command, code in (
        ("http", "request.method", "response.code"),
        ("ftp", "request.command", "response.code"),
        ("smtp", "req.command", "response.code"),
    ):
        fields[f"{protocol}.{command}"] = partial(_command, protocol.upper())
        fields[f"{protocol}.{code}"] = FromEvent(partial(_reply_code, protocol.upper()))
    fields |= {
        f"tcp.flags.{name}": FromEvent(partial(_tcp_flag, bit), _TCP) for name, bit in TCP_FLAGS.items()
    }
    return fields | {
        "frame.number": Attribute("number", literals.whole_number),
        "frame.len": Attribute("length", literals.whole_number),
        "frame.time": Attribute("time", literals.moment),
        "frame.time_epoch": Attribute("time", literals.moment),
        "frame.time_relative": _since_start,
        "arp.src.proto_ipv4": Attribute("src_ip", literals.ipv4, _ARP),
        "arp.dst.proto_ipv4": Attribute("dst_ip", literals.ipv4, _ARP),
        "arp.opcode": _typed(ARP_OPCODES, _ARP),
        "icmp.type": _typed(ICMP_TYPES, _ICMP),
        "icmpv6.type": _typed(ICMPV6_TYPES, _ICMPV6),
        "tcp.flags": FromEvent(_tcp_flags, _TCP),
        "dns.qry.name": Attribute("name", scope=_DNS),
        "dns.flags.response": FromEvent(_numbered(_DNS_DIRECTIONS, []), _DNS),
        "dns.flags.rcode": FromEvent(_numbered(_DNS_CODES, []), _DNS),
        "http.host": Attribute("name", scope=_HTTP_REQUEST),
        "http.request": FromEvent(lambda _: [1], _HTTP_REQUEST),
        "http.response": FromEvent(lambda event: [1] * len(_reply_code("HTTP", event))),
        "tls.handshake.extensions_server_name": Attribute("name", scope=_HELLO),
        "_ws.col.protocol": Attribute("protocol"),
        "_ws.col.info": Attribute("info"),
    }


FIELDS = _fields()

"""What Wireshark's fields and protocol names mean in terms of the table's attributes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial

import numpy as np

from atena_models.engine.conditions import Condition, Not, passes
from atena_models.engine.display_filter import literals, scopes
from atena_models.engine.display_filter.comparisons import Spelling, all_of, as_typed, compared
from atena_models.engine.display_filter.fragments import datagrams_of
from atena_models.engine.display_filter.frames import Frames
from atena_models.engine.display_filter.grammar import FilterSyntaxError, Test, Token
from atena_models.engine.display_filter.numbers import NUMBERS, holds
from atena_models.engine.display_filter.wire import ETHERNET, capture_of, wire_of
from atena_models.engine.operations import Filter
from atena_parsers import events
from atena_parsers.arrays import in_order_of_appearance
from atena_parsers.captures.capture import Capture
from atena_parsers.captures.protocols import CODES
from atena_parsers.column import NULL, Kind
from atena_parsers.table import Table

Field = Callable[[Table, Test], Condition]

_ANY_IPV4, _ANY_IPV6 = "0.0.0.0/0", "::/0"
_SAME_NAME = (
    "dns mdns llmnr nbns http http2 quic dtls ssh ftp ftp-data tftp smtp pop imap telnet smb2 dcerpc "
    "ldap cldap rdp vnc radius ntp snmp ssdp stun sip syslog dhcpv6 igmp mysql pgsql irc bgp mqtt stp lldp"
)
_APPLICATIONS = {
    **{name: name for name in _SAME_NAME.split()},
    **dict.fromkeys(("tls", "ssl"), "TLS|SSL"),
    **dict.fromkeys(("dhcp", "bootp"), "DHCP|BOOTP"),
    "smb": "SMB|NBDS|BROWSER",
    "kerberos": "KRB5|KERBEROS",
}


@dataclass(frozen=True)
class Attribute:
    """A field that an attribute holds, in the rows of its scope."""

    attr: str
    spelling: Spelling = as_typed
    scope: scopes.Scope = scopes.everywhere
    family: str | None = None  # an IP field is absent from rows of the other version

    def __call__(self, table: Table, test: Test) -> Condition:
        if self.spelling is not as_typed and test.relation in ("contains", "matches"):
            raise test.field.error(f"{test.relation} needs text; try {self.attr} {test.relation}")
        needs_family = self.family and test.relation in (None, "!=", "!==", "===")
        family = Filter(self.attr, "in", self.family) if needs_family else None
        if family and test.relation is None and not test.bits:
            return all_of(family, self.scope(table))
        return all_of(compared(table, self.attr, test, self.spelling), family, self.scope(table))


def no_bytes(test: Test) -> FilterSyntaxError:
    return test.field.error('a log has no packet bytes to search; try info contains "text"')


def _protocol(scope: scopes.Scope, table: Table, test: Test) -> Condition:
    if test.relation in ("contains", "matches"):
        if not capture_of(table):
            raise no_bytes(test)
        raise test.field.error(f"the bytes of {test.field.text} are not searched; try frame {test.relation}")
    if test.relation or test.bits:
        raise test.field.error(f"{test.field.text} is a protocol and has no value to compare")
    return all_of(scope(table))


def _ethernet(field: Field, table: Table, test: Test) -> Condition:
    if capture := capture_of(table):
        packets = capture.packets
        if (packets.src_mac[packets.link_type != ETHERNET] != 0).any():
            raise test.field.error(
                "some MAC addresses here are not from Ethernet; use mac, src_mac or dst_mac"
            )
    return field(table, test)


def _command(protocol: str, table: Table, test: Test) -> Condition:
    """The word in an event such as `HTTP GET`."""
    if test.relation not in (None, "==", "!=", "in") or test.ranges:
        raise test.field.error(f"{test.field.text} goes with ==, != and in only")
    named = tuple(replace(value, text=events.message(protocol, value.text)) for value in test.values)
    return Attribute("event", scope=scopes.commands(protocol))(table, replace(test, values=named))


def _frame_number(table: Table, test: Test) -> Condition:
    if test.relation == "in" and (capture := capture_of(table)):
        numbers = capture.numbers(np.arange(len(table)))
        return Frames.of(table, np.flatnonzero(holds(test, numbers)), test.text)
    return Attribute("number", literals.whole_number)(table, test)


def _since_start(table: Table, test: Test) -> Condition:
    time = table.column("time")
    if table.provenance.left_out or time.kind is not Kind.TIME:
        raise test.field.error("the time of the input's first row is not known here; use time")
    stamped = time.codes[time.codes != NULL]
    start = Decimal(int(time.dictionary.numbers[stamped[0]]) if len(stamped) else 0).scaleb(-9)

    def absolute(token: Token) -> str:
        if not re.fullmatch(r"-?\d{1,9}(\.\d{1,9})?", token.text):
            raise token.error(f"{token.text!r} is not a number of seconds")
        return format(start + Decimal(token.text), "f")

    return Attribute("time", absolute)(table, test)


def _stream(transport: str, table: Table, test: Test) -> Condition:
    """A capture's table numbers TCP connections as Wireshark does, and goes on with UDP flows."""
    capture = capture_of(table)
    if capture is None:
        if transport != events.TCP or "stream" not in dict(table.provenance.mapping):
            raise test.field.error("this log does not have Wireshark's stream numbers; use stream")
        return Attribute("stream", literals.whole_number, scopes.transport(transport))(table, test)
    if table.provenance.left_out:
        raise test.field.error("Wireshark also numbers the streams that were not read; use stream")
    for nested in wire_of(table).nested:
        if not nested.is_quoted and passes(nested.table, Filter("transport", "==", transport)).any():
            raise test.field.error("Wireshark also numbers the tunnels of this capture; use stream")
    if passes(table, Filter("transport", "==", transport), wire_of(table).fragments).any():
        return _stream_among_fragments(transport, table, capture, test)
    streams = capture.streams
    connections = int((streams.transport_of(streams.first_rows) == CODES[events.TCP]).sum())
    first, side = (0, "<") if transport == events.TCP else (connections, ">=")
    own = Filter("stream", side, str(connections))
    return Attribute("stream", lambda token: str(literals.integer(token) + first), lambda _: own)(table, test)


def _stream_among_fragments(transport: str, table: Table, capture: Capture, test: Test) -> Condition:
    """Wireshark numbers a datagram once it is whole, and so in another order."""
    streams, datagrams = capture.streams, datagrams_of(table)
    own = np.where(streams.transport_of(slice(None)) == CODES[transport], streams.codes, 0)
    shown = own.copy()
    shown[datagrams.elsewhere.hidden] = 0
    shown[datagrams.lasts] = own[datagrams.firsts]
    rows = np.flatnonzero(shown)
    numbers, _ = in_order_of_appearance(shown[rows])
    return Frames.of(table, rows[holds(test, numbers.astype(np.int64))], test.text)


def _header_fields() -> dict[str, Field]:
    protocols: dict[str, scopes.Scope] = {
        "tcp": scopes.TCP,
        "udp": scopes.UDP,
        "arp": scopes.ARP,
        "icmp": scopes.ICMP,
        "icmpv6": scopes.ICMPV6,
        "ip": lambda table: all_of(Filter("host", "in", _ANY_IPV4), scopes.NOT_ARP(table)),
        "ipv6": lambda _: Filter("host", "in", _ANY_IPV6),
    }
    fields: dict[str, Field] = {name: partial(_protocol, scope) for name, scope in protocols.items()}
    fields["eth"] = partial(_ethernet, partial(_protocol, lambda _: Filter("mac", "!=", None)))
    for end, address, port, mac in (
        ("src", "src_ip", "src_port", "src_mac"),
        ("dst", "dst_ip", "dst_port", "dst_mac"),
        ("", "host", "port", "mac"),
    ):
        fields[f"ip.{end or 'addr'}"] = Attribute(address, literals.ipv4, scopes.NOT_ARP, _ANY_IPV4)
        fields[f"ipv6.{end or 'addr'}"] = Attribute(address, literals.ipv6, family=_ANY_IPV6)
        fields[f"eth.{end or 'addr'}"] = partial(_ethernet, Attribute(mac, literals.mac))
        fields[f"tcp.{end}port"] = Attribute(port, literals.port, scopes.transport(events.TCP))
        fields[f"udp.{end}port"] = Attribute(port, literals.port, scopes.transport(events.UDP))
    fields["arp.src.proto_ipv4"] = Attribute("src_ip", literals.ipv4, scopes.ARP)
    fields["arp.dst.proto_ipv4"] = Attribute("dst_ip", literals.ipv4, scopes.ARP)
    return fields


def _with_question(table: Table) -> Condition:
    """An mDNS response may have no question, and its row then has the name of its first answer."""
    dns = all_of(scopes.speaking("DNS|MDNS|LLMNR", "dns")(table))
    if capture := capture_of(table):
        rows = np.flatnonzero(capture.application == CODES["MDNS"])
        question_counts = (header[4:6] for header in capture.payloads(rows, 6))
        if len(bare := rows[[count == b"\0\0" for count in question_counts]]):
            return all_of(dns, Not(Frames.of(table, bare, "has no question")))
    return dns


def _application_fields() -> dict[str, Field]:
    hello = scopes.labelled("event", f"{events.TLS_CLIENT_HELLO}|{events.QUIC_INITIAL}", "a client hello")
    return {
        **{
            name: partial(_protocol, scopes.speaking(pattern, name))
            for name, pattern in _APPLICATIONS.items()
        },
        "dns.qry.name": Attribute("name", scope=_with_question),
        "http.host": Attribute("name", scope=scopes.commands("HTTP")),
        "http.request.method": partial(_command, "HTTP"),
        "ftp.request.command": partial(_command, "FTP"),
        "smtp.req.command": partial(_command, "SMTP"),
        "tls.handshake.extensions_server_name": Attribute("name", scope=hello),
    }


# These have one value a packet...
FRAME_FIELDS: dict[str, Field] = {
    "frame": partial(_protocol, lambda _: Filter("number", "!=", None)),
    "frame.number": _frame_number,
    "frame.len": Attribute("length", literals.whole_number),
    "frame.time": Attribute("time", literals.moment),
    "frame.time_epoch": Attribute("time", literals.moment),
    "frame.time_relative": _since_start,
    "tcp.stream": partial(_stream, events.TCP),
    "udp.stream": partial(_stream, events.UDP),
    "_ws.col.protocol": Attribute("protocol"),
    "_ws.col.info": Attribute("info"),
}
# ...and these one for each header of their protocol, of which a tunnel or an ICMP error has several.
LAYER_FIELDS: dict[str, Field] = {**_header_fields(), **_application_fields(), **NUMBERS}

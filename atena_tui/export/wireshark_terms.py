"""Ways to say a filter in Wireshark's syntax, plainest first. The caller tests whether one is right."""

import ipaddress
import re
from contextlib import suppress
from decimal import Decimal

import numpy as np

from atena_models.engine.conditions import passes
from atena_models.engine.display_filter import literals
from atena_models.engine.display_filter.fields import LAYER_FIELDS
from atena_models.engine.display_filter.grammar import Test, Token
from atena_models.engine.operations import ORDERINGS, Filter
from atena_models.engine.terms import number_of, split_list
from atena_parsers import events
from atena_parsers.events import ARP_EVENTS, ICMP_EVENTS, ICMPV6_EVENTS
from atena_parsers.table import Table
from atena_tui.export.checks import joined

# Fields that come straight from a header. The rest depend on how Wireshark dissects and reassembles.
HEADER_FIELD = re.compile(
    r"(ip|ipv6|eth|arp|icmp|icmpv6|tcp|udp)(\.(?!stream|flags$).*)?|frame(\.len|\.number)?", re.IGNORECASE
)
_ADDRESS_ENDS = {
    **dict.fromkeys(("src_ip", "src_net"), "src"),
    **dict.fromkeys(("dst_ip", "dst_net"), "dst"),
    **dict.fromkeys(("host", "client", "server"), "addr"),
}
_PORT_ENDS = {"src_port": "srcport", "dst_port": "dstport", "port": "port", "service_port": "port"}
_MAC_ENDS = {"src_mac": "src", "dst_mac": "dst", "mac": "addr"}
_TRANSPORTS = (events.TCP, events.UDP, events.ICMP, events.ICMPV6, events.ARP)
_BUCKET_SECONDS = {"second": 1, "minute": 60, "hour": 3600}
_ON_PORT_53 = "udp.port == 53 && "
_HEADER_EVENTS = {
    events.SYN: "tcp.flags.syn == 1 && tcp.flags.ack == 0",
    events.SYN_ACK: "tcp.flags.syn == 1 && tcp.flags.ack == 1",
    events.RST: "tcp.flags.reset == 1",
    events.FIN: "tcp.flags.fin == 1",
    events.ACK: "tcp.len == 0 && tcp.flags.ack == 1 && !(tcp.flags & 0x07)",
    events.DATA: "tcp.len > 0",
    events.ODD_FLAGS: "(tcp && !(tcp.flags & 0x16)) || (tcp.flags.syn == 1 && tcp.flags & 0x05)",
    events.DNS_QUERY: _ON_PORT_53 + "dns.flags.response == 0",
    events.DNS_RESPONSE: _ON_PORT_53 + "dns.flags.rcode == 0",
    events.NXDOMAIN: _ON_PORT_53 + "dns.flags.rcode == 3",
    **{event: f"arp.opcode == {number}" for number, event in ARP_EVENTS.items()},
}
_MESSAGE_FIELDS = {"HTTP": "http.request.method", "FTP": "ftp.request.command", "SMTP": "smtp.req.command"}


def quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def _test(field: str, cmp: str, terms: list[str]) -> str:
    if cmp in ORDERINGS:
        return f"{field} {cmp} {terms[0]}"
    return f"{field} == {terms[0]}" if len(terms) == 1 else f"{field} in {{{', '.join(terms)}}}"


def either(parts: list[str]) -> str:
    return " || ".join(f"({part})" if " && " in part and len(parts) > 1 else part for part in parts)


def both(parts: list[str]) -> str:
    return " && ".join(f"({part})" if _has_loose_or(part) and len(parts) > 1 else part for part in parts)


def _has_loose_or(text: str) -> bool:
    depth = 0
    for piece in re.findall(r'"(?:[^"\\]|\\.)*"|[()]|\|\|', text):
        depth += (piece == "(") - (piece == ")")
        if piece == "||" and not depth:
            return True
    return False


def negated(text: str) -> str:
    if found := re.fullmatch(r"!\(([^()]*)\)|!(\w+)", text):
        return found[1] or found[2]
    return f"!{text}" if text.isalnum() else f"!({text})"


def options(table: Table, condition: Filter, *, from_headers: bool) -> list[str]:
    """Ways to say the filter, negation aside. With `from_headers`, only by header fields."""
    attr, cmp, term = condition.attr, condition.cmp, condition.term
    if term is None:
        present = {
            **dict.fromkeys(_PORT_ENDS, "tcp || udp"),
            **dict.fromkeys(_ADDRESS_ENDS, "ip || ipv6 || arp"),
        }
        return [negated(present[attr])] if attr in present else []
    terms = split_list(term) if cmp == "in" else [term]
    # Wireshark and the table escape other characters differently.
    if not terms or not all(re.fullmatch(r"[ -\[\]-~]+", item) for item in terms):
        return []
    if attr in ("name", "domain") and cmp not in ORDERINGS:
        return _names(attr, cmp, terms, from_headers)
    if "contains" in cmp:
        return []
    if attr in _ADDRESS_ENDS:
        return _addresses(_ADDRESS_ENDS[attr], cmp, terms)
    if attr in ("time", *_BUCKET_SECONDS):
        return _times(table, attr, cmp, terms)
    if attr in ("protocol", "transport", "event"):
        return [] if cmp in ORDERINGS else _labels(attr, terms, from_headers)
    return _stream(table, condition) if attr == "stream" else _plain(attr, cmp, terms)


def _stream(table: Table, condition: Filter) -> list[str]:
    """By its ends, which unlike its number hold in any capture of the same traffic."""
    if condition.cmp not in ("==", "!="):
        return []
    if not len(rows := np.flatnonzero(passes(table, Filter("stream", "==", condition.term)))[:1]):
        return []
    names = "transport", "src_ip", "dst_ip", "src_port", "dst_port"
    transport, src, dst, *ports = (table.column_at(name, rows).texts()[0].as_py() for name in names)
    if transport not in (events.TCP, events.UDP) or None in (src, dst, *ports):
        return []
    hosts = [way for host in (src, dst) for way in _addresses("addr", "==", [host])[:1]]
    return [both([*hosts, *(f"{transport.lower()}.port == {port}" for port in ports)])]


def _plain(attr: str, cmp: str, terms: list[str]) -> list[str]:
    if attr in _MAC_ENDS and all(re.fullmatch("[0-9a-f:]{17}", term) for term in terms):
        return [_test(f"eth.{_MAC_ENDS[attr]}", cmp, terms)]
    if not all(re.fullmatch("0|[1-9][0-9]{0,8}", term) for term in terms):
        return []
    if attr in _PORT_ENDS:
        tests = [_test(f"{transport}.{_PORT_ENDS[attr]}", cmp, terms) for transport in ("tcp", "udp")]
        return [*tests, either(tests)]
    fields = {"length": "frame.len", "number": "frame.number"}
    return [_test(fields[attr], cmp, terms)] if attr in fields else []


def _addresses(end: str, cmp: str, terms: list[str]) -> list[str]:
    by_version: dict[int, list[str]] = {4: [], 6: []}
    for term in terms:
        with suppress(ValueError):
            network = ipaddress.ip_network(term, strict=False)
            by_version[network.version].append(str(network if "/" in term else network.network_address))
    ipv4, ipv6 = by_version.values()
    tests = [_test(f"{name}.{end}", cmp, found) for name, found in (("ip", ipv4), ("ipv6", ipv6)) if found]
    if ipv4 == ["0.0.0.0/0"] or ipv6 == ["::/0"]:
        tests = [test.partition(".")[0] for test in tests]
    arp = [
        _test(f"arp.{side}.proto_ipv4", cmp, ipv4)
        for side in ("src", "dst")
        if ipv4 and end in (side, "addr")
    ]
    return [either(parts) for parts in (tests, arp, tests + arp) if parts]


def _times(table: Table, attr: str, cmp: str, terms: list[str]) -> list[str]:
    dictionary = table.column_at("time", np.arange(0)).dictionary
    if getattr(dictionary.values.type, "tz", None) is None:
        return []
    starts = [Decimal(number_of(dictionary, attr, term)).scaleb(-9).normalize() for term in terms]
    if attr == "time":
        return [_test("frame.time_epoch", cmp, [f"{start:f}" for start in starts])]
    bounds = [(f"{start:f}", f"{start + _BUCKET_SECONDS[attr]:f}") for start in starts]
    (start, end), field = bounds[0], "frame.time_epoch"
    ordered = {"<": f"< {start}", ">=": f">= {start}", "<=": f"< {end}", ">": f">= {end}"}
    if cmp in ordered:
        return [f"{field} {ordered[cmp]}"]
    return [either([f"{field} >= {start} && {field} < {end}" for start, end in bounds])]


def _labels(attr: str, terms: list[str], from_headers: bool) -> list[str]:
    say = _event if attr == "event" else _protocol
    ways = [say(term, from_headers) for term in terms]
    if not all(ways):
        return []
    return ways[0] if len(ways) == 1 else [either([found[place] for found in ways]) for place in (0, -1)]


def _protocol(name: str, from_headers: bool) -> list[str]:
    if name in _TRANSPORTS or (not from_headers and name.lower() in LAYER_FIELDS):
        return [name.lower()]
    return ["udp.port == 53"] if name == "DNS" else []


def _event(event: str, from_headers: bool) -> list[str]:
    if event in _HEADER_EVENTS:
        return [_HEADER_EVENTS[event] if from_headers else _HEADER_EVENTS[event].removeprefix(_ON_PORT_53)]
    protocol, _, word = event.partition(" ")
    if protocol in _MESSAGE_FIELDS and word.isalnum() and not from_headers:
        is_code = word.isdigit()
        field = f"{protocol.lower()}.response.code" if is_code else _MESSAGE_FIELDS[protocol]
        return [f"{field} == {word if is_code else quoted(word)}"]
    families = ("icmp", ICMP_EVENTS), ("icmpv6", ICMPV6_EVENTS)
    tests = [f"{family}.type == {n}" for family, named in families for n in named if named[n] == event]
    return [*tests, either(tests)] if len(tests) > 1 else tests


def _names(attr: str, cmp: str, terms: list[str], from_headers: bool) -> list[str]:
    def test(field: str) -> str:
        if "contains" in cmp:
            return f"{field} contains {quoted(terms[0])}"
        if attr == "name":
            return _test(field, cmp, list(map(quoted, terms)))
        return f"{field} matches " + quoted(rf"(^|\.){joined('|', list(map(re.escape, terms)))}$")

    if from_headers:
        return [_ON_PORT_53 + test("dns.qry.name")]
    tests = [test(field) for field in ("dns.qry.name", "http.host", "tls.handshake.extensions_server_name")]
    return [*tests, either(tests)]


def search(test: Test) -> str:
    """A typed test of a packet's bytes. They go in quotes, where none can be taken for a field's name."""
    if test.relation is None:
        return test.field.text.lower()
    (value,) = test.values
    octets = literals.byte_string(value) if test.relation == "contains" else value.octets
    text = re.sub(r"[^ -~]", lambda found: f"\\x{ord(found[0]):02x}", quoted(octets.decode("latin-1")))
    return f"{test.field.text.lower()} {test.relation} {text}"


def respelled(test: Test) -> str:
    """A typed test of a header field, in the spelling that every Wireshark since 4.0 reads."""
    field = test.field.text.lower()

    def value(token: Token) -> str:
        if field.startswith("eth."):
            return literals.mac(token)
        if field.startswith(("ip.", "ipv6.")) or field.endswith("proto_ipv4"):
            return literals.ipv6(token) if field.startswith("ipv6") else literals.ipv4(token)
        return hex(literals.integer(token)) if token.text.startswith("0x") else literals.whole_number(token)

    text = f"{field} & {value(test.bits)}" if test.bits else field
    if test.relation == "in":
        members = [*map(value, test.values), *(f"{value(low)}..{value(high)}" for low, high in test.ranges)]
        return f"{text} in {{{', '.join(members)}}}"
    return f"{text} {test.relation} {value(test.values[0])}" if test.relation else text

"""Who did what to whom in some network rows, and how it went."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from atena_models.words.part import Part
from atena_models.words.phrases import (
    Names,
    commonest,
    counted,
    distinct,
    one_or_many,
    row_noun,
    value,
    volume,
)
from atena_parsers import events
from atena_parsers.arrays import dense_ids, paired_ids, representatives
from atena_parsers.column import NULL, Column, Rows

NOTABLE_BYTES = 100_000
NOTABLE_REQUESTS = 10
LISTED_PORTS = 4
RARE_ROWS = 3
ONE_WAY_SHARE = 0.9
DNS_PORT = 53
_FAILED_LOGINS = ("FTP 530", "SMTP 535", "HTTP 401")
_GOOD_LOGINS = ("FTP 230", "SMTP 235")


@dataclass(frozen=True)
class Story:
    deed: str
    outcome: str
    rows: Rows

    def __str__(self) -> str:
        return f"{self.deed}; {self.outcome}" if self.outcome else self.deed


def stories(part: Part, names: Names) -> Iterator[Story]:
    """One for each transport and leading party, the largest first, while some party leads."""
    part = part.only(part["client"].codes != NULL)
    while len(part):
        transport = part["transport"]
        chosen = transport.codes == transport.counts.argmax()
        for side in ("client", "server"):
            leader, rows = commonest(part[side].take(np.flatnonzero(chosen)))
            if leader is not None and 2 * rows >= np.count_nonzero(chosen):
                break
        else:
            return
        chosen &= part[side].holds(leader)
        yield _story(part.only(chosen), transport.dictionary.text(int(transport.counts.argmax())), names)
        part = part.only(~chosen)


def rarities(part: Part) -> str:
    """The rows whose protocol hardly occurs in the table. One such request can be a whole exploit."""
    protocol = part["protocol"]
    overall = part.table.column("protocol").counts.take(protocol.codes)
    is_rare = (overall <= min(RARE_ROWS, len(part.table) // 100)) & (protocol.codes != NULL)
    rare = part.only(is_rare & ~protocol.same_as(part["transport"]))
    firsts = Part(part.table, rare.rows[np.sort(np.unique(rare["protocol"].codes, return_index=True)[1])[:3]])
    named = zip(*(firsts[attr].texts().to_pylist() for attr in ("protocol", "number")), strict=True)
    return ", ".join(f"{value(protocol, {})} (number {number})" for protocol, number in named if number)


def _story(part: Part, transport: str | None, names: Names) -> Story:
    for tell in (_pings, _errors, _fragments, _arp_questions, _leases, _lookups):
        if story := tell(part, names):
            return story
    return _one_way(part, transport, names) or _conversations(part, transport, names)


def _who(part: Part, attr: str, names: Names) -> str:
    return one_or_many(part[attr], "address", names)


def _pings(part: Part, names: Names) -> Story | None:
    requests, replies = part.having("event", events.ECHO_REQUEST), part.having("event", events.ECHO_REPLY)
    if 2 * (len(requests) + len(replies)) < len(part):
        return None
    if not len(requests):
        deed = f"{_who(replies, 'src_ip', names)} answered pings from {_who(replies, 'dst_ip', names)}"
        return Story(deed + part.span, "", part.rows)
    source, targets = _who(requests, "src_ip", names), _who(requests, "dst_ip", names)
    if distinct(requests["dst_ip"]) > 1:
        answered = distinct(requests.having("outcome", events.ACCEPTED)["dst_ip"])
        return Story(f"{source} pinged {targets}{part.span}", f"{answered:,} replied", part.rows)
    deed = f"{source} sent {counted(len(requests), 'ping')} to {targets}{part.span}"
    return Story(deed, _replies(replies, requests), part.rows)


def _replies(replies: Part, requests: Part) -> str:
    """Silent where a filter has taken the replies out of view."""
    is_hidden = not len(replies) and len(requests.having("outcome", events.ACCEPTED))
    return "" if is_hidden else counted(len(replies), "reply")


def _errors(part: Part, names: Names) -> Story | None:
    """They join the streams that they quote, but are no flows of their own."""
    errors = part.having("event", events.UNREACHABLE, events.TIME_EXCEEDED, events.REDIRECT)
    return Story(_sent(errors, "ICMP error", names), "", part.rows) if 2 * len(errors) > len(part) else None


def _fragments(part: Part, names: Names) -> Story | None:
    if not part["event"].holds(events.FRAGMENT).all():
        return None
    return Story(_sent(part, "non-initial IP fragment", names), _notable_volume(part), part.rows)


def _sent(part: Part, noun: str, names: Names, detail: str = "") -> str:
    source, destination = _who(part, "src_ip", names), _who(part, "dst_ip", names)
    return f"{source} sent {counted(len(part), noun)} to {destination}{detail}{part.span}"


def _leases(part: Part, names: Names) -> Story | None:
    """All clients with no lease share one address and one flow, so messages and MACs are counted."""
    requests = part.having("event", "DHCP Discover", "DHCP Request")
    replies = part.having("event", "DHCP Offer", "DHCP ACK", "DHCP NAK")
    if 2 * (len(requests) + len(replies)) <= len(part):
        return None
    if len(replies) > len(requests):
        return Story(_sent(replies, "DHCP reply", names), "", part.rows)
    macs = requests["src_mac"]
    senders = f" from {one_or_many(macs, 'MAC', names)}" if distinct(macs) else ""
    return Story(_sent(requests, "DHCP request", names, senders), "", part.rows)


def _arp_questions(part: Part, names: Names) -> Story | None:
    requests, replies = part.having("event", events.ARP_REQUEST), part.having("event", events.ARP_REPLY)
    if len(replies) > len(requests):
        return Story(claims(replies, names), "", part.rows)
    if not len(requests):
        return None
    deed = f"{_who(requests, 'src_ip', names)} asked by ARP for {_who(requests, 'dst_ip', names)}{part.span}"
    answered = distinct(requests.having("outcome", events.ACCEPTED)["dst_ip"])
    return Story(deed, f"{answered:,} answered", part.rows)


def claims(arp: Part, names: Names) -> str:
    sender = one_or_many(arp["src_mac"], "MAC", names) if distinct(arp["src_mac"]) else "ARP"
    return f"{sender} claimed {_who(arp, 'src_ip', names)} in {counted(len(arp), 'ARP packet')}{arp.span}"


def _lookups(part: Part, names: Names) -> Story | None:
    # A resolver's log has one row for a query and its reply, from the client and with the reply's event.
    is_to_resolver = part["src_ip"].same_as(part["client"]) & (part["dst_port"].numbers() == DNS_PORT)
    is_query = part["event"].holds(events.DNS_QUERY) | (is_to_resolver & (part["name"].codes != NULL))
    is_failure = part["event"].holds(events.NXDOMAIN, events.DNS_ERROR)
    is_answer = part["event"].holds(events.DNS_RESPONSE)
    queries, replies = part.only(is_query), part.only(is_failure | is_answer)
    told = replies if len(replies) > 2 * len(queries) else queries
    if 2 * np.count_nonzero(is_query | is_failure | is_answer) < len(part) or not distinct(told["name"]):
        return None
    subject = one_or_many(told["name"], "name", {})
    if distinct(told["name"]) > 1:
        subject += _under(told["domain"])
    client, server = _who(told, "client", names), _who(told, "server", names)
    if told is replies:
        deed = f"{server} sent {client} {counted(len(replies), 'DNS reply')} for {subject}"
    else:
        deed = f"{client} sent {counted(len(queries), 'DNS query')} for {subject} to {server}"
    outcome = f"{is_answer.sum():,} answered, {is_failure.sum():,} failed" if len(replies) else ""
    return Story((deed + part.span).rstrip(","), outcome, part.rows)


def _under(domains: Column) -> str:
    domain, rows = commonest(domains)
    if distinct(domains) > 1 and 2 * rows > len(domains):
        return f", mostly under {value(domain, {})},"
    return " under " + one_or_many(domains, "domain", {})


def _one_way(part: Part, transport: str | None, names: Names) -> Story | None:
    """Replies with hardly a request in sight, as in a reflection. Their receiver may have asked for none."""
    replies = part.only(~part["src_ip"].same_as(part["client"]))
    # One TCP server's side of its connections still shows which of them it accepted.
    is_one_side = transport == events.TCP and distinct(part["server"]) == 1
    if is_one_side or len(replies) < ONE_WAY_SHARE * len(part):
        return None
    noun = " ".join(filter(None, [transport, row_noun(part.table)]))
    deed = _sent(replies, noun, names, _ports("from", replies["src_port"]))
    return Story(deed, _notable_volume(replies), part.rows)


def _conversations(part: Part, transport: str | None, names: Names) -> Story:
    client, server = _who(part, "client", names), _who(part, "server", names)
    server += _ports("on", part["service_port"])
    noun = "connection" if transport == events.TCP else "flow"
    each = _one_row_each(part.only(part["stream"].codes != NULL))  # later fragments have no stream
    is_counted = len(each) > 0
    amount = counted(len(each), f"{transport} {noun}" if transport else noun)
    if not is_counted:
        amount = counted(len(part), f"{transport} row" if transport else "row")
    verb = "tried" if is_counted and len(part.having("event", events.SYN)) >= len(each) else "had"
    deed = f"{client} {verb} {amount} {'to' if verb == 'tried' else 'with'} {server}{part.span}"
    outcomes = [_acceptance(each, noun)] if is_counted else []
    return Story(deed, ", ".join(filter(None, [*outcomes, *_details(part)])), part.rows)


def _ports(preposition: str, ports: Column) -> str:
    """A few ports are listed, in the order in which they were first used."""
    if distinct(ports) > LISTED_PORTS:
        return f" {preposition} {counted(distinct(ports), 'port')}"
    used = (np.flatnonzero(ports.counts[1:]) + 1).tolist()
    used.sort(key=lambda code: (ports.codes == code).argmax())
    listed = ", ".join(ports.dictionary.texts(used).to_pylist())
    return f" {preposition} port{'s' * (len(used) > 1)} {listed}" if used else ""


def _one_row_each(part: Part) -> Part:
    stream, server = part["stream"], part["server"]
    streams = dense_ids(stream.codes, len(stream.dictionary))
    ids, count = paired_ids(*streams, server.codes, len(server.dictionary))
    return Part(part.table, part.rows[representatives(ids, count)])


def _acceptance(each: Part, noun: str) -> str:
    if not distinct(each["outcome"]):
        return ""
    accepted, refused = (
        len(each.having("outcome", outcome)) for outcome in (events.ACCEPTED, events.REFUSED)
    )
    words = f"{accepted:,} of {counted(len(each), noun)} {'accepted' if noun == 'connection' else 'answered'}"
    return words + (f", {refused:,} refused" if refused else "")


def _details(part: Part) -> Iterator[str]:
    failed, good = (len(part.having("event", *labels)) for labels in (_FAILED_LOGINS, _GOOD_LOGINS))
    if failed:
        yield f"{counted(failed, 'login')} denied" + (f" and {good:,} granted" if good else "")
    yield from _web_requests(part["event"])
    uploads = part.only(part["src_ip"].same_as(part["client"]))
    sent, total = _size(uploads), _size(part)
    if total >= NOTABLE_BYTES and not part["client"].same_as(part["server"]).any():
        sizes = ((sent, "out"), (total - sent, "back"))
        yield " and ".join(f"{volume(size)} {way}" for size, way in sizes if size)


def _size(part: Part) -> float:
    return float(part["length"].counts @ part["length"].dictionary.numbers)


def _notable_volume(part: Part) -> str:
    return volume(size) if (size := _size(part)) >= NOTABLE_BYTES else ""


def _web_requests(event: Column) -> Iterator[str]:
    def rows(pattern: str) -> int:
        return int(event.counts @ event.dictionary.matches(f"^HTTP {pattern}$"))

    if (requests := rows("[A-Z]+")) >= NOTABLE_REQUESTS:
        replies = ", ".join(f"{count:,} got {n}xx" for n in (2, 3, 4, 5) if (count := rows(f"{n}..")))
        yield f"{requests:,} HTTP requests" + (f" ({replies})" if replies else "")

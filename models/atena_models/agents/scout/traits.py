"""What each talk was like, as numbers. None of them is an address, a port or a name."""

import ipaddress
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from atena_models.agents.scout.talks import Talks, is_arp
from atena_models.engine.grouping import partners
from atena_parsers import events
from atena_parsers.addresses import GROUP_ADDRESS_PATTERN, within
from atena_parsers.column import NULL, Codes, Column, Dictionary
from atena_parsers.grouping import Ids, grouped_order, paired_ids

Numbers = NDArray[Any]
Named = Iterator[tuple[str, Numbers]]
MOST_REQUESTS_READ = 2500

_EVENTS = {
    "syn": "SYN",
    "syn_ack": "SYN-ACK",
    "reset": "RST",
    "fin": "FIN",
    "odd": events.ODD_FLAGS,
    "echo": f"{events.ECHO_REQUEST}|{events.TIMESTAMP_REQUEST}",
    "echo_reply": f"{events.ECHO_REPLY}|{events.TIMESTAMP_REPLY}",
    "icmp_error": f"{events.UNREACHABLE}|{events.TIME_EXCEEDED}",
    "who_has": f"{events.ARP_REQUEST}|{events.NEIGHBOR_SOLICITATION}",
    "is_at": f"{events.ARP_REPLY}|{events.NEIGHBOR_ADVERTISEMENT}",
    "query": events.DNS_QUERY,
    "answer": events.DNS_RESPONSE,
    "no_name": f"{events.NXDOMAIN}|{events.DNS_ERROR}",
    "hello": f"{events.TLS_CLIENT_HELLO}|{events.QUIC_INITIAL}|{events.SSH_BANNER}",
    "post": "HTTP (POST|PUT)",
    "request": "HTTP [A-Z]+",
    "ok": r"HTTP 2\d\d",
    "redirect": "HTTP 30[12378]",
    "denied": "HTTP 40[17]|FTP 530|SMTP 535|POP -ERR|IMAP NO",
    "not_found": r"HTTP 4\d\d",
    "broken": r"HTTP 5\d\d",
    "logged_in": "FTP 230|SMTP 235",
    "ack": "ACK",
}
_PROTOCOLS = {
    "dns": "DNS",
    "discovery": "MDNS|LLMNR|NBNS|SSDP|BROWSER|IGMP.*|DHCPV6",
    "dhcp": "DHCP|BOOTP",
    "web": "HTTP.*",
    "encrypted": "TLS.*|SSL.*|G?QUIC|DTLS.*",
    "login": "SSH.*|FTP.*|TELNET|SMTP|POP3?|IMAP|RDP|VNC|MYSQL|PGSQL|TDS",
    "windows": "SMB2?|DCERPC|NBSS|KRB5|C?LDAP",
    "bare": "TCP|UDP|ICMP|ICMPV6|ARP|DATA",
}
_PRIVATE = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16", "fc00::/7", "fe80::/10")


@dataclass(frozen=True)
class Traits:
    averaged: dict[str, Numbers]  # a lead has the mean of each over its talks
    peaks: dict[str, Numbers]  # and the greatest of each of these
    counts: dict[str, Numbers]  # and the sum of each of these
    start: Numbers  # seconds
    end: Numbers
    name: Codes


def scaled(counts: Numbers, largest: float) -> Numbers:
    """On a log scale, 0 for none and 1 from `largest` up."""
    return np.minimum(np.log1p(np.maximum(counts, 0), dtype=np.float32) / np.float32(np.log1p(largest)), 1)


def traits_of(talks: Talks) -> Traits:
    table = talks.selection.table
    lengths = table.column("length").dictionary.numbers.astype(np.float64).take(talks.codes("length"))
    seconds = _seconds(talks)
    start, end = np.full(len(talks), np.inf), np.zeros(len(talks))
    np.minimum.at(start, talks.of_row, seconds)
    np.maximum.at(end, talks.of_row, seconds)
    name = np.zeros(len(talks), np.int32)
    np.maximum.at(name, talks.of_row, talks.codes("name"))
    event_counts = _class_counts(talks, "event", _EVENTS)
    counts = dict(_volumes(talks, lengths)) | event_counts
    peaks = (
        dict(_shapes(talks, counts, lengths))
        | dict(_claims(talks, event_counts))
        | dict(_call_backs(talks, start))
    )
    peaks |= (
        {"duration": scaled(end - start, 3600)}
        | dict(_names(talks, name))
        | dict(_requests(talks, event_counts))
    )
    averaged = peaks | {f"has_{label}": found > 0 for label, found in event_counts.items()}
    averaged |= {
        f"is_{label}": found > 0 for label, found in _class_counts(talks, "protocol", _PROTOCOLS).items()
    }
    averaged |= dict(_kinds(talks)) | dict(_neighbourhood(talks)) | dict(_rhythm(talks, seconds, lengths))
    return Traits(averaged, peaks, counts, start, end, name)


def _seconds(talks: Talks) -> Numbers:
    time = talks.selection.table.column("time")
    if not len(talks) or time.dictionary.values.type == pa.string():
        return np.zeros(len(talks.rows))
    codes = talks.codes("time")
    nanos, known = time.dictionary.numbers.take(codes), codes != NULL
    return np.where(known, nanos - nanos.min(where=known, initial=np.iinfo(np.int64).max), 0) / 1e9


def _class_counts(talks: Talks, attr: str, patterns: dict[str, str]) -> dict[str, Numbers]:
    """For each pattern, each talk's rows whose label it is the first to match."""
    labels = talks.selection.table.column(attr).dictionary.values.to_pylist()
    expressions = [re.compile(pattern, re.IGNORECASE) for pattern in (*patterns.values(), "(?s).*")]
    classes = np.array(
        [next(i for i, e in enumerate(expressions) if e.fullmatch(text or "")) for text in labels]
    )
    cells = classes.take(talks.codes(attr)) * len(talks) + talks.of_row
    counts = np.bincount(cells, minlength=len(expressions) * len(talks)).reshape(len(expressions), -1)
    return dict(zip(patterns, counts, strict=False))


def _volumes(talks: Talks, lengths: Numbers) -> Named:
    sides = 2 * talks.of_row + talks.from_client
    down, up = np.bincount(sides, minlength=2 * len(talks)).reshape(-1, 2).T
    bytes_down, bytes_up = np.bincount(sides, lengths, 2 * len(talks)).reshape(-1, 2).T
    yield from {"rows": up + down, "up": up, "bytes": bytes_up + bytes_down, "bytes_up": bytes_up}.items()


def _shapes(talks: Talks, counts: dict[str, Numbers], lengths: Numbers) -> Named:
    largest = np.zeros(2 * len(talks))
    np.maximum.at(largest, 2 * talks.of_row + talks.from_client, lengths)
    yield "largest_down", scaled(np.minimum(largest[::2], 1500) - 54, 1446)
    yield "largest_up", scaled(np.minimum(largest[1::2], 1500) - 54, 1446)
    yield "rows_up", scaled(counts["up"], 5000)
    yield "rows_down", scaled(counts["rows"] - counts["up"], 5000)
    yield "bytes_up", scaled(counts["bytes_up"] / 100, 1e5)
    yield "bytes_down", scaled((counts["bytes"] - counts["bytes_up"]) / 100, 1e5)
    yield "upload", counts["bytes_up"] / np.maximum(counts["bytes"], 1)


def _kinds(talks: Talks) -> Named:
    keys = talks.keys
    for outcome in (events.ACCEPTED, events.REFUSED, events.UNANSWERED):
        yield outcome, keys["outcome"].holds(outcome)
    yield "tcp", keys["transport"].holds(events.TCP)
    yield "udp", keys["transport"].holds(events.UDP)
    yield "icmp", keys["transport"].holds(events.ICMP, events.ICMPV6)
    yield "arp", is_arp(talks)
    port = keys["service_port"].dictionary.numbers.take(keys["service_port"].codes)
    yield "low_port", (port > 0) & (port < 1024)
    yield "high_port", port >= 1024
    ends = [end.dictionary.numbers.take(end.codes[talks.first]) for end in talks.selection.table.ends("port")]
    yield "from_low_port", (port > 0) & (sum(ends) - port < 1024)
    client, server = _compact_hosts(talks)
    addresses = client.dictionary
    private = np.any([within(addresses.address_keys, ipaddress.ip_network(n)) for n in _PRIVATE], axis=0)
    yield "private_client", private.take(client.codes)
    yield "private_server", private.take(server.codes)
    everyone = np.asarray(pc.match_substring_regex(addresses.values, GROUP_ADDRESS_PATTERN).fill_null(False))
    yield "to_everyone", everyone.take(server.codes)
    yield "to_itself", client.codes == server.codes
    # A second gateway for one client is what a successful ARP spoof leaves behind.
    routed = ~(private | everyone).take(server.codes)
    gateway = Column(keys["server_mac"].codes * routed, keys["server_mac"].dictionary)
    yield "client_gateways", scaled(partners(client, gateway).take(client.codes) - 1, 2)
    yield "gateway_clients", scaled(partners(gateway, client).take(gateway.codes), 30)


def _compact_hosts(talks: Talks) -> tuple[Column, Column]:
    client, server = talks.keys["client"], talks.keys["server"]
    both = Column(np.concatenate([client.codes, server.codes]), client.dictionary).compacted()
    return Column(both.codes[: len(talks)], both.dictionary), Column(
        both.codes[len(talks) :], both.dictionary
    )


def _neighbourhood(talks: Talks) -> Named:
    client, server, port, domain = (talks.keys[k] for k in ("client", "server", "service_port", "domain"))
    fan_in, fan_out = partners(server, client), partners(client, server)
    yield "server_fan_in", scaled(fan_in.take(server.codes) - 1, 200)
    yield "client_fan_out", scaled(fan_out.take(client.codes) - 1, 1000)
    yield "server_fan_out", scaled(fan_out.take(server.codes), 200)
    yield "server_ports", scaled(partners(server, port).take(server.codes) - 1, 200)
    yield "port_clients", scaled(partners(port, client).take(port.codes) - 1, 50)
    yield "port_servers", scaled(partners(port, server).take(port.codes) - 1, 200)
    for side, host in (("client", client), ("server", server)):
        yield f"{side}_macs", scaled(partners(host, talks.keys[f"{side}_mac"]).take(host.codes) - 1, 3)
    yield "domain_clients", scaled(partners(domain, client).take(domain.codes) - 1, 50)


def _call_backs(talks: Talks, start: Numbers) -> Named:
    """A connection that goes the other way from an earlier one between the same two hosts."""
    client, server = talks.keys["client"].codes, talks.keys["server"].codes
    space = len(talks.keys["client"].dictionary)
    pairs, count = paired_ids(
        np.concatenate([client, server]), space, np.concatenate([server, client]), space
    )
    own, reverse = pairs[: len(talks)], pairs[len(talks) :]
    connects = talks.keys["transport"].holds(events.TCP) & talks.keys["outcome"].holds(events.ACCEPTED)
    earliest = np.full(count, np.inf)
    np.minimum.at(earliest, own[connects], start[connects])
    yield "calls_back", connects & (client != server) & (earliest.take(reverse) <= start)


def _claims(talks: Talks, event_counts: dict[str, Numbers]) -> Named:
    """ARP senders: an address that two MACs claim, and a MAC that claims two addresses."""
    table, places = talks.selection.table, np.flatnonzero(is_arp(talks).take(talks.of_row))
    mac, address = (table.ends(attr)[0].take(talks.rows[places]) for attr in ("mac", "host"))
    is_probe = np.asarray(pc.equal(address.to_arrow(), "0.0.0.0").fill_null(True))
    address = Column(address.codes * ~is_probe, address.dictionary)
    for label, others in (
        ("contested", partners(address, mac).take(address.codes)),
        ("two_faced", partners(mac, address).take(mac.codes)),
    ):
        peak = np.zeros(len(talks))
        np.maximum.at(peak, talks.of_row[places], others - 1.0)
        yield label, peak > 0
        yield f"{label}_by", scaled(peak, 20)
        is_doubtful = np.bincount(mac.codes, others > 1, len(mac.dictionary)) > 0
        yield (
            f"{label}_mac",
            is_doubtful[talks.keys["client_mac"].codes] | is_doubtful[talks.keys["server_mac"].codes],
        )
    client, server = talks.keys["client"], talks.keys["server"]
    pairs, _ = paired_ids(client.codes, len(client.dictionary), server.codes, len(server.dictionary))
    surplus = np.bincount(pairs, event_counts["is_at"] - event_counts["who_has"]).take(pairs)
    yield "unasked", scaled(surplus * (event_counts["is_at"] > 0), 20)


def _names(talks: Talks, name: Codes) -> Named:
    names = Column(name, talks.selection.table.column("name").dictionary).compacted()
    yield "named", name != NULL
    for label, values in _spelling(names.dictionary):
        yield f"name_{label}", values.take(names.codes)


def _spelling(names: Dictionary) -> Named:
    texts = pc.utf8_lower(names.values.fill_null(""))
    # What a generated domain makes up is the label before the last.
    registered = pc.replace_substring_regex(texts, r"^(?:.*\.)?([^.]+)\.[^.]+\.?$", r"\1")
    size, registered_size = _lengths(texts), _lengths(registered)
    yield "length", np.minimum(size / 150, 1)
    yield "labels", np.minimum(_occurrences(texts, r"\.") / 8, 1)
    yield "digits", _occurrences(texts, "[0-9]") / np.maximum(size, 1)
    yield "strange", np.minimum(_occurrences(texts, "[^a-z0-9._-]") / 10, 1)
    yield "registered_length", np.minimum(registered_size / 30, 1)
    yield "registered_vowels", _occurrences(registered, "[aeiou]") / np.maximum(registered_size, 1)
    yield "reverse", np.asarray(pc.ends_with(texts, ".arpa"))


def _lengths(texts: pa.Array) -> Numbers:
    return np.asarray(pc.binary_length(texts))


def _occurrences(texts: pa.Array, pattern: str) -> Numbers:
    return np.asarray(pc.count_substring_regex(texts, pattern))


def _requests(talks: Talks, event_counts: dict[str, Numbers]) -> Named:
    """How much a talk's request lines look like code, and not like paths."""
    table = talks.selection.table
    labels = table.column("event").dictionary.values.fill_null("")
    places = np.flatnonzero(
        np.asarray(pc.match_substring_regex(labels, "^HTTP [A-Z]+$")).take(talks.codes("event"))
    )
    places = places[:: len(places) // MOST_REQUESTS_READ + 1]
    lines = table.column_at("info", talks.rows[places]).to_arrow().fill_null("")
    code_like = r"(?i)['<>;|`$()]|\.\./|%(00|0a|20|22|27|2e|3c|3e|7c)"
    for label, values in (("length", _lengths(lines) / 300), ("code", _occurrences(lines, code_like) / 6)):
        peak = np.zeros(len(talks))
        np.maximum.at(peak, talks.of_row[places], np.minimum(values, 1))
        yield f"request_{label}", peak


def _rhythm(talks: Talks, seconds: Numbers, lengths: Numbers) -> Named:
    """How evenly the client's rows are spaced and sized."""
    places = np.flatnonzero(talks.from_client)
    places = places[grouped_order(talks.of_row[places])]
    owners = talks.of_row[places]
    follows = owners[1:] == owners[:-1]
    gaps = np.diff(seconds[places])
    pauses = follows & (gaps > 0.4)
    yield "even_pauses", evenness(owners[1:][pauses], gaps[pauses], len(talks))
    yield "pauses", scaled(np.bincount(owners[1:][pauses], minlength=len(talks)), 200)
    yield "even_sizes", evenness(owners, lengths[places], len(talks))


def evenness(owners: Ids, values: Numbers, count: int) -> Numbers:
    """1 where an owner's values are all alike, falling with their spread; 0 with fewer than three."""
    sizes = np.bincount(owners, minlength=count)
    mean = np.bincount(owners, values, count) / np.maximum(sizes, 1)
    variance = np.maximum(np.bincount(owners, values * values, count) / np.maximum(sizes, 1) - mean**2, 0)
    return np.where((sizes >= 3) & (mean > 0), 1 / (1 + 3 * np.sqrt(variance) / np.maximum(mean, 1e-9)), 0.0)

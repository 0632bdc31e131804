"""What was said in each talk: its events, protocols, names and request lines."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_models.agents.scout.talks import NAMING_PROTOCOLS, Talks
from atena_models.agents.scout.traits.scales import Named, Numbers, greatest
from atena_parsers import events
from atena_parsers.addresses import IPV4_PATTERN
from atena_parsers.column import NULL, Codes, Column, Dictionary, Rows

# A large capture words each summary on demand, so only so many are read.
MOST_REQUESTS_READ, MOST_REPLIES_READ = 1500, 500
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
    "post": "HTTP (?:POST|PUT)",
    "request": "HTTP [A-Z]+",
    "ok": r"HTTP 2\d\d",
    "redirect": "HTTP 30[12378]",
    "denied": "HTTP 40[17]|FTP 530|SMTP 535|POP -ERR|IMAP NO",
    "not_found": r"HTTP 4\d\d",
    "broken": r"HTTP 5\d\d",
    "logged_in": "FTP 230|SMTP 235",
    "ack": "ACK",
    "fragment": events.FRAGMENT,
    "discover": "DHCP Discover",
    "offer": "DHCP Offer",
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
_CODE_LIKE = r"(?i)['<>;|`$()]|\.\./|%(00|0a|20|22|27|2e|3c|3e|7c)"
_CONTENT_TYPES = {
    "binary": r"application/octet-stream",
    "program": r"application/x-(msdownload|msdos-program|dosexec|executable)",
    "applet": r"application/(x-shockwave-flash|(x-)?java|x-silverlight)",
}


def event_counts(talks: Talks) -> dict[str, Numbers]:
    return _class_counts(talks, "event", _EVENTS)


def protocols(talks: Talks) -> Named:
    for label, found in _class_counts(talks, "protocol", _PROTOCOLS).items():
        yield f"is_{label}", found > 0


def _class_counts(talks: Talks, attr: str, patterns: dict[str, str]) -> dict[str, Numbers]:
    """For each pattern, each talk's rows whose label it is the first to match."""
    column = talks.column(attr)
    classes = re.compile("|".join(f"({pattern})" for pattern in (*patterns.values(), ".*")), re.I | re.S)
    matches = (classes.fullmatch(label or "") for label in column.dictionary.values.to_pylist())
    offsets = np.array([match.lastindex for match in matches if match]) * len(talks)
    counts = np.bincount(
        offsets.take(column.codes) + talks.of_row, minlength=(len(patterns) + 1) * len(talks)
    )
    return {label: counts[n * len(talks) :][: len(talks)] for n, label in enumerate(patterns, 1)}


def names(talks: Talks, name: Codes) -> Named:
    dictionary = talks.column("name").dictionary
    yield "named", name != NULL
    # A name that is looked up and then turns up in a handshake or a request led somewhere.
    is_visit = ~talks.table.column("protocol").take(talks.first).holds(*NAMING_PROTOCOLS) & (name != NULL)
    yield "name_visited", np.bincount(name[is_visit], minlength=len(dictionary)).take(name) > 0
    used = Column(name, dictionary).compacted()
    for label, values in _spelling(used.dictionary):
        yield f"name_{label}", values.take(used.codes)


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
    yield "random_looking", np.minimum(_occurrences(texts, "[0-9][a-z]|[^aeiouy0-9._-]{4}") / 8, 1)
    yield "long_labels", np.minimum(_occurrences(texts, "[^.]{16}") / 4, 1)
    yield "is_address", names.matches(IPV4_PATTERN)
    yield "reverse", np.asarray(pc.ends_with(texts, ".arpa"))


def _lengths(texts: pa.Array) -> Numbers:
    return np.asarray(pc.binary_length(texts))


def _occurrences(texts: pa.Array, pattern: str) -> Numbers:
    return np.asarray(pc.count_substring_regex(texts, pattern))


def web_messages(talks: Talks) -> Named:
    """How much the request lines look like code and not like paths, and what the replies deliver."""
    owners, lines = _summaries(talks, "^HTTP [A-Z]+$", MOST_REQUESTS_READ)
    # A web log has no lengths, and one row for a request and its reply.
    if not len(owners) and not talks.column("length").codes.any():
        owners, lines = _summaries(talks, r"^HTTP \d+$", MOST_REQUESTS_READ)
    for label, values in (("length", _lengths(lines) / 300), ("code", _occurrences(lines, _CODE_LIKE) / 6)):
        yield f"request_{label}", greatest(owners, np.minimum(values, 1), len(talks))
    owners, lines = _summaries(talks, "^HTTP 20[06]$", MOST_REPLIES_READ)
    for label, pattern in _CONTENT_TYPES.items():
        yield f"delivers_{label}", greatest(owners, _occurrences(lines, pattern), len(talks)) > 0


def _summaries(talks: Talks, event_pattern: str, most: int) -> tuple[Rows, pa.Array]:
    """The talks and the `info` of up to so many rows with such an event, evenly spread."""
    event = talks.column("event")
    places = np.flatnonzero(event.dictionary.matches(event_pattern).take(event.codes))
    places = places[:: len(places) // most + 1]
    return talks.of_row[places], talks.table.column_at("info", talks.rows[places]).to_arrow().fill_null("")

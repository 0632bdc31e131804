"""The rows in which a protocol's fields exist."""

import re
from collections.abc import Callable

from atena_models.engine.conditions import Condition
from atena_models.engine.display_filter.comparisons import all_of, among
from atena_models.engine.operations import Filter
from atena_parsers import events
from atena_parsers.table import Table

Scope = Callable[[Table], Condition | None]  # None stands for every row


def labels(table: Table, attr: str, pattern: str) -> list[str]:
    values = table.column(attr).dictionary.values[1:].to_pylist()
    return [value for value in values if re.fullmatch(pattern, value, re.IGNORECASE)]


def everywhere(_: Table) -> None:
    return None


def labelled(attr: str, pattern: str, label: str) -> Scope:
    return lambda table: among(attr, labels(table, attr, pattern), label)


def speaking(names: str, label: str) -> Scope:
    """A log may say TLSv1.2 or HTTP/JSON where a capture's table says TLS or HTTP."""
    return labelled("protocol", rf"(?:{names})(?:v[\d.]+)?(?:/.*)?", label)


def commands(protocol: str) -> Scope:
    return labelled("event", rf"{protocol} \D.*", f"{protocol.lower()}.request")


def without(attr: str, value: str) -> Scope:
    return lambda table: Filter(attr, "!=", value) if labels(table, attr, value) else None


def transport(name: str) -> Scope:
    return lambda _: Filter("transport", "==", name)


def header(name: str) -> Scope:
    """A later fragment has a transport, but not its header."""
    return lambda table: all_of(transport(name)(table), without("event", events.FRAGMENT)(table))


TCP, UDP, ICMP, ICMPV6 = map(header, (events.TCP, events.UDP, events.ICMP, events.ICMPV6))
ARP, NOT_ARP = transport(events.ARP), without("transport", events.ARP)
DNS_MESSAGE = labelled("event", f"DNS .*|{events.NXDOMAIN}", "dns")

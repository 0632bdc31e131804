"""Who takes part in some network rows: the leading client and server, and those on the receiving end."""

import ipaddress
from contextlib import suppress

import numpy as np

from atena_models.words.part import Part
from atena_models.words.phrases import commonest, distinct
from atena_parsers.column import NULL, Column

MOST_PARTIES = 3
MAIN_SHARE = 0.8  # of the rows: the hosts that are named account for this much
WIDEST_PREFIX = 8


def leading_parties(part: Part) -> tuple[str | None, str | None]:
    """The client and the server that take the largest part. Where two hosts call each other, who began."""
    client, server = part["client"], part["server"]
    if distinct(client) == distinct(server) == 2:
        first = np.flatnonzero(client.codes)[0]
        opener = client.dictionary.text(client.codes[first])
        if opener is not None and server.holds(opener).any():
            return opener, server.dictionary.text(server.codes[first])
    return _leader(client), _leader(server)


def _leader(hosts: Column) -> str | None:
    host, rows = commonest(hosts)
    return host if host and _is_one_machine(host) and 4 * rows >= len(hosts) else None


def flooded_host(part: Part) -> str | None:
    """The host that most rows go to. Where they are replies to forged requests, it passes for the client."""
    host, rows = commonest(part["dst_ip"])
    return host if host and _is_one_machine(host) and 3 * rows > 2 * len(part) else None


def _is_one_machine(host: str) -> bool:
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return not (address.is_multicast or address.is_unspecified or host == "255.255.255.255")
    return True


def fellows(hosts: Column, leader: str) -> tuple[str, ...]:
    """The leader, and the one or two hosts that are nearly as busy. A crowd has no such few."""
    busy = np.flatnonzero(3 * hosts.counts[1:] >= hosts.counts[1:].max()) + 1
    others = hosts.dictionary.texts(busy).to_pylist() if len(busy) <= MOST_PARTIES else []
    return tuple(dict.fromkeys([leader, *others]))


def main_hosts(hosts: Column, besides: tuple[str, ...]) -> tuple[str, ...]:
    """The few hosts that account for most rows, or else the smallest subnet that holds nearly all hosts.

    Nothing where they are scattered: naming three of a thousand would single them out.
    """
    hosts = Column(hosts.codes[~hosts.holds(*besides) & (hosts.codes != NULL)], hosts.dictionary).compacted()
    busiest = np.argsort(-hosts.counts[1:], kind="stable") + 1
    needed = 1 + int(np.searchsorted(np.cumsum(hosts.counts[busiest]), MAIN_SHARE * len(hosts)))
    if needed <= MOST_PARTIES:
        return tuple(hosts.dictionary.texts(busiest[:needed]).to_pylist())
    ordered = np.argsort(hosts.dictionary.ranks)[1:]
    trim = len(ordered) // 20
    subnet = _covering(*(str(hosts.dictionary.text(ordered[end])) for end in (trim, -1 - trim)))
    return (subnet,) if subnet else ()


def _covering(lowest: str, highest: str) -> str | None:
    try:
        low, high = ipaddress.ip_address(lowest), ipaddress.ip_address(highest)
    except ValueError:
        return None
    prefix = low.max_prefixlen - (int(low) ^ int(high)).bit_length()
    if low.version != high.version or prefix < WIDEST_PREFIX:
        return None
    return str(ipaddress.ip_network((low, prefix), strict=False))

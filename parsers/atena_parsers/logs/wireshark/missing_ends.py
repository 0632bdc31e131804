"""What a Wireshark export leaves out of a row, recovered from the rows around it. Nothing is guessed."""

import numpy as np
from numpy.typing import NDArray

from atena_parsers import events
from atena_parsers.arrays import factorize, grouped_order
from atena_parsers.column import NULL, Codes, Column, Kind, Mask
from atena_parsers.logs.column_tools import first_of
from atena_parsers.logs.wireshark.acknowledgements import acknowledged_ports, port_columns
from atena_parsers.logs.wireshark.info import Info
from atena_parsers.table import Table

_DNS = "^Standard query( 0x| [A-Z])", "^Standard query response"
# Wireshark knows these by their port, so the side that serves has it.
# Each is (protocol, its port, how a question to that port begins, how an answer from it begins).
_SERVICES = (
    ("DNS", 53, *_DNS),
    ("MDNS", 5353, *_DNS),
    ("LLMNR", 5355, *_DNS),
    ("NBNS", 137, "^(Name query|Registration|Refresh|Release) NB", r"^[\w ]+ response"),
    ("NTP", 123, ", client$", ", server$"),
    ("DHCP", 67, "^DHCP (Discover|Request|Inform|Release|Decline)", "^DHCP (Offer|ACK|NAK)"),
    ("DHCPv6", 547, "^(Solicit|Request|Confirm|Renew|Rebind|Information)", "^(Advertise|Reply)"),
    ("KRB5", 88, "^(AS|TGS)-REQ", "^((AS|TGS)-REP|KRB Error)"),
    ("SSDP", 1900, "^(M-SEARCH|NOTIFY)", "^$"),
)
_CLOSINGS = (events.FIN, events.RST)


def arp_addresses(info: Info, macs: tuple[Column, Column]) -> tuple[Column, Column]:
    """ARP's sender and target. A reply's target is whoever last spoke for the MAC address it is sent to."""
    target, asker, owner, announcer = map(info.arp, ("target", "asker", "owner", "announcer"))
    unspecified = Column.coded((target.codes != NULL).astype(np.int32), ["0.0.0.0"], Kind.ADDRESS)
    senders = first_of([asker, owner, announcer, unspecified])
    rows = np.flatnonzero(senders.codes)
    sources, destinations = (column.take(rows).to_arrow().to_pylist() for column in macs)
    latest: dict[str | None, int] = {}
    replied = np.zeros(len(senders), np.int32)
    for row, source, destination in zip(rows, sources, destinations, strict=True):
        if destination is not None:
            replied[row] = latest.get(destination, NULL)
        if owner.codes[row] == NULL:
            latest[source] = senders.codes[row]
    return senders, first_of([target, announcer, Column(replied, senders.dictionary)])


def recovered_ports(table: Table, info: Info) -> list[Column]:
    """Of each end: the port that Info states, or else one that follows from the rows around."""
    hosts, stated = table.ends("host"), tuple(map(info.port, ("src", "dst")))
    is_tcp = table.column("transport").holds(events.TCP)
    pairs = _host_pairs(hosts)
    shared = _connection_ports(hosts, pairs, stated, is_tcp, table.column("event"))
    served = _service_ports(table.column("protocol"), info)
    ports = [first_of(found) for found in zip(stated, shared, served, strict=True)]
    is_open = is_tcp & ((ports[0].codes == NULL) | (ports[1].codes == NULL))
    # Without an acknowledgement from each side, there is nothing to count.
    is_stated, is_reversed = is_tcp & (stated[0].codes != NULL), hosts[0].codes > hosts[1].codes
    in_question = is_tcp.copy()
    for rows in (is_open, is_stated & is_reversed, is_stated & ~is_reversed):
        in_question &= np.isin(pairs, pairs[rows])
    counted = acknowledged_ports(hosts, stated, table.column("length"), info, in_question)
    return [first_of(found) for found in zip(ports, counted, strict=True)]


def _service_ports(protocol: Column, info: Info) -> tuple[Column, Column]:
    """The source port of each answer, and the destination port of each question."""
    codes = np.zeros((2, len(protocol)), np.int32)
    for code, (name, _, question, answer) in enumerate(_SERVICES, 1):
        if (rows := protocol.holds(name)).any():
            codes[0, rows & info.matching(answer)] = code
            codes[1, rows & info.matching(question)] = code
    ports = [port for _, port, *_ in _SERVICES]
    return Column.coded(codes[0], ports, Kind.NUMBER), Column.coded(codes[1], ports, Kind.NUMBER)


def _host_pairs(hosts: tuple[Column, ...]) -> NDArray[np.int64]:
    """One number for both directions between two hosts."""
    src, dst = (end.codes.astype(np.int64) for end in hosts)
    return factorize(np.minimum(src, dst) << 32 | np.maximum(src, dst))[0].astype(np.int64)


def _connection_ports(
    hosts: tuple[Column, ...],
    pairs: NDArray[np.int64],
    ports: tuple[Column, ...],
    is_tcp: Mask,
    event: Column,
) -> tuple[Column, Column]:
    """Ports for TLS, HTTP and other rows whose Info has none.

    Such a row belongs to one of the connections that are open between its two hosts. It gets each port
    that all of those agree on.
    """
    src, dst = (end.codes for end in hosts)
    is_reversed = src > dst
    has_ports = (ports[0].codes != NULL) & (ports[1].codes != NULL)
    is_tcp = is_tcp & (src != dst)
    known, wanted = np.flatnonzero(is_tcp & has_ports), np.flatnonzero(is_tcp & ~has_ports)
    src_port, dst_port = (end.numbers()[known] for end in ports)
    low, high = np.where(is_reversed[known], [dst_port, src_port], [src_port, dst_port])
    connections, keys = factorize(pairs[known] << 32 | low << 16 | high)
    starts, ends = _lifetimes(connections, len(keys), known, event)

    # Sweep each pair's rows in order, with running totals over its open connections.
    places = np.concatenate([starts, wanted, ends])
    order = np.argsort(
        np.concatenate([keys >> 32, pairs[wanted], keys >> 32]) << 32 | places + 1, kind="stable"
    )
    at_wanted = np.argsort(order)[len(keys) : len(keys) + len(wanted)]

    def total(values: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.cumsum(np.concatenate([values, np.zeros(len(wanted), np.int64), -values])[order])[at_wanted]

    count = total(np.ones(len(keys), np.int64))
    agreed = []
    for port in (keys >> 16 & 0xFFFF, keys & 0xFFFF):
        mean = total(port) // np.maximum(count, 1)
        is_same = (count > 0) & (total(port) == mean * count) & (total(port**2) == mean**2 * count)
        agreed.append(np.where(is_same, mean, -1))
    found = np.full((2, len(src)), -1, np.int64)
    found[:, wanted] = np.where(is_reversed[wanted], agreed[::-1], agreed)
    return port_columns(found)


def _lifetimes(
    connections: Codes, count: int, rows: NDArray[np.intp], event: Column
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The first and last row of each connection. One that is not seen to open or close runs past the file."""
    order = grouped_order(connections)
    bounds = np.searchsorted(connections[order], np.arange(count + 1))
    first, last = rows[order[bounds[:-1]]], rows[order[bounds[1:] - 1]]

    def seen(*names: str) -> Mask:
        return np.bincount(connections[event.holds(*names)[rows]], minlength=count) > 0

    starts = np.where(event.holds(events.SYN, events.SYN_ACK)[first], first, -1)
    is_over = seen(*_CLOSINGS) | ~seen(events.ACK, events.DATA, events.SYN_ACK)
    return starts, np.where(is_over, last, len(event))

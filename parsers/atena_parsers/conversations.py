"""Who opened each conversation, and how the other side took it.

A conversation is a stream or, for rows with none, what two hosts say over one transport.
"""

import re
from enum import IntEnum
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from atena_parsers import events
from atena_parsers.addresses import GROUP_ADDRESS_PATTERN
from atena_parsers.arrays import flow_ids, in_order_of_appearance
from atena_parsers.column import NULL, Codes, Column, Kind, Mask, Rows
from atena_parsers.table import Table


class Role(IntEnum):
    """What an event says about its conversation."""

    UNKNOWN = 0
    OPENS = 1
    ANSWERS = 2
    RESETS = 3
    REJECTS = 4
    ACKNOWLEDGES = 5
    PROBES = 6
    CARRIES = 7
    ASKS = 8
    DIVERTS = 9


# fmt: off
_EVENTS_BY_ROLE: dict[Role, tuple[str | None, ...]] = {
    Role.UNKNOWN: (None, events.FRAGMENT),
    Role.OPENS: (events.SYN,),
    Role.ASKS: (
        events.ECHO_REQUEST, events.TIMESTAMP_REQUEST, events.ARP_REQUEST, events.NEIGHBOR_SOLICITATION,
        events.DNS_QUERY, events.NBNS_QUERY, events.TLS_CLIENT_HELLO,
    ),
    Role.ANSWERS: (
        events.SYN_ACK, events.ECHO_REPLY, events.TIMESTAMP_REPLY, events.ARP_REPLY,
        events.NEIGHBOR_ADVERTISEMENT, events.DNS_RESPONSE, events.NXDOMAIN, events.DNS_ERROR,
        events.NBNS_RESPONSE, events.TLS_SERVER_HELLO, "DHCP Offer", "DHCP ACK", "DHCP NAK",
    ),
    Role.RESETS: (events.RST,),
    Role.REJECTS: (events.UNREACHABLE,),
    Role.DIVERTS: (events.TIME_EXCEEDED, events.REDIRECT),
    Role.ACKNOWLEDGES: (events.ACK, events.FIN),
    Role.PROBES: (events.ODD_FLAGS,),
}
# Services that sit among the ports that clients use too.
_HIGH_SERVICE_PORTS = [1433, 1521, 1812, 1900, 2049, 3306, 3389, 3478, 5060, 5432, 5900, 6379, 8080, 8443]
# fmt: on
_ROLES = {event: role for role, members in _EVENTS_BY_ROLE.items() for event in members}
_CLIENT_ROLES = (Role.OPENS, Role.ASKS, Role.PROBES)
_SERVER_ROLES = (Role.ANSWERS, Role.REJECTS, Role.DIVERTS)
_OUTCOMES = (events.ACCEPTED, events.REFUSED, events.UNANSWERED)
FIRST_UNPRIVILEGED_PORT = 1024
FIRST_EPHEMERAL_PORT = 32768
# A scanner repeats a bare ACK once or twice. More than that is one side of a real transfer.
_MOST_PROBES = 3


def _role(event: str | None) -> Role:
    if event in _ROLES:
        return _ROLES[event]
    if re.fullmatch(r"(HTTP|FTP|SMTP) \d{3}", str(event)):
        return Role.ANSWERS
    return Role.ASKS if re.fullmatch(r"(HTTP|FTP|SMTP) [A-Z]+", str(event)) else Role.CARRIES


def streams_by_ports(table: Table) -> Column:
    """A stream for each pair of addresses and ports, for logs that do not number their own."""
    hosts, ports = table.ends("host"), table.ends("port")
    rows = np.flatnonzero(np.all([end.codes != NULL for end in (*hosts, *ports)], axis=0))
    src_port, dst_port = (end.take(rows).numbers().astype(np.uint16) for end in ports)
    transport = table.column("transport").codes[rows]
    flows, _ = flow_ids((hosts[0].codes[rows], hosts[1].codes[rows]), (src_port, dst_port), transport)
    numbers, first_rows = in_order_of_appearance(flows)
    codes = np.zeros(len(table), np.int32)
    codes[rows] = numbers + 1
    return Column.coded(codes, np.arange(len(first_rows)), Kind.NUMBER)


class Conversations:
    """The per-conversation attributes of a network table."""

    def __init__(self, table: Table) -> None:
        self.src, self.dst = table.ends("host")
        self.src_port, self.dst_port = table.ends("port")
        self.transport = table.column("transport")
        event = table.column("event")
        roles = np.array([_role(text) for text in event.dictionary.values.to_pylist()], np.uint8)
        self.roles = roles.take(event.codes)
        self.ids, self.count = self._identify(table.column("stream"))

    def client(self) -> Column:
        return self._end(self.src, self.dst)

    def server(self) -> Column:
        return self._end(self.dst, self.src)

    def service_port(self) -> Column:
        shared = self._end(self.dst_port, self.src_port)
        if self.src_port.codes.any():
            return shared
        # With no source ports, all that two hosts exchange is one conversation, whatever ports it tries.
        is_own = ~self._from_server() & (self.dst_port.codes != NULL)
        return Column(np.where(is_own, self.dst_port.codes, shared.codes), shared.dictionary)

    def outcome(self) -> Column:
        seen = np.zeros((len(Role), 2, self.count), np.bool_)
        seen[self.roles, self._from_server().view(np.uint8), self.ids] = True
        by_client, by_server = seen[:, 0], seen[:, 1]
        either = by_client | by_server
        # One side of a TCP connection is enough to show that the other accepted it.
        acknowledgements = np.bincount(self.ids[self.roles == Role.ACKNOWLEDGES], minlength=self.count)
        established = (
            either[Role.CARRIES]
            | either[Role.ASKS]
            | (by_client[Role.OPENS] & by_client[Role.ACKNOWLEDGES])
            | ((acknowledgements > _MOST_PROBES) & ~by_server[Role.RESETS])
        )
        is_tcp = self._is_tcp | either[Role.OPENS] | either[Role.ACKNOWLEDGES]  # a log may name no transport
        replied = by_server[[Role.UNKNOWN, Role.CARRIES, Role.ASKS, Role.ACKNOWLEDGES]].any(axis=0)
        accepted = either[Role.ANSWERS] | replied | (is_tcp & established)
        refused = by_server[Role.RESETS] | either[Role.REJECTS]
        unanswered = either[Role.UNKNOWN + 1 :].any(axis=0)
        outcomes = np.select([accepted, refused, unanswered], [1, 2, 3], NULL).astype(np.int32)
        outcomes[self._is_announcement | (self.src.codes[self._telling_rows] == NULL)] = NULL
        return Column.coded(outcomes.take(self.ids), _OUTCOMES, Kind.LABEL)

    def _identify(self, stream: Column) -> tuple[Codes, int]:
        ids = stream.codes.copy()
        rows = np.flatnonzero(ids == NULL)
        no_port = np.zeros(len(rows), np.uint16)
        hosts = self.src.codes[rows], self.dst.codes[rows]
        pairs, _ = flow_ids(hosts, (no_port, no_port), self.transport.codes[rows])
        ids[rows] = pairs + len(stream.dictionary)
        return ids, int(ids.max(initial=-1)) + 1

    @cached_property
    def _telling_rows(self) -> Rows:
        """For each conversation, the first of the rows that best show its direction."""
        size = len(self.ids)
        weakness = np.full(len(Role), 2, np.int64)
        weakness[[Role.OPENS, Role.ASKS, Role.ANSWERS, Role.PROBES]] = 0, 1, 1, 1
        weakness[[Role.REJECTS, Role.DIVERTS]] = 3  # an ICMP error may come from a router on the way
        best = np.full(self.count, 4 * size, np.int64)
        np.minimum.at(best, self.ids, (weakness * size)[self.roles] + np.arange(size))
        return best % max(size, 1)

    @cached_property
    def _is_tcp(self) -> Mask:
        return self.transport.take(self._telling_rows).holds(events.TCP)

    @cached_property
    def _is_announcement(self) -> Mask:
        """Sent to a multicast or broadcast address, or by ARP to its own sender: no answer is due."""
        rows = self._telling_rows
        src, dst = self.src.codes[rows], self.dst.codes[rows]
        candidates = np.zeros(len(self.dst.dictionary), np.bool_)
        candidates[dst[~self._is_tcp]] = True
        candidates[self.src.codes] = False  # an address that sends is a host, even if it ends in .255
        texts = self.dst.dictionary.values.filter(candidates)
        candidates[candidates] = pc.match_substring_regex(texts, GROUP_ADDRESS_PATTERN).fill_null(False)
        is_arp = self.transport.take(rows).holds(events.ARP)
        return np.where(is_arp, src == dst, candidates[dst] & ~self._is_tcp)

    @cached_property
    def _told_by_server(self) -> Mask:
        """For each conversation, whether its telling row came from the server."""
        rows = self._telling_rows
        roles = self.roles[rows]
        ports = self.src_port.dictionary.numbers
        port_class = np.searchsorted([FIRST_UNPRIVILEGED_PORT, FIRST_EPHEMERAL_PORT], ports, side="right")
        port_class[np.isin(ports, _HIGH_SERVICE_PORTS)] = 0
        src, dst = port_class[self.src_port.codes[rows]], port_class[self.dst_port.codes[rows]]
        # The first sender is the client, unless the ports say otherwise. TCP with no handshake in sight
        # was joined midway, so there a weaker hint will do.
        is_midway = self._is_tcp & (roles != Role.UNKNOWN)
        by_ports = (src < dst) & ((src == 0) | is_midway)
        by_server: Mask = np.select(
            [np.isin(roles, _CLIENT_ROLES), np.isin(roles, _SERVER_ROLES), roles == Role.RESETS],
            [False, True, (dst > 0) | (src == 0)],
            by_ports,
        )
        return by_server & ~self._is_announcement

    def _end_codes(self, near: Column, far: Column) -> Codes:
        rows = self._telling_rows
        return np.where(self._told_by_server, far.codes[rows], near.codes[rows])

    def _end(self, near: Column, far: Column) -> Column:
        return Column(self._end_codes(near, far).take(self.ids), near.dictionary)

    def _from_server(self) -> Mask:
        from_server: Mask = self.src.codes != self._end_codes(self.src, self.dst)[self.ids]
        looped = np.flatnonzero(self.src.codes == self.dst.codes)
        client_ports = self._end_codes(self.src_port, self.dst_port)[self.ids[looped]]
        from_server[looped] = self.src_port.codes[looped] != client_ports
        return from_server

"""Who opened each conversation, and how the other side took it.

A conversation is a stream or, for rows with none, what two hosts say over one transport.
"""

import re
from enum import IntEnum
from functools import cached_property

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from atena_parsers import events
from atena_parsers.column import NULL, Codes, Column, Kind, Mask, Rows
from atena_parsers.grouping import flow_ids, numbered_by_appearance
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
    EXPIRES = 9


_ROLES = {
    None: Role.UNKNOWN,
    events.SYN: Role.OPENS,
    events.RST: Role.RESETS,
    events.UNREACHABLE: Role.REJECTS,
    events.TIME_EXCEEDED: Role.EXPIRES,
    events.REDIRECT: Role.EXPIRES,
    events.ACK: Role.ACKNOWLEDGES,
    events.FIN: Role.ACKNOWLEDGES,
    events.ODD_FLAGS: Role.PROBES,
    events.FRAGMENT: Role.UNKNOWN,
    **dict.fromkeys(
        (events.ECHO_REQUEST, events.TIMESTAMP_REQUEST, events.ARP_REQUEST, events.DNS_QUERY), Role.ASKS
    ),
    events.TLS_CLIENT_HELLO: Role.ASKS,
    **dict.fromkeys(
        (events.SYN_ACK, events.ECHO_REPLY, events.TIMESTAMP_REPLY, events.ARP_REPLY), Role.ANSWERS
    ),
    **dict.fromkeys(
        (events.DNS_RESPONSE, events.NXDOMAIN, events.DNS_ERROR, events.TLS_SERVER_HELLO), Role.ANSWERS
    ),
}
_OUTCOMES = (events.ACCEPTED, events.REFUSED, events.UNANSWERED)
_GROUP_ADDRESS = r"^(22[4-9]|23\d)\.\d+\.\d+\.\d+$|\.255$|^ff[0-9a-f]{2}:"
_FIRST_UNPRIVILEGED_PORT = 1024
_FIRST_EPHEMERAL_PORT = 32768
# A scanner repeats a bare ACK once or twice. More than that is one side of a real transfer.
_MOST_PROBES = 3


def _role(event: str | None) -> Role:
    if event in _ROLES:
        return _ROLES[event]
    if re.fullmatch(r"(HTTP|FTP|SMTP) \d{3}", str(event)):
        return Role.ANSWERS
    return Role.ASKS if re.fullmatch(r"(HTTP|FTP|SMTP) [A-Z]+", str(event)) else Role.CARRIES


def _has_label(column: Column, *labels: str) -> Mask:
    """For each code, whether it stands for one of the labels."""
    return np.array([value in labels for value in column.dictionary.values.to_pylist()])


def streams_by_ports(table: Table) -> Column:
    """A stream for each pair of addresses and ports, for logs that do not number their own."""
    hosts, ports = table.ends("host"), table.ends("port")
    rows = np.flatnonzero(np.all([end.codes != NULL for end in (*hosts, *ports)], axis=0))
    src_port, dst_port = (end.dictionary.numbers.astype(np.uint16)[end.codes[rows]] for end in ports)
    transport = table.column("transport").codes[rows]
    flows, _ = flow_ids((hosts[0].codes[rows], hosts[1].codes[rows]), (src_port, dst_port), transport)
    numbers, count = numbered_by_appearance(flows)
    codes = np.zeros(len(table), np.int32)
    codes[rows] = numbers + 1
    return Column.coded(codes, np.arange(count), Kind.NUMBER)


class Conversations:
    """The per-conversation attributes of a network table."""

    def __init__(self, table: Table) -> None:
        self.src, self.dst = table.ends("host")
        self.src_port, self.dst_port = table.ends("port")
        self.transport = table.column("transport")
        event = table.column("event")
        self.roles = np.array([_role(text) for text in event.dictionary.values.to_pylist()], np.uint8)[
            event.codes
        ]
        self.ids, self.count = self._identify(table.column("stream"))

    def client(self) -> Column:
        return self._end(self.src, self.dst)

    def server(self) -> Column:
        return self._end(self.dst, self.src)

    def service_port(self) -> Column:
        return self._end(self.dst_port, self.src_port)

    def outcome(self) -> Column:
        row, _ = self._opening
        from_server = self._from_server()
        seen = np.zeros((len(Role), 2, self.count), np.bool_)
        seen[self.roles, from_server.view(np.uint8), self.ids] = True
        either = seen.any(axis=1)
        # In a log that names no transport, the flags give TCP away.
        is_tcp = _has_label(self.transport, events.TCP)[self.transport.codes[row]]
        is_tcp |= either[[Role.OPENS, Role.RESETS, Role.ACKNOWLEDGES]].any(axis=0)
        acknowledgements = np.bincount(self.ids[self.roles == Role.ACKNOWLEDGES], minlength=self.count)
        established = (
            either[Role.CARRIES]
            | either[Role.ASKS]
            | (seen[Role.OPENS, 0] & seen[Role.ACKNOWLEDGES, 0])
            | ((acknowledgements > _MOST_PROBES) & ~seen[Role.RESETS, 1])
        )
        replied = seen[[Role.UNKNOWN, Role.CARRIES, Role.ASKS, Role.ACKNOWLEDGES], 1].any(axis=0)
        accepted = either[Role.ANSWERS] | replied | (is_tcp & established)
        refused = seen[Role.RESETS, 1] | either[Role.REJECTS]
        unanswered = either[Role.UNKNOWN + 1 :].any(axis=0)
        outcomes = np.select([accepted, refused, unanswered], [1, 2, 3], NULL).astype(np.int32)
        outcomes[self._expecting_no_answer(np.flatnonzero((outcomes == 3) & ~is_tcp))] = NULL
        outcomes[self.src.codes[row] == NULL] = NULL
        return Column.coded(outcomes[self.ids], _OUTCOMES, Kind.LABEL)

    def _identify(self, stream: Column) -> tuple[Codes, int]:
        ids = stream.codes.copy()
        rows = np.flatnonzero(ids == NULL)
        no_port = np.zeros(len(rows), np.uint16)
        hosts = self.src.codes[rows], self.dst.codes[rows]
        pairs, _ = flow_ids(hosts, (no_port, no_port), self.transport.codes[rows])
        ids[rows] = pairs + len(stream.dictionary)
        return ids, int(ids.max(initial=-1)) + 1

    @cached_property
    def _opening(self) -> tuple[Rows, Mask]:
        """For each conversation, the row that best shows its direction, and whether the server sent it."""
        size = len(self.ids)
        # An ICMP error may come from a router, so it is the last resort.
        weakness = np.full(len(Role), 2, np.int64)
        weakness[[Role.OPENS, Role.ASKS, Role.ANSWERS, Role.PROBES]] = 0, 1, 1, 1
        weakness[[Role.REJECTS, Role.EXPIRES]] = 3
        best = np.full(self.count, 4 * size, np.int64)
        np.minimum.at(best, self.ids, (weakness * size)[self.roles] + np.arange(size))
        row = best % max(size, 1)
        role = self.roles[row]
        guessed = np.where(best >= 2 * size, self._looks_like_server(row), False)
        return row, guessed | np.isin(role, [Role.ANSWERS, Role.REJECTS, Role.EXPIRES])

    def _looks_like_server(self, rows: Rows) -> Mask:
        """With no handshake in sight: the lower class of port serves, or else the side that resets."""
        bounds = [_FIRST_UNPRIVILEGED_PORT, _FIRST_EPHEMERAL_PORT]
        port_class = np.searchsorted(bounds, self.src_port.dictionary.numbers, side="right")
        src, dst = port_class[self.src_port.codes[rows]], port_class[self.dst_port.codes[rows]]
        roles = self.roles[rows]
        # A log row with no event is a whole flow, written from the side that began it.
        lower = np.where(roles == Role.UNKNOWN, (src == 0) & (dst > 0), src < dst)
        return np.asarray(lower | ((roles == Role.RESETS) & ((dst > 0) | (src == 0))))

    def _end_codes(self, near: Column, far: Column) -> NDArray[np.int32]:
        row, by_server = self._opening
        return np.where(by_server, far.codes[row], near.codes[row])

    def _end(self, near: Column, far: Column) -> Column:
        return Column(self._end_codes(near, far)[self.ids], near.dictionary)

    def _from_server(self) -> Mask:
        other_host = self.src.codes != self._end_codes(self.src, self.dst)[self.ids]
        other_port = self.src_port.codes != self._end_codes(self.src_port, self.dst_port)[self.ids]
        return np.asarray(other_host | other_port)

    def _expecting_no_answer(self, ids: Rows) -> Rows:
        """Announcements: to a multicast or broadcast address, or from a host to itself."""
        rows = self._opening[0][ids]
        to_group = pc.match_substring_regex(self.dst.take(rows).to_arrow(), _GROUP_ADDRESS).fill_null(False)
        to_self = (self.src.codes[rows] == self.dst.codes[rows]) & (self.src_port.codes[rows] == NULL)
        return ids[np.asarray(to_group) | to_self]

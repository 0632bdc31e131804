"""`outcome`, `client`, `server` and `service_port`, where one row tells them. Else the conversations do."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from atena_parsers import events
from atena_parsers.addresses import GROUP_ADDRESS_PATTERN
from atena_parsers.column import NULL, Column, unified
from atena_parsers.conversations import FIRST_UNPRIVILEGED_PORT
from atena_parsers.logs.column_tools import constant, matching
from atena_parsers.logs.mapping.aliases import key
from atena_parsers.logs.mapping.mapped_log import MappedLog
from atena_parsers.logs.values import patterns
from atena_parsers.logs.values.connection_states import state_outcome
from atena_parsers.logs.values.tcp_flags import answer_outcome, of_flags
from atena_parsers.table import Lazy, Source, Table

_REFUSING = re.compile(r"deny|denied|drop|block|reject|refus|discard|reset-|prevent", re.IGNORECASE)
_ACCEPTING = re.compile(r"allow|accept|permit|pass|built|open|close|(client|server)-rst", re.IGNORECASE)
_BARE_PACKET = 60  # bytes: a reset fills no more than the shortest Ethernet frame
_ENDS = {
    "client": ("src_ip", "dst_ip"),
    "server": ("dst_ip", "src_ip"),
    "service_port": ("dst_port", "src_port"),
}


def outcome_sources(log: MappedLog) -> dict[str, Source]:
    sources: dict[str, Source] = {}
    is_exchanges = log.is_exchanges and not _is_one_way(log)
    if is_exchanges or "action" in log.fields:
        sources["outcome"] = Lazy(partial(_outcome, log))
    if is_exchanges:
        sources |= {name: Lazy(partial(_end, log, *ends)) for name, ends in _ENDS.items()}
    return sources


def _is_one_way(log: MappedLog) -> bool:
    """NetFlow leaves the count of replies at 0: the answer to a flow is a row of its own."""
    if "packets_back" not in log.fields or {"state", "flags_back"} & log.fields.keys():
        return False
    replies = log.fields["packets_back"]
    is_netflow = "flags" in log.fields or key(replies.name) in ("opkt", "outpkts")
    return is_netflow and not replies.counts.numbers().any()


def _outcome(log: MappedLog, table: Table) -> Column:
    found = log.read("action", lambda text: events.REFUSED if _REFUSING.search(text) else None)
    found += log.read("state", state_outcome)
    found += log.read("login", lambda text: events.ACCEPTED if patterns.is_true(text) else events.REFUSED)
    if flags := log.fields.get("flags_back"):
        found.append(of_flags(flags, answer_outcome))
    if "packets_back" in log.fields and not _is_one_way(log):
        found += _replies(log, table)
    is_question = table.column("event").holds(events.DNS_QUERY)
    for role in log.fields.keys() & {"dns_code", "http_status", "reply_code", "cipher"}:
        found.append(constant(events.ACCEPTED, log.fields[role].is_filled & ~is_question))
    if log.names_originator:
        found.append(constant(events.UNANSWERED, is_question))  # Zeek waits for the answer before it logs
    found += log.read("action", lambda text: events.ACCEPTED if _ACCEPTING.search(text) else None)
    outcome = log.first(found)
    is_announcement = matching(table.column("dst_ip"), GROUP_ADDRESS_PATTERN)  # it expects no answer
    return outcome.null_unless(~(is_announcement & outcome.holds(events.UNANSWERED)))


def _replies(log: MappedLog, table: Table) -> Iterator[Column]:
    counts = log.fields["packets_back"].counts
    packets = counts.numbers()
    yield constant(events.UNANSWERED, (packets == 0) & (counts.codes != NULL))
    size = log.fields["bytes_back"].counts.numbers() if "bytes_back" in log.fields else 0
    is_tcp = table.column("transport").holds(events.TCP)
    yield constant(events.ACCEPTED, (packets > 0) & (~is_tcp | (size > _BARE_PACKET * packets)))


def _end(log: MappedLog, near: str, far: str, table: Table) -> Column:
    if log.names_originator:
        return table.column(near)
    src, dst = (table.column(name).numbers() for name in ("src_port", "dst_port"))
    is_from_server = (src > 0) & (src < FIRST_UNPRIVILEGED_PORT) & (dst >= FIRST_UNPRIVILEGED_PORT)
    if "direction" in log.fields:
        is_from_server |= log.fields["direction"].texts.holds("to_client")
    usual, reverse = unified(table.column(near), table.column(far))
    return Column(np.where(is_from_server, reverse.codes, usual.codes), usual.dictionary)

"""`outcome`, `client`, `server` and `service_port`, where one row tells them. Else the conversations do."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow.compute as pc

from atena_parsers import events
from atena_parsers.addresses import GROUP_ADDRESS_PATTERN
from atena_parsers.column import NULL, Column, Mask, unified
from atena_parsers.logs.clues import STATES, Clues, is_true
from atena_parsers.logs.fields import constant, integers, only, where
from atena_parsers.logs.flags import of_flags
from atena_parsers.logs.mapped import MappedLog
from atena_parsers.table import Lazy, Source, Table

_REFUSING = re.compile(r"deny|denied|drop|block|reject|refus|discard|reset-|prevent", re.IGNORECASE)
_ACCEPTING = re.compile(r"allow|accept|permit|pass|built|open|close|(client|server)-rst", re.IGNORECASE)
_BARE_PACKET = 60  # bytes: a reset fills no more than the shortest Ethernet frame
_FIRST_UNPRIVILEGED_PORT = 1024
_ENDS = {
    "client": ("src_ip", "dst_ip"),
    "server": ("dst_ip", "src_ip"),
    "service_port": ("dst_port", "src_port"),
}


def outcome_sources(log: MappedLog, clues: Clues) -> dict[str, Source]:
    sources: dict[str, Source] = {}
    is_exchanges = clues.is_exchanges and not _is_one_way(log)
    if is_exchanges or "action" in log.fields:
        sources["outcome"] = Lazy(partial(_outcome, log, clues))
    if is_exchanges:
        sources |= {name: Lazy(partial(_end, log, clues, *ends)) for name, ends in _ENDS.items()}
    return sources


def _is_one_way(log: MappedLog) -> bool:
    """NetFlow leaves the count of replies at 0: the answer to a flow is a row of its own."""
    if "packets_back" not in log.fields or {"state", "flags_back"} & log.fields.keys():
        return False
    return "flags" in log.fields and not integers(log.fields["packets_back"].counts).any()


def _outcome(log: MappedLog, clues: Clues, table: Table) -> Column:
    found = log.read("action", lambda text: events.REFUSED if _REFUSING.search(text) else None)
    found += log.read("state", lambda text: STATES[text][1] if text in STATES else None)
    found += log.read("login", lambda text: events.ACCEPTED if is_true(text) else events.REFUSED)
    if flags := log.fields.get("flags_back"):
        found.append(of_flags(flags, _answer))
    if "packets_back" in log.fields and not _is_one_way(log):
        found += _replies(log, table)
    is_question = where(table.column("event"), events.DNS_QUERY.__eq__)
    for role in log.fields.keys() & {"dns_code", "http_status", "reply_code", "cipher"}:
        found.append(constant(events.ACCEPTED, log.fields[role].is_filled & ~is_question))
    if clues.names_originator:
        found.append(constant(events.UNANSWERED, is_question))  # Zeek waits for the answer before it logs
    found += log.read("action", lambda text: events.ACCEPTED if _ACCEPTING.search(text) else None)
    outcome = log.first(found)
    return only(outcome, ~(_is_to_group(table) & where(outcome, events.UNANSWERED.__eq__)))


def _is_to_group(table: Table) -> Mask:
    """Announcements to a multicast or broadcast address expect no answer."""
    hosts = table.column("dst_ip")
    matches: Mask = np.asarray(
        pc.match_substring_regex(hosts.dictionary.values, GROUP_ADDRESS_PATTERN).fill_null(False)
    )
    return matches[hosts.codes]


def _replies(log: MappedLog, table: Table) -> Iterator[Column]:
    counts = log.fields["packets_back"].counts
    packets = integers(counts)
    yield constant(events.UNANSWERED, (packets == 0) & (counts.codes != NULL))
    size = integers(log.fields["bytes_back"].counts) if "bytes_back" in log.fields else 0
    is_tcp = where(table.column("transport"), events.TCP.__eq__)
    yield constant(events.ACCEPTED, (packets > 0) & (~is_tcp | (size > _BARE_PACKET * packets)))


def _answer(bits: int) -> str | None:
    if bits & events.SYN_BIT:
        return events.ACCEPTED
    return events.REFUSED if bits & events.RST_BIT and not bits & events.PSH_BIT else None


def _end(log: MappedLog, clues: Clues, near: str, far: str, table: Table) -> Column:
    if clues.names_originator:
        return table.column(near)
    src, dst = (integers(table.column(name)) for name in ("src_port", "dst_port"))
    is_from_server = (src > 0) & (src < _FIRST_UNPRIVILEGED_PORT) & (dst >= _FIRST_UNPRIVILEGED_PORT)
    if "direction" in log.fields:
        is_from_server |= where(log.fields["direction"].texts, "to_client".__eq__)
    usual, reverse = unified(table.column(near), table.column(far))
    return Column(np.where(is_from_server, reverse.codes, usual.codes), usual.dictionary)

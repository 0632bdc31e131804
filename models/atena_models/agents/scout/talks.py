"""A table summed up as talks: what one client and one server said over one stream or transport.

The agent thinks on talks, not rows. Every filter that it uses to isolate a lead keeps talks whole.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from atena_models.engine.selection import Selection
from atena_parsers import events
from atena_parsers.column import NULL, Codes, Column, Mask, Rows, unified
from atena_parsers.grouping import Ids, dense_ids, in_order_of_appearance, paired_ids, representatives

MOST_TALKS = 25_000
_NAMING_PROTOCOLS = ("DNS", "MDNS", "LLMNR", "NBNS")


@dataclass(frozen=True, eq=False)
class Talks:
    """Talks are numbered in the order of their first rows."""

    selection: Selection
    rows: Rows  # the rows that are thought on, ascending
    of_row: Ids  # for each of `rows`, its talk
    from_client: Mask  # for each of `rows`
    first: Rows  # for each talk, its first row
    keys: dict[str, Column]  # for each talk, the attributes that its rows share

    def __len__(self) -> int:
        return len(self.first)

    def total(self, where: Mask | None = None) -> NDArray[np.float64]:
        """How many rows each talk has, or how many of some of `rows`."""
        owners = self.of_row if where is None else self.of_row[where]
        return np.bincount(owners, minlength=len(self)).astype(float)

    def codes(self, attr: str) -> Codes:
        """An attribute of `rows`."""
        codes = self.selection.table.column(attr).codes
        return codes if len(codes) == len(self.rows) else codes.take(self.rows)


def talks_of(selection: Selection) -> Talks:
    table, rows = selection.table, selection.rows
    rows = rows[table.column("client").codes.take(rows) != NULL]
    talks = _talks(selection, rows)
    if len(talks) > MOST_TALKS:
        talks = _talks(selection, rows[_survivors(talks).take(talks.of_row)])
    return talks


def _talks(selection: Selection, rows: Rows) -> Talks:
    table = selection.table

    def at(column: Column) -> Column:
        return column if len(column) == len(rows) else column.take(rows)

    source, client, server = map(at, unified(table.ends("host")[0], *map(table.column, ("client", "server"))))
    from_client = source.codes == client.codes
    if len(loopback := np.flatnonzero(client.codes == server.codes)):
        dst_port, service_port = (table.column(a).take(rows[loopback]) for a in ("dst_port", "service_port"))
        from_client[loopback] = dst_port.same_as(service_port)
    src_mac, dst_mac = map(at, table.ends("mac"))
    is_naming = at(table.column("protocol")).holds(*_NAMING_PROTOCOLS)
    shared = {
        "client": client,
        "server": server,
        "transport": at(table.column("transport")),
        "client_mac": Column(np.where(from_client, src_mac.codes, dst_mac.codes), src_mac.dictionary),
        "server_mac": Column(np.where(from_client, dst_mac.codes, src_mac.codes), src_mac.dictionary),
        "domain": at(table.column("domain")).null_unless(is_naming),
    }
    uniform = _split_until_uniform(at(table.column("stream")), list(shared.values()))
    ids, first = in_order_of_appearance(uniform)
    keys = {name: column.take(first) for name, column in shared.items()}
    keys |= {name: table.column(name).take(rows[first]) for name in ("service_port", "outcome")}
    return Talks(selection, rows, ids.astype(np.intp), from_client, rows[first], keys)


def _split_until_uniform(stream: Column, others: list[Column]) -> Ids:
    """Ids for the combinations of all the columns. Most streams are uniform, and only the rest pay."""
    ids, count = dense_ids(stream.codes, len(stream.dictionary))
    example = representatives(ids, count)
    odd = np.zeros(len(ids), np.bool_)
    for column in others:
        odd |= column.codes.take(example).take(ids) != column.codes
    places = np.flatnonzero(odd)
    split, splits = ids[places], count
    for column in others:
        split, splits = paired_ids(split, splits, column.codes[places], len(column.dictionary))
    ids = ids.astype(np.intp)
    ids[places] = count + split
    return ids


def _survivors(talks: Talks) -> Mask:
    """Thin the busiest servers and clients first, so that what is rare stays whole."""
    crowd = np.ones(len(talks), np.intp)
    for pair in (("server", "domain"), ("client", "service_port")):
        host, detail = (talks.keys[name] for name in pair)
        ids, _ = paired_ids(host.codes, len(host.dictionary), detail.codes, len(detail.dictionary))
        crowd = np.maximum(crowd, np.bincount(ids).take(ids))
    tickets = crowd * np.random.default_rng(0).random(len(talks))
    kept: Mask = tickets < np.partition(tickets, MOST_TALKS)[MOST_TALKS]
    return kept


def is_arp(talks: Talks) -> Mask:
    return talks.keys["transport"].holds(events.ARP)

"""A table summed up as talks: what one client and one server said over one stream or transport.

The agent thinks on talks, not rows. Every filter that it uses to isolate a lead keeps talks whole.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from atena_models.engine.grouping import paired
from atena_models.engine.selection import Selection
from atena_parsers.arrays import Ids, dense_ids, in_order_of_appearance, paired_ids, representatives
from atena_parsers.column import NULL, Column, Mask, Rows, unified
from atena_parsers.table import Table

MOST_TALKS = 25_000
NAMING_PROTOCOLS = ("DNS", "MDNS", "LLMNR", "NBNS")


@dataclass(frozen=True, eq=False)
class Talks:
    """Talks are numbered in the order of their first rows."""

    selection: Selection
    rows: Rows  # the rows that are thought on, ascending
    of_row: Rows  # for each of `rows`, its talk
    from_client: Mask  # for each of `rows`
    first: Rows  # for each talk, its first row
    keys: dict[str, Column]  # for each talk, the attributes that its rows share

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def sizes(self) -> NDArray[np.float64]:
        """How many rows each talk has."""
        return np.bincount(self.of_row, minlength=len(self)).astype(float)

    @property
    def table(self) -> Table:
        return self.selection.table

    def column(self, attr: str) -> Column:
        """An attribute of `rows`."""
        return self.table.column_at(attr, self.rows)


def talks_of(selection: Selection) -> Talks:
    table, rows = selection.table, selection.rows
    if not (has_client := table.column_at("client", rows).codes != NULL).all():
        rows = rows[has_client]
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
    src_mac, dst_mac = table.ends_at("mac", rows)
    if not dst_mac.codes.any():  # a cooked capture shows only the sender's, which would cut each talk in two
        src_mac = dst_mac
    is_naming = at(table.column("protocol")).holds(*NAMING_PROTOCOLS)
    shared = {
        "client": client,
        "server": server,
        "transport": at(table.column("transport")),
        "service_port": at(table.column("service_port")),
        "client_mac": Column(np.where(from_client, src_mac.codes, dst_mac.codes), src_mac.dictionary),
        "server_mac": Column(np.where(from_client, dst_mac.codes, src_mac.codes), src_mac.dictionary),
        "domain": at(table.column("domain")).null_unless(is_naming),
    }
    uniform = _split_until_uniform(at(table.column("stream")), list(shared.values()))
    ids, first = in_order_of_appearance(uniform)
    keys = {name: column.take(first) for name, column in shared.items()}
    keys["outcome"] = table.column("outcome").take(rows[first])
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
        ids, _ = paired(*(talks.keys[name] for name in pair))
        crowd = np.maximum(crowd, np.bincount(ids).take(ids))
    tickets = crowd * np.random.default_rng(0).random(len(talks))
    kept: Mask = tickets < np.partition(tickets, MOST_TALKS)[MOST_TALKS]
    return kept

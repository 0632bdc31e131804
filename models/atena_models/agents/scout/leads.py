"""Leads: every set of talks that one to three equality filters can isolate, with features to judge it by."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from atena_models.agents.scout.talks import Talks
from atena_models.agents.scout.traits import Named, Numbers, Traits, evenness, scaled
from atena_models.engine.operations import Filter
from atena_parsers.column import NULL, Codes, Column, Rows
from atena_parsers.grouping import Ids, dense_ids, grouped_order, paired_ids

FEWEST_ROWS = 3
# Where two patterns isolate the same talks, the earlier one names the lead.
PATTERNS = (
    ("host",),
    ("host", "host"),
    ("client",),
    ("server",),
    ("domain",),
    ("mac",),
    ("host", "transport"),
    ("service_port",),
    ("client", "service_port"),
    ("client", "transport"),
    ("server", "service_port"),
    ("mac", "transport"),
    ("client", "domain"),
    ("server", "outcome"),
    ("client", "server"),
    ("client", "server", "service_port"),
)
# How a lead began tells who is hostile: an exploit comes in to a service, and a lure is fetched.
_OPENING_TRAITS = (
    *("private_client", "private_server", "low_port", "accepted", "tcp", "arp", "named"),
    *("is_web", "is_windows", "is_login", "is_bare", "largest_up", "upload", "server_fan_out"),
)
_ENDS = {"host": ("client", "server"), "mac": ("client_mac", "server_mac")}


@dataclass(frozen=True, eq=False)
class Leads:
    talks: Talks
    members: Rows  # the talks of lead 0 in order, then those of lead 1, ...
    starts: Rows  # where each lead's members begin
    patterns: NDArray[np.intp]
    values: Codes  # [lead, filter]

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        return np.diff(self.starts, append=len(self.members))

    @cached_property
    def owners(self) -> Ids:
        return np.repeat(np.arange(len(self)), self.sizes)

    def talks_in(self, lead: int) -> Rows:
        return self.members[self.starts[lead] :][: self.sizes[lead]]

    def sum(self, by_talk: Numbers) -> Numbers:
        return np.add.reduceat(by_talk.astype(np.float32).take(self.members), self.starts)

    def peak(self, by_talk: Numbers) -> Numbers:
        return np.maximum.reduceat(by_talk.astype(np.float32).take(self.members), self.starts)

    def filters(self, lead: int) -> tuple[Filter, ...]:
        named = zip(PATTERNS[self.patterns[lead]], self.values[lead].tolist(), strict=False)
        return tuple(
            Filter(attr, "==", _column(self.talks, attr).dictionary.text(code)) for attr, code in named
        )

    def overlap(self, target: Rows) -> tuple[Numbers, Numbers]:
        """Each lead's precision and recall for some rows.

        Recall is the lesser of that by rows and that by talks, or one long download would pass for an attack.
        """
        hits = self.talks.total(where=np.isin(self.talks.rows, target, assume_unique=True))
        recalls = [self.sum(weights) / max(weights.sum(), 1) for weights in (hits, np.log1p(hits))]
        return self.sum(hits) / self.sum(self.talks.total()), np.minimum(*recalls)


def _column(talks: Talks, attr: str) -> Column:
    return talks.keys[_ENDS.get(attr, (attr,))[0]]


def leads_of(talks: Talks) -> Leads:
    rows = talks.total()
    tags = np.random.default_rng(0).integers(2**63, size=len(talks), dtype=np.uint64)
    seen = np.empty(0, np.uint64)
    members, sizes, patterns, values = [], [], [], []
    for index, pattern in enumerate(PATTERNS):
        owned, codes = _memberships(talks, pattern)
        ids, count = _combined(talks, pattern, codes)
        signatures = np.zeros(count, np.uint64)  # equal for equal sets of talks
        np.add.at(signatures, ids, tags[owned])
        is_new = np.zeros(count, np.bool_)
        is_new[np.unique(signatures, return_index=True)[1]] = True
        is_new &= ~np.isin(signatures, seen) & (np.bincount(ids, rows[owned], count) >= FEWEST_ROWS)
        seen = np.concatenate([seen, signatures[is_new]])
        order = np.flatnonzero(is_new.take(ids))
        order = order[grouped_order(ids[order])]
        members.append(owned[order])
        sizes.append(np.bincount(ids, minlength=count)[is_new])
        patterns.append(np.full(len(sizes[-1]), index))
        values.append(np.pad(codes[order[np.cumsum(sizes[-1]) - sizes[-1]]], ((0, 0), (0, 3 - len(pattern)))))
    all_sizes = np.concatenate(sizes)
    starts = np.cumsum(all_sizes) - all_sizes
    return Leads(talks, np.concatenate(members), starts, np.concatenate(patterns), np.concatenate(values))


def _memberships(talks: Talks, pattern: tuple[str, ...]) -> tuple[Rows, Codes]:
    """Talks in order, and the values that each has for the pattern. With two ends, a talk stands twice."""
    owned, keys = np.arange(len(talks)), talks.keys
    if pattern == ("host", "host"):
        codes = np.sort(np.stack([keys["client"].codes, keys["server"].codes], axis=1), axis=1)
        is_kept = codes[:, 0] != codes[:, 1]
    elif pattern[0] in _ENDS:
        ends = np.stack([keys[end].codes for end in _ENDS[pattern[0]]], axis=1)
        owned = owned.repeat(2)
        codes = np.stack([ends.ravel(), *(keys[attr].codes.repeat(2) for attr in pattern[1:])], axis=1)
        is_kept = np.stack([np.ones(len(talks), np.bool_), ends[:, 0] != ends[:, 1]], axis=1).ravel()
    else:
        codes = np.stack([keys[attr].codes for attr in pattern], axis=1)
        is_kept = np.ones(len(talks), np.bool_)
    is_kept &= (codes != NULL).all(axis=1)
    return owned[is_kept], codes[is_kept]


def _combined(talks: Talks, pattern: tuple[str, ...], codes: Codes) -> tuple[Ids, int]:
    spaces = [len(_column(talks, attr).dictionary) for attr in pattern]
    ids, count = dense_ids(codes[:, 0], spaces[0])
    for position in range(1, len(pattern)):
        ids, count = paired_ids(ids, count, codes[:, position], spaces[position])
    return ids, count


def features_of(leads: Leads, traits: Traits) -> dict[str, Numbers]:
    """Each between 0 and 1, and a function of the lead's talks alone: not of the filters that name it."""
    features = {f"mean_{name}": leads.sum(values) / leads.sizes for name, values in traits.averaged.items()}
    features |= {f"peak_{name}": leads.peak(values) for name, values in traits.peaks.items()}
    openers = leads.members[leads.starts]
    features |= {f"first_{name}": traits.averaged[name].take(openers) for name in _OPENING_TRAITS}
    for part in (_amounts, _variety, _timing, _setting):
        features.update(part(leads, traits))
    return features


def _amounts(leads: Leads, traits: Traits) -> Named:
    totals = {name: leads.sum(values) for name, values in traits.counts.items()}
    rows, size = totals.pop("rows"), totals.pop("bytes")
    up, size_up = totals.pop("up"), totals.pop("bytes_up")
    yield "talks", scaled(leads.sizes, 3000)
    yield "rows", scaled(rows, 20_000)
    yield "bytes_up", scaled(size_up / 100, 2e5)
    yield "rows_share_up", up / rows
    yield "bytes_share_up", size_up / np.maximum(size, 1)
    yield "size_up", scaled(size_up / np.maximum(up, 1) - 42, 1500)
    yield "size_down", scaled((size - size_up) / np.maximum(rows - up, 1) - 42, 1500)
    for name, total in totals.items():
        yield f"count_{name}", scaled(total, 1000)
        yield f"share_{name}", total / rows


def _variety(leads: Leads, traits: Traits) -> Named:
    talks, table = leads.talks, leads.talks.selection.table
    columns = {
        name: talks.keys[name].codes for name in ("client", "server", "service_port", "domain", "transport")
    }
    columns |= {name: talks.keys[name].codes for name in _ENDS["mac"]} | {"name": traits.name}
    columns |= {attr: table.column(attr).codes.take(talks.first) for attr in ("src_port", "dst_net")}
    columns["size"] = (traits.counts["bytes_up"] % 2**31).astype(np.int32)
    for name, codes in columns.items():
        distinct, commonest = _distinct_and_commonest(leads, codes)
        yield f"distinct_{name}", scaled(distinct, 1000)
        yield f"varied_{name}", distinct / leads.sizes
        yield f"commonest_{name}", commonest / leads.sizes
    yield "names_in_talk", scaled(leads.peak(_names_in_each(talks)), 300)


def _distinct_and_commonest(leads: Leads, codes: Codes) -> tuple[Numbers, Numbers]:
    pairs = np.sort(leads.owners.astype(np.int64) << 32 | codes.take(leads.members))
    runs = np.flatnonzero(np.diff(pairs, prepend=-1))
    lengths = np.diff(runs, append=len(pairs)) * (pairs[runs] & 0xFFFFFFFF != NULL)
    firsts = np.searchsorted(runs, leads.starts)
    return np.add.reduceat(np.minimum(lengths, 1), firsts), np.maximum.reduceat(lengths, firsts)


def _names_in_each(talks: Talks) -> Numbers:
    codes = talks.codes("name")
    named = np.flatnonzero(codes)
    pairs = np.unique(talks.of_row[named].astype(np.int64) << 32 | codes[named])
    return np.bincount(pairs >> 32, minlength=len(talks))


def _timing(leads: Leads, traits: Traits) -> Named:
    starts, owners = traits.start.take(leads.members), leads.owners
    span = np.maximum.reduceat(traits.end.take(leads.members), leads.starts) - np.minimum.reduceat(
        starts, leads.starts
    )
    yield "span", scaled(span, 3600)
    yield "talk_rate", scaled(10 * leads.sizes / (span + 1), 10_000)
    yield "row_rate", scaled(10 * leads.sum(traits.counts["rows"]) / (span + 1), 100_000)
    gaps, follows = np.abs(np.diff(starts)), owners[1:] == owners[:-1]
    pauses = follows & (gaps > 0.4)
    yield "even_starts", evenness(owners[1:][follows], gaps[follows], len(leads))
    yield "even_bursts", evenness(owners[1:][pauses], gaps[pauses], len(leads))
    yield "bursts", scaled(np.bincount(owners[1:][pauses], minlength=len(leads)), 200)
    yield "even_bytes", evenness(owners, traits.counts["bytes"].take(leads.members), len(leads))


def _setting(leads: Leads, traits: Traits) -> Iterator[tuple[str, Numbers]]:
    """How the lead sits among its hosts' other talks, and what the file can show at all."""
    talks = leads.talks
    client, server = talks.keys["client"].codes, talks.keys["server"].codes
    space = len(talks.keys["client"].dictionary)
    pair = 1 + paired_ids(np.minimum(client, server), space, np.maximum(client, server), space)[0].astype(
        np.int32
    )
    for name, codes in (("client", client), ("server", server), ("pair", pair)):
        owners, _ = _distinct_and_commonest(leads, codes)
        shares = leads.sum(1 / np.bincount(codes).take(codes))
        yield f"share_of_{name}", np.minimum(shares / np.maximum(owners, 1), 1)
    abilities = {
        "sees_macs": talks.keys["client_mac"].codes.any(),
        "sees_events": talks.codes("event").any(),
        "sees_flows": traits.counts["rows"].sum() < 1.05 * len(talks) and not talks.codes("event").any(),
        "sees_fractions": (traits.start % 1).any(),
    }
    for name, able in abilities.items():
        yield name, np.full(len(leads), able)

"""Leads: every set of talks that one to three equality filters can isolate."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from atena_models.agents.scout.talks import Talks
from atena_models.agents.scout.traits.scales import Numbers
from atena_models.engine.operations import Filter
from atena_parsers.arrays import Ids, dense_ids, grouped_order, paired_ids
from atena_parsers.column import NULL, Codes, Column, Rows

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
        return self._reduced(np.add, by_talk)

    def peak(self, by_talk: Numbers) -> Numbers:
        return self._reduced(np.maximum, by_talk)

    def _reduced(self, function: np.ufunc, by_talk: Numbers) -> Numbers:
        if not by_talk.any():  # most files lack most events
            return np.zeros(len(self), np.float32)
        return function.reduceat(by_talk.astype(np.float32).take(self.members), self.starts)

    def filters(self, lead: int) -> tuple[Filter, ...]:
        named = zip(PATTERNS[self.patterns[lead]], self.values[lead].tolist(), strict=False)
        return tuple(
            Filter(attr, "==", _column(self.talks, attr).dictionary.text(code)) for attr, code in named
        )

    def overlap(self, target: Rows) -> tuple[Numbers, Numbers]:
        """Each lead's precision and recall for some rows.

        Recall is the lesser of that by rows and that by talks, or one long download would pass for an attack.
        """
        is_target = np.isin(self.talks.rows, target, assume_unique=True)
        hits = np.bincount(self.talks.of_row[is_target], minlength=len(self.talks))
        recalls = [self.sum(weights) / max(weights.sum(), 1) for weights in (hits, np.log1p(hits))]
        return self.sum(hits) / self.sum(self.talks.sizes), np.minimum(*recalls)


def _column(talks: Talks, attr: str) -> Column:
    return talks.keys[_ENDS.get(attr, (attr,))[0]]


def leads_of(talks: Talks) -> Leads:
    rows = talks.sizes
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

"""Captures as analysts are handed them: often cut in time, or filtered down to a few hosts."""

from dataclasses import dataclass, replace

import numpy as np

from atena_models.scenarios import CATALOGUE, Scenario
from atena_parsers.column import Mask, Rows
from atena_parsers.table import Table

FEWEST_ROWS = 8
SURVIVING_SHARE = 0.45  # an incident with less left is cut out altogether


@dataclass(frozen=True)
class Truth:
    rows: Rows
    kind: str | None = None
    actors: tuple[str, ...] = ()


@dataclass(frozen=True)
class Labelled:
    table: Table
    truths: tuple[Truth, ...] = ()

    @classmethod
    def of(cls, scenario: Scenario, view: str) -> "Labelled":
        incidents = zip(scenario.incidents, scenario.truth(view), strict=True)
        truths = (
            Truth(rows, CATALOGUE[incident.kind].title, incident.actors) for incident, rows in incidents
        )
        return cls(scenario.table(view), tuple(truth for truth in truths if len(truth.rows)))

    def only(self, kept: Mask) -> "Labelled | None":
        truths = [truth for truth in self.truths if self._share_kept(truth, kept) >= SURVIVING_SHARE]
        kept = kept & (~self.hostile | _mask(len(kept), [truth.rows for truth in truths]))
        if kept.sum() < FEWEST_ROWS:
            return None
        places = np.cumsum(kept) - 1
        moved = (replace(truth, rows=places[truth.rows[kept[truth.rows]]]) for truth in truths)
        return Labelled(self.table.take(np.flatnonzero(kept)), tuple(moved))

    def _share_kept(self, truth: Truth, kept: Mask) -> float:
        """Of its rows or of its streams, whichever is less."""
        streams = self.table.column("stream").codes[truth.rows]
        by_streams = len(np.unique(streams[kept[truth.rows]])) / len(np.unique(streams))
        return min(float(kept[truth.rows].mean()), by_streams)

    @property
    def hostile(self) -> Mask:
        return _mask(len(self.table), [truth.rows for truth in self.truths])


def _mask(size: int, row_sets: list[Rows]) -> Mask:
    mask = np.zeros(size, np.bool_)
    for rows in row_sets:
        mask[rows] = True
    return mask


def excerpt(whole: Labelled, rng: np.random.Generator) -> Labelled | None:
    cuts = [_window, _around_a_row, _around_a_row, _one_machine]
    if whole.truths:
        cuts += [_incident_alone, _quiet_parties, _quiet_parties, _from_the_incident_on]
    masks = [cuts[rng.integers(len(cuts))](whole, rng) for _ in range(rng.integers(1, 3))]
    return whole.only(np.asarray(np.all(masks, axis=0)))


def _window(whole: Labelled, rng: np.random.Generator) -> Mask:
    size = len(whole.table)
    length = int(size * np.exp(rng.uniform(np.log(0.02), 0)))
    start = rng.integers(size - length + 1)
    return _mask(size, [np.arange(start, start + length)])


def _around_a_row(whole: Labelled, rng: np.random.Generator) -> Mask:
    """What a filter on one host, one pair of hosts or one service leaves."""
    row = rng.integers(len(whole.table))
    shared = (["client"], ["server"], ["client", "server"], ["service_port"], ["client", "service_port"])
    columns = [whole.table.column(attr).codes for attr in shared[rng.integers(len(shared))]]
    return np.asarray(np.all([codes == codes[row] for codes in columns], axis=0))


def _one_machine(whole: Labelled, rng: np.random.Generator) -> Mask:
    """A capture made on one machine of a switched network: its own frames, and broadcasts."""
    source, destination = whole.table.ends("mac")
    mac = destination.codes[rng.choice(whole.truths[0].rows) if whole.truths else rng.integers(len(source))]
    return np.asarray(
        (source.codes == mac) | (destination.codes == mac) | destination.holds("ff:ff:ff:ff:ff:ff")
    )


def _incident_alone(whole: Labelled, rng: np.random.Generator) -> Mask:
    kept = _mask(len(whole.table), [whole.truths[rng.integers(len(whole.truths))].rows])
    return np.asarray(kept | (rng.random(len(kept)) < rng.choice([0, 0, 0.003])))


def _quiet_parties(whole: Labelled, rng: np.random.Generator) -> Mask:
    """The incident's hosts do nothing else, as when its capture is merged into other traffic."""
    hostile, (source, destination) = whole.hostile, whole.table.ends("host")
    is_party = np.zeros(len(source.dictionary), np.bool_)
    is_party[source.codes[hostile]] = is_party[destination.codes[hostile]] = True
    return np.asarray(hostile | ~(is_party[source.codes] | is_party[destination.codes]))


def _from_the_incident_on(whole: Labelled, rng: np.random.Generator) -> Mask:
    """The capture starts as the incident is under way, so how things stood before is not seen."""
    rows = whole.truths[0].rows
    first = int(rows[min(int(rng.integers(1, 8)), len(rows) // 4)])
    return np.arange(len(whole.table)) >= first

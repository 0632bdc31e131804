"""Lay out a scenario: its sites, the incidents on them, and everyday traffic to make up the total."""

from collections.abc import Sequence

import numpy as np

from atena_models.scenarios import everyday
from atena_models.scenarios.dice import Dice
from atena_models.scenarios.incidents import CATALOGUE, KINDS
from atena_models.scenarios.incidents.plot import Plot
from atena_models.scenarios.scenario import Scenario
from atena_models.scenarios.sites import World
from atena_models.scenarios.truth import UNKNOWN, Incident, Phase
from atena_models.scenarios.wire.packets import Packets, captured
from atena_models.scenarios.wire.pcap import WHOLE_PACKETS, microseconds, write_pcap
from atena_models.scenarios.wire.record import Budget
from atena_parsers.errors import AtenaError

FEWEST_PACKETS, MOST_PACKETS = 50, 2_000_000
_USUAL_PACKETS = 1000, 30_000
_MOST_WHOLE_PACKETS = 300_000  # a larger capture keeps only the start of each packet, to fit in memory
_EARLIEST, _LATEST = 1_300_000_000, 1_780_000_000


def generate(
    seed: int,
    *,
    kinds: Sequence[str] | None = None,
    packets: int | None = None,
    share: tuple[float, float] = (0.001, 0.98),
    tidy: bool = False,
    documentation: bool = False,
    snap_length: int | None = None,
) -> Scenario:
    """A capture of about `packets` packets that holds one incident for each of `kinds`.

    `share` bounds the incidents' part of the packets, as far as their kinds can stretch or shrink.
    A `tidy` capture is of one site, with whole packets in both directions. `documentation` keeps to
    addresses and names that are reserved for examples. Whatever is None is drawn from the seed.
    """
    _check(kinds, packets, share, snap_length)
    world = World(seed, documentation)
    dice, wire = world.dice, world.wire
    if kinds is None:
        kinds = dice.sample(KINDS, dice.weighted({0: 20, 1: 55, 2: 17, 3: 8}))
    total = packets or dice.count(*_USUAL_PACKETS)
    wire.offloads = total <= _USUAL_PACKETS[1] and dice.chance(0.4)
    duration = max(
        [dice.scale(8, 400) * dice.pick(1, 1, 1, 30), *(CATALOGUE[kind].shortest for kind in kinds)]
    )
    layout = everyday.lay_out(world, duration * max(1, total / _USUAL_PACKETS[1]) ** 0.5, total, tidy)

    plots = []
    for index, kind in enumerate(kinds):
        site = layout.site_for_incident(CATALOGUE[kind].shortest)
        size = _incident_size(dice, kind, total * share[0] / len(kinds), total * share[1] / len(kinds))
        plots.append(Plot(site, Budget(wire, size), index))
        CATALOGUE[kind].stage(plots[-1])
    hostile = wire.packets
    layout.fill(max(total - hostile, min(total, int(hostile / share[1]) - hostile), 1))

    seen = captured(wire)
    epoch = dice.uniform(_EARLIEST, _LATEST)
    pcap = write_pcap(seen, wire, epoch, snap_length or _snap_length(dice, total, tidy))
    return Scenario(pcap, tuple(_incident(*pair, seen, epoch) for pair in zip(kinds, plots, strict=True)))


def _check(
    kinds: Sequence[str] | None, packets: int | None, share: tuple[float, float], snap_length: int | None
) -> None:
    for kind in kinds or ():
        if kind not in KINDS:
            raise AtenaError(f"no incident kind named {kind!r}; choose from {', '.join(KINDS)}")
    if packets is not None and not FEWEST_PACKETS <= packets <= MOST_PACKETS:
        raise AtenaError(f"a scenario has {FEWEST_PACKETS} to {MOST_PACKETS:,} packets, not {packets:,}")
    if not 0 <= share[0] <= share[1] <= 1 or share[1] == 0:
        raise AtenaError(f"the incidents' share must be a range within 0 to 1 that is above 0, not {share}")
    if snap_length is not None and not 96 <= snap_length <= WHOLE_PACKETS:
        raise AtenaError(f"a snap length is 96 to {WHOLE_PACKETS} bytes, not {snap_length}")


def _incident_size(dice: Dice, kind: str, fewest: float, most: float) -> float:
    natural = CATALOGUE[kind].packets
    high = min(max(most, natural.start), natural.stop)
    low = min(max(fewest, natural.start), high)
    return dice.uniform(max(low, high / 2), high) if dice.chance(0.1) else dice.scale(low, high)


def _snap_length(dice: Dice, total: int, tidy: bool) -> int:
    if total > _MOST_WHOLE_PACKETS:
        return 256
    return WHOLE_PACKETS if tidy or dice.chance(0.88) else dice.pick(128, 160, 200, 256, 512, 1024)


def _incident(kind: str, plot: Plot, seen: Packets, epoch: float) -> Incident:
    scopes, scope_of = plot.site.wire.scopes, seen.records["scope"]
    rows = np.flatnonzero(np.array([scope.incident == plot.index for scope in scopes])[scope_of])
    relayed = rows[np.array([scope.shows_only_in_macs for scope in scopes])[scope_of[rows]]]
    times = microseconds(seen, epoch)[rows] / 1e6
    _, firsts = np.unique(scope_of[rows], return_index=True)
    phases: dict[str, float] = {}
    for first in np.sort(firsts):
        phases.setdefault(scopes[scope_of[rows[first]]].phase, float(times[first]))
    return Incident(
        kind=kind,
        rows=rows,
        actors=_named(plot.actors),
        targets=_named(plot.targets),
        start=float(times[0]),
        end=float(times[-1]),
        outcome=UNKNOWN if plot.one_way else plot.outcome,
        phases=tuple(map(Phase._make, phases.items())),
        relayed=relayed,
    )


def _named(parties: Sequence[object]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, parties)))

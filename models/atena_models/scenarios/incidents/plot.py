"""One incident while it is being written: its cast, its timing and how it turns out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from atena_models.scenarios.sites import Site
from atena_models.scenarios.truth import FAILED, SUCCEEDED, UNKNOWN
from atena_models.scenarios.wire.record import Budget, Host, Relay


class Plot:
    def __init__(self, site: Site, budget: Budget, index: int) -> None:
        self.site, self.budget, self.index = site, budget, index
        self.dice, self.names = site.dice, site.names
        self.actors: list[object] = []
        self.targets: list[object] = []
        self.outcome = UNKNOWN
        self.one_way = site.scope.one_way
        # Some incidents are under way when the capture starts, and some run on until it ends.
        self.start = site.start + site.duration * self.dice.pick(0.05, 0.4, 0.7, 0.7) * self.dice.random()
        self.span = (site.end - self.start) * self.dice.pick(1, self.dice.uniform(0.3, 1))

    def phase(self, name: str, relay: Relay | None = None, *, is_forged: bool = False) -> None:
        """What is sent from now on belongs to the named phase of this incident."""
        scope = replace(self.site.scope, start=-inf, end=inf, incident=self.index, phase=name, relay=relay)
        self.site.wire.enter(
            replace(scope, one_way=self.one_way, shows_only_in_macs=is_forged or bool(relay))
        )

    def turn(self, name: str) -> None:
        """A phase that only the replies tell from the one before it."""
        if not self.one_way:
            self.phase(name)

    def aside(self) -> None:
        """What is sent from now on is everyday traffic."""
        self.site.wire.enter(self.site.scope)

    def conclude(self, succeeded: bool) -> None:
        self.outcome = SUCCEEDED if succeeded else FAILED

    def insider(self) -> Host:
        """A machine on the site, which often has everyday traffic too."""
        dice, site = self.dice, self.site
        host = (
            dice.popular(site.clients) if dice.chance(0.65) else dice.pick(site.newcomer, site.branch_host)()
        )
        host = host.twin if dice.chance(site.v6_share) else host
        site.due += [host] * dice.pick(0, 1, 2, 4)
        return host

    def intruder(self) -> Host:
        """A machine on the link, where no route can hide one direction from the sensor."""
        self.one_way = False
        others = self.site.clients[1:]
        return self.dice.pick(*others) if others and self.dice.chance(0.4) else self.site.newcomer()

    def attacker(self, inside: float) -> Host:
        """Cast the actor, who is on the site with the given chance."""
        if self.dice.chance(inside):
            host = self.insider()
        else:
            host = self.site.remote(is_client=True)
            host = host.twin if self.dice.chance(self.site.v6_share) else host
        self.actors.append(host)
        return host

    def victim(self, attacker: Host) -> Host:
        """Cast a target. An attacker on the link may aim outwards."""
        dice, site = self.dice, self.site
        if attacker.mac != site.gateway.mac and dice.chance(0.25):
            host = site.remote(attacker)
        else:
            host = site.server(attacker) if dice.chance(0.6) else site.newcomer().facing(attacker)
        self.targets.append(host)
        return host

    def moments(self, count: int, shortest_gap: float, longest_gap: float) -> list[float]:
        """When a tool acts: steadily, at random or in bursts, and done before the capture ends."""
        dice, count = self.dice, max(1, count)
        gap = min(dice.scale(shortest_gap, longest_gap), self.span / count)
        style = dice.random()
        if style < 0.4:
            gaps = 1 + dice.scale(0.005, 0.6) * dice.arrays.uniform(-1, 1, count)
        elif style < 0.7:
            gaps = dice.arrays.exponential(1, count)
        else:
            burst = dice.count(2, max(2, min(100, count // 3)))
            gaps = np.where(np.arange(count) % burst == 0, burst, 0.02) * dice.arrays.uniform(0.8, 1.1, count)
        times: list[float] = (self.start + gap * (np.cumsum(gaps) - gaps[0])).tolist()
        return times

    def pause(self) -> float:
        """The time that a person or a script takes between two phases."""
        return self.dice.scale(0.3, max(1, min(60, self.span / 6)))


@dataclass(frozen=True)
class IncidentKind:
    title: str
    success: str  # what the outcome "succeeded" means for this kind
    stage: Callable[[Plot], None]
    packets: range  # the sizes that it comes in
    shortest: float = 0  # seconds that a capture needs to show it

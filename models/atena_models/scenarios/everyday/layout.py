"""Which sites a capture holds, and how its everyday packets are shared out among them."""

from dataclasses import dataclass

from atena_models.scenarios.everyday.profiles import EXCERPTS, PROFILES, Profile
from atena_models.scenarios.sites import Site, World
from atena_models.scenarios.wire.record import Budget

_MOST_FRUITLESS_TRIES = 50
_LARGEST_ACTIVITY = 40_000


@dataclass(frozen=True)
class _Place:
    site: Site
    profile: Profile
    weight: float


class Layout:
    """Main sites carry the traffic. Excerpts are short unrelated captures that were merged in."""

    def __init__(self, world: World, duration: float, tidy: bool) -> None:
        self.world, self.dice, self.duration, self.tidy = world, world.dice, duration, tidy
        self.places: list[_Place] = []
        self.excerpts: list[Site] = []

    def add_place(self, duration: float, total: int) -> None:
        dice = self.dice
        profile = dice.weighted(PROFILES)
        clients = min(dice.count(*profile.clients), 2 + total // 150)
        site = Site(self.world, 0, duration, clients, dice.count(*profile.servers), self._is_one_way())
        self.places.append(_Place(site, profile, dice.scale(1, 5)))

    def foreign_site(self, shortest: float = 0) -> Site:
        dice = self.dice
        duration = max(shortest, min(self.duration * 3, dice.scale(5, 600)))
        start = dice.uniform(0, min(self.duration, dice.pick(10, self.duration)))
        return Site(self.world, start, duration, dice.count(1, 3), 1, self._is_one_way())

    def site_for_incident(self, shortest: float) -> Site:
        dice = self.dice
        if self.tidy or dice.chance(0.6):
            return dice.pick(*(place.site for place in self.places if place.site.duration >= shortest))
        site = self.foreign_site(shortest)
        if dice.chance(0.5):
            self.excerpts.append(site)
        return site

    def fill(self, packets: int) -> None:
        wire, dice = self.world.wire, self.dice
        budget = Budget(wire, packets)
        for site in self.excerpts:
            wire.enter(site.scope)
            for activity in dice.some(EXCERPTS, dice.count(1, 3)):
                if budget.left > packets / 2:
                    activity(site, budget.part(min(packets / 6, dice.scale(15, 800))))
        weight = sum(place.weight for place in self.places)
        for place in self.places:
            self._fill_place(place, Budget(wire, budget.left * place.weight / weight))
            weight -= place.weight

    def _fill_place(self, place: _Place, budget: Budget) -> None:
        dice, site, profile = self.dice, place.site, place.profile
        site.wire.enter(site.scope)
        liveliness = dice.scale(0.4, 1.6)
        for activity, chance in dice.some(list(profile.chatter.items()), len(profile.chatter)):
            if budget.left > budget.total / 2 and dice.chance(chance * liveliness):
                activity(site, budget.part(2 + budget.total * dice.scale(0.002, 0.06)))
        # Each site has its own habits, so the profile's weights are only a tendency.
        habits = {activity: weight * dice.expovariate(1) ** 2 for activity, weight in profile.bulk.items()}
        fruitless = 0
        while budget and fruitless < _MOST_FRUITLESS_TRIES:
            before = site.wire.packets
            size = 20 + min(budget.total, _LARGEST_ACTIVITY) * dice.scale(0.02, 0.6)
            dice.weighted(habits)(site, budget.part(size))
            fruitless = fruitless + 1 if site.wire.packets == before else 0

    def _is_one_way(self) -> bool:
        return not self.tidy and self.dice.chance(0.05)


def lay_out(world: World, duration: float, total: int, tidy: bool) -> Layout:
    dice, layout = world.dice, Layout(world, duration, tidy)
    layout.add_place(duration, total)
    if not tidy:
        for _ in range(dice.pick(0, 0, 0, 1, 2, 3)):
            layout.add_place(max(5, duration * dice.scale(0.1, 1)), total)
        layout.excerpts += [layout.foreign_site() for _ in range(dice.pick(0, 0, 1, 1, 2))]
    return layout

"""Manual against assisted, by the method that suits how the results came about."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from atena_tui.drills import intervals
from atena_tui.drills.intervals import Estimate
from atena_tui.drills.recipe import ASSISTED, MANUAL, MODES, Mode
from atena_tui.drills.records import Attempt

FEWEST_IN_A_GROUP = 5  # below this, an interval rests wholly on scores being normal, which they are not


@dataclass(frozen=True)
class Measure:
    title: str
    unit: str
    of: Callable[[Attempt], float]
    words: tuple[str, str]  # for less, and for more
    most: float = float("inf")


SCORE = Measure("Score", "points", lambda attempt: attempt.score or 0.0, ("lower", "higher"), 100)
TIME = Measure("Time", "minutes", lambda attempt: attempt.seconds / 60, ("shorter", "longer"))


@dataclass(frozen=True)
class Comparison:
    measure: Measure
    method: str
    values: dict[Mode, list[float]]  # those that the effect rests on
    group_sizes: tuple[int, int]
    effect: Estimate | None  # assisted less manual

    @property
    def is_enough(self) -> bool:
        return min(self.group_sizes) >= FEWEST_IN_A_GROUP

    @property
    def conclusion(self) -> str:
        title = self.measure.title.lower()
        if self.effect is None or not self.is_enough:
            return (
                f"Too few results to conclude anything about {title}: the groups have "
                f"{self.group_sizes[0]} and {self.group_sizes[1]}, and each needs {FEWEST_IN_A_GROUP}."
            )
        if (bounds := self.effect.bounds) is None:
            return f"The results are too alike to give an interval, so nothing follows about {title}."
        if bounds[0] <= 0 <= bounds[1]:
            return (
                f"No clear difference in {title}: the interval includes 0. That does not show there is none."
            )
        size = f"{abs(self.effect.value):.1f} {self.measure.unit} {self.measure.words[self.effect.value > 0]}"
        return f"In this drill, {title} was {size} in assisted mode."


def compare(attempts: Sequence[Attempt], measure: Measure, *, rounds: int | None) -> Comparison:
    """`attempts` are in order of trainee and round. Practice has no `rounds`: each scenario is new."""
    finished = [attempt for attempt in attempts if attempt.is_finished]
    if rounds is None:
        return _apart(finished, measure, "your drills in each mode")
    pairs = [own for _, each in groupby(finished, lambda a: a.trainee) if len(own := list(each)) == 2]
    orders = {
        mode: [(measure.of(first), measure.of(second)) for first, second in pairs if first.mode == mode]
        for mode in MODES
    }
    first_round = [attempt for attempt in finished if attempt.scenario == 1]
    apart = _apart(first_round, measure, "two groups" if rounds == 1 else "two groups, round 1 alone")
    sizes = len(orders[MANUAL]), len(orders[ASSISTED])
    if not min(sizes) or (apart.is_enough and min(sizes) < FEWEST_IN_A_GROUP):
        return apart
    values = _by_mode([attempt for pair in pairs for attempt in pair], measure)
    method = f"cross-over, {sizes[0]} manual first and {sizes[1]} assisted first"
    return Comparison(measure, method, values, sizes, intervals.crossover(orders[ASSISTED], orders[MANUAL]))


def _apart(attempts: Sequence[Attempt], measure: Measure, method: str) -> Comparison:
    values = _by_mode(attempts, measure)
    effect = intervals.difference(values[ASSISTED], values[MANUAL]) if all(values.values()) else None
    return Comparison(measure, method, values, (len(values[MANUAL]), len(values[ASSISTED])), effect)


def _by_mode(attempts: Sequence[Attempt], measure: Measure) -> dict[Mode, list[float]]:
    return {mode: [measure.of(attempt) for attempt in attempts if attempt.mode == mode] for mode in MODES}

"""Inside a step: its reward, the rules that voted, the alternatives, the vector, the agent's training."""

from collections.abc import Callable

import numpy as np
from rich.text import Text

from atena_models.engine.vector import AGGREGATED, GROUPED, DisplayVector
from atena_models.exploration.exploration import ANALYST, Step
from atena_models.words.phrases import counted
from atena_tui.desk.view import View
from atena_tui.widgets.advice import proposals
from atena_tui.widgets.charts import columns, meter
from atena_tui.widgets.text import (
    ACCENT,
    BAD,
    GOOD,
    QUIET,
    STRONG,
    hanging,
    padded,
    plain,
    side_by_side,
    wrapped,
)

_GAP = 3
_CURVE_HEIGHT = 7


def reward(view: View, width: int) -> list[Text]:
    if (step := view.step) is None:
        return [plain("No step led here, so there is no reward.", QUIET)]
    if width < 70:
        return [*_components(step, width), *_alternatives(step, width), *_votes(step, width)]
    half = (width - _GAP) // 2
    return side_by_side([_components(step, half), _alternatives(step, half)], half, _GAP) + _votes(
        step, width
    )


def _components(step: Step, width: int) -> list[Text]:
    lines = [Text.assemble((f"Reward {step.reward.total:+.2f}", STRONG), (f"  step {step.number}", QUIET))]
    for name, value in step.reward.components.items():
        weight = f" x{getattr(step.reward.weights, name):<4.2g} "
        bar = meter(abs(value), max(min(width - 28, 24), 1)), BAD if value < 0 else ACCENT
        lines.append(Text.assemble(f"{name:<15} {value:+.2f}", (weight, QUIET), bar))
    return lines + ([plain(f"Wasted: {step.flaw.value}.", BAD)] if step.flaw else [])


def _alternatives(step: Step, width: int) -> list[Text]:
    if step.by == ANALYST:
        return [plain("You took this step.", QUIET)]
    if not step.alternatives:
        return [plain(f"Taken by the {step.by} agent, and replayed.", QUIET)]
    lines = [line for entry in proposals(step.alternatives, width) for line in entry]
    return [plain("The agent's top choices", STRONG), *lines]


def _votes(step: Step, width: int) -> list[Text]:
    lines = [plain("Rules that voted" if step.reward.votes else "No rule voted", STRONG)]
    for rule in step.reward.votes:
        lines += hanging(plain("+ ", GOOD) if rule.verdict else plain("- ", BAD), plain(rule.reason), width)
    return lines


def vector(view: View, width: int) -> list[Text]:
    return [] if view.vector is None else vector_lines(view.vector, width)


def vector_lines(described: DisplayVector, width: int) -> list[Text]:
    groups = f"{counted(described.groups, 'group')}: mean size {described.group_size_mean:,.1f}, "
    groups += f"variance {described.group_size_variance:,.1f}."
    notes = (groups if described.groups else "Not grouped.") + " From a sample." * described.is_sampled
    peak = max((spread.entropy for spread in described.spreads), default=0.0) or 1.0
    lines = [plain(f"{'attribute':<18} {'distinct':>8} {'nulls':>7} {'entropy':>7}  {notes}", STRONG)]
    if lines[0].cell_len > width:
        lines = [*wrapped(plain(notes, QUIET), width), lines[0][: -len(notes)]]
    for name, spread, state in zip(described.attributes, described.spreads, described.states, strict=True):
        numbers = f" {spread.distinct:>8,} {spread.nulls:>7,} {spread.entropy:>7.2f}  "
        role = {GROUPED: " grouped", AGGREGATED: " aggregated"}.get(state, "")
        bar = meter(spread.entropy / peak, 20), ACCENT
        lines.append(Text.assemble(padded(plain(name), 18), numbers, bar, (role, STRONG)))
    return lines


def training(view: View, width: int) -> list[Text]:
    agent = view.agent
    lines = hanging(plain(f"{agent.name}  ", STRONG), plain(agent.description), width, 2)
    weights = ", ".join(f"{name} x{weight:.2g}" for name, weight in vars(view.weights).items())
    after = wrapped(plain(weights, QUIET), width)
    if len(agent.curve) < 2:
        return [*lines, plain("It has no training curve.", QUIET), *after]
    steps, returns = np.array([(point.steps, point.mean_return) for point in agent.curve]).T
    room = max(width - 9, 2)
    curve = np.interp(np.linspace(steps[0], steps[-1], room), steps, returns)
    low, high = float(curve.min()), float(curve.max())
    chart = columns([float(value - low) + (high - low or 1) / 100 for value in curve], _CURVE_HEIGHT)
    axis = [f"{high:7.2f}", *[""] * (_CURVE_HEIGHT - 2), f"{low:7.2f}"]
    lines += [
        Text.assemble((f"{y:>7} │", QUIET), (line, ACCENT)) for y, line in zip(axis, chart, strict=True)
    ]
    return [
        *lines,
        plain(f"{'':9}mean return of an episode, over {steps[-1]:,.0f} training steps", QUIET),
        *after,
    ]


PAGES: dict[str, Callable[[View, int], list[Text]]] = {
    "Why this step": reward,
    "Display vector": vector,
    "Agent": training,
}

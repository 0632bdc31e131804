"""A drill's results as a report's blocks, as text and as CSV. None of them holds an answer."""

import io
import textwrap
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from atena_models.engine.sheet import Sheet
from atena_models.words.phrases import counted
from atena_parsers.column import Column, Kind
from atena_parsers.errors import AtenaError
from atena_parsers.table import Table
from atena_parsers.text import printable
from atena_tui.drills import intervals
from atena_tui.drills.comparison import SCORE, TIME, Comparison, compare
from atena_tui.drills.drill import Drill
from atena_tui.drills.intervals import Estimate
from atena_tui.drills.recipe import MODES
from atena_tui.drills.records import Attempt
from atena_tui.drills.scoring import WEIGHTS
from atena_tui.drills.times import clock_text
from atena_tui.export.report import Block, Code, Grid, Heading, Paragraph
from atena_tui.export.tables import write_csv

GENERATED_CAVEAT = (
    "Generated drills resemble the agent's training data, which favours assisted mode. "
    "Expect less of the agent on real traffic."
)
_PRACTICE_CAVEAT = (
    "These are one person's practice drills, which may differ in kind and difficulty. "
    "For a cohort's drill, name its folder."
)
_CHART_WIDTH, _TEXT_WIDTH = 51, 79


class Results:
    def __init__(self, drill: Drill, without: Collection[str] = ()) -> None:
        self.drill, self._without = drill, without
        self._scenarios, self.attempts = drill.scenarios(), drill.attempts(without=without)
        if strangers := set(without) - drill.trainees():
            raise AtenaError(f"{min(strangers)} has not joined this drill")
        rounds = None if drill.is_practice else len(self._scenarios)
        self.comparisons = [compare(self.attempts, measure, rounds=rounds) for measure in (SCORE, TIME)]

    def blocks(self, *, is_public: bool = False) -> list[Block]:
        """Which questions were asked hints at the answer, so in public they wait until everyone is done."""
        finished = [attempt for attempt in self.attempts if attempt.is_finished]
        trainees = counted(len({attempt.trainee for attempt in self.attempts}), "trainee")
        left_out = f" Left out: {', '.join(self._without)}." * bool(self._without)
        blocks: list[Block] = [
            Heading(1, f"Drill results: {self.drill.folder.resolve().name}"),
            Paragraph(
                f"{trainees}; {len(finished)} of {counted(len(self.attempts), 'round')} done.{left_out}"
            ),
            *(Paragraph(comparison.conclusion, "verdict") for comparison in self.comparisons),
            *(Paragraph(caveat, "warning") for caveat in self._caveats(finished)),
        ]
        if finished:
            for comparison in self.comparisons:
                blocks += _section(comparison)
            if len(finished) == len(self.attempts) or self.drill.is_practice or not is_public:
                blocks += [Heading(2, "Marks by question"), _questions(finished)]
        return [*blocks, Heading(2, "Trainees"), _roll(self.attempts)] if self.attempts else blocks

    def _caveats(self, finished: Sequence[Attempt]) -> Iterator[str]:
        if any(scenario.is_generated for scenario in self._scenarios.values()):
            yield GENERATED_CAVEAT
        if self.drill.is_practice:
            yield _PRACTICE_CAVEAT
        if timed_out := sum(attempt.seconds == self.drill.limit_seconds for attempt in finished):
            yield f"{counted(timed_out, 'round')} ran out of time, so the mean times are too short."
        if resumed := sum(attempt.sittings > 1 for attempt in finished):
            yield f"The clock was stopped and started again in {counted(resumed, 'round')}."

    def csv(self) -> str:
        """A row for each round of each trainee. A question that was not asked has an empty mark."""
        rows = [self._row(attempt) for attempt in self.attempts]
        columns = {name: [row[name] for row in rows] for name in _COLUMNS}
        sources = {name: Column.of(values, _COLUMNS[name]) for name, values in columns.items()}
        table = Table(len(rows), sources, list(sources), is_network=False)
        write_csv(Sheet(table, np.arange(len(rows)), table.shown), out := io.StringIO())
        return out.getvalue()

    def _row(self, attempt: Attempt) -> Mapping[str, Any]:
        own_steps = sum(step.is_own for step in attempt.trail)
        return {
            "trainee": attempt.trainee,
            "round": attempt.scenario,
            "mode": attempt.mode,
            "data": "generated" if self._scenarios[attempt.scenario].is_generated else "own",
            "score": attempt.score,
            "seconds": round(attempt.seconds, 1),
            "sittings": attempt.sittings,
            "own_steps": own_steps if attempt.is_finished else None,
            "agent_steps": len(attempt.trail) - own_steps if attempt.is_finished else None,
            "started": attempt.started,
            "finished": attempt.finished,
            **{f"{n}_mark": round(attempt.marks[n], 3) if n in attempt.marks else None for n in WEIGHTS},
        }


_COLUMNS = {
    "trainee": Kind.LABEL,
    "round": Kind.NUMBER,
    **dict.fromkeys(("mode", "data"), Kind.LABEL),
    **dict.fromkeys(("score", "seconds", "sittings", "own_steps", "agent_steps"), Kind.NUMBER),
    **dict.fromkeys(("started", "finished"), Kind.LABEL),
    **{f"{name}_mark": Kind.NUMBER for name in WEIGHTS},
}


def _section(comparison: Comparison) -> list[Block]:
    measure = comparison.measure
    means = {mode: intervals.mean(values) for mode, values in comparison.values.items() if values}
    rows = [
        [mode, str(len(comparison.values[mode])), f"{mean.value:.1f}", _interval(mean, "", 0, measure.most)]
        for mode, mean in means.items()
    ]
    if (effect := comparison.effect) is not None:
        people = str(sum(comparison.group_sizes))
        interval = _interval(effect, "+", -measure.most, measure.most)
        rows.append(["difference", people, f"{effect.value:+.1f}", interval])
    return [
        Heading(2, f"{measure.title}, in {measure.unit}"),
        Paragraph(f"Assisted minus manual; {comparison.method}.", "aside"),
        Grid(("mode", "n", "mean", "95% interval"), rows, (False, True, True, False)),
        Code(_chart(comparison, means)),
    ]


def _interval(estimate: Estimate, sign: str, least: float, most: float) -> str:
    if (bounds := estimate.bounds) is None:
        return "none"
    return f"{max(bounds[0], least):{sign}.1f} to {min(bounds[1], most):{sign}.1f}"


def _chart(comparison: Comparison, means: Mapping[Any, Estimate]) -> list[str]:
    """Every result, over its mode's mean and interval. ASCII, so that it can be pasted anywhere."""
    ends = [bound for mean in means.values() for bound in mean.bounds or ()]
    largest = max((value for values in comparison.values.values() for value in values), default=0)
    reach = max(largest, min(max(ends, default=0), 2 * largest))
    top = comparison.measure.most if np.isfinite(comparison.measure.most) else 2 * int(reach / 2 + 1)

    def place(value: float) -> int:
        return round(min(max(value / top, 0), 1) * (_CHART_WIDTH - 1))

    lines = []
    for mode, mean in means.items():
        counts = Counter(map(place, comparison.values[mode]))
        dots = (" o23456789*"[min(counts[column], 10)] for column in range(_CHART_WIDTH))
        bar = [" "] * _CHART_WIDTH
        if mean.bounds is not None:
            low, high = map(place, mean.bounds)
            bar[low : high + 1] = "-" * (high + 1 - low)
            bar[low], bar[high] = "[", "]"
        bar[place(mean.value)] = "#"
        lines += [f"{mode:<9}|{''.join(dots)}|", f"{'':9}|{''.join(bar)}|"]
    half = _CHART_WIDTH // 2
    axis = f"{'':10}{0:<{half}}{top / 2:<{half}g}{top:g}"
    return [*lines, axis, f"{'':10}o a result (2: two of them)  # mean  [-] 95% interval"]


def _questions(finished: Sequence[Attempt]) -> Grid:
    def share(name: str, mode: str) -> str:
        marks = [
            attempt.marks[name] for attempt in finished if attempt.mode == mode and name in attempt.marks
        ]
        return f"{np.mean(marks):.0%}" if marks else "-"

    rows = [[name, *(share(name, mode) for mode in MODES)] for name in WEIGHTS]
    return Grid(("question", *MODES), rows, (False, True, True))


def _roll(attempts: Sequence[Attempt]) -> Grid:
    def score(attempt: Attempt) -> str:
        return f"{attempt.score:.0f}" if attempt.is_finished else "begun" if attempt.sittings else "not begun"

    rows = [[a.trainee, str(a.scenario), a.mode, clock_text(a.seconds), score(a)] for a in attempts]
    bars = [(attempt.score or 0) / 100 for attempt in attempts]
    return Grid(("trainee", "round", "mode", "time", "score"), rows, (False, True, False, True, True), bars)


def text_report(blocks: Sequence[Block]) -> str:
    return "\n".join(printable(line).rstrip() for block in blocks for line in _lines(block)).strip() + "\n"


def _lines(block: Block) -> list[str]:
    match block:
        case Heading(_, text):
            return ["", text]
        case Paragraph(text, role):
            lead = "! " * (role == "warning")
            return textwrap.wrap(lead + text, _TEXT_WIDTH, subsequent_indent="  ")
        case Code(lines):
            return ["", *(f"  {line}" for line in lines)]
        case Grid(columns, rows, numeric):
            widths = [max(map(len, cells)) for cells in zip(columns, *rows, strict=True)]
            forms = [f"  {{:{'<>'[right]}{width}}}" for right, width in zip(numeric, widths, strict=True)]
            return ["".join(forms).format(*row) for row in (columns, *rows)]
    return []

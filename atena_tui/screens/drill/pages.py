"""The debrief's pages, drawn from a stored result alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from rich.text import Text

from atena_models.words.phrases import counted
from atena_tui.clock import Clock
from atena_tui.drills.answers import LABELS, ROLES, Key, worded
from atena_tui.drills.kinds import EVENTS, NONE, TITLES
from atena_tui.drills.records import Attempt
from atena_tui.drills.scoring import tolerance, worth
from atena_tui.drills.times import LONGEST_UNDATED_SECONDS, moment_of, time_text
from atena_tui.drills.trail import Footprint
from atena_tui.widgets import insight
from atena_tui.widgets.text import (
    BAD,
    GOOD,
    NOTED,
    QUIET,
    STRONG,
    hanging,
    padded,
    plain,
    side_by_side,
    spread,
    wrapped,
)

_GAP, _WIDEST = 3, 130
_LABEL, _POINTS, _YOURS, _MOST_HOSTS = 10, 10, 27, 8
_HEADING = f"{STRONG} underline"


def answer(attempt: Attempt, key: Key, clock: Clock, width: int) -> list[Text]:
    width = min(width, _WIDEST)
    is_long = (key.end or 0) - (key.start or key.end or 0) > LONGEST_UNDATED_SECONDS
    text = partial(time_text, style=key.time_style, clock=clock, dated=is_long)
    parties = {role: tuple(map(" = ".join, getattr(key, role))) for role in ROLES}
    true = worded(
        replace(key.answer, attackers=parties["attackers"], victims=parties["victims"]), text, _MOST_HOSTS
    )
    true["kind"] = " or ".join(TITLES.get(kind, kind) for kind in key.kinds)
    given, points = worded(attempt.answer, text, _MOST_HOSTS), worth(attempt.marks)
    lines = _row(
        "", plain("What happened", _HEADING), plain("Your answer", _HEADING), plain("Points", _HEADING), width
    )
    for name, label in LABELS.items():
        yours = plain(given[name]) if given[name] else plain("(empty)", QUIET)
        if name in points:
            credit = attempt.marks[name]
            style = GOOD if credit == 1 else NOTED if credit else BAD
            earned = plain(f"{credit * points[name]:.0f} of {points[name]:.0f}", style)
            lines += _row(label, plain(true[name]), yours, earned, width)
        elif NONE not in key.kinds or given[name]:
            lines += _row(label, plain("(not shown by the data)", QUIET), yours, plain("-", QUIET), width)
    notes = [key.story]
    if times := [seconds for seconds in (key.start, key.end) if seconds is not None]:
        lines += [Text(), *_timeline(attempt, key, text, width)]
        notes.insert(0, f"A time within {tolerance(key):.1f} s earns full marks.")
        if key.time_style == "zoned":
            notes.insert(0, f"Times are in {moment_of(times[0], key.time_style, clock).zone}.")
    return [*lines, Text(), *wrapped(plain(" ".join(" ".join(notes).split()), QUIET), width)]


def _row(label: str, true: Text, given: Text, points: Text, width: int) -> list[Text]:
    """Side by side; or one over the other, where an address would have to be broken."""
    room = width - _LABEL - _POINTS
    half = (room - _GAP) // 2
    if max(map(len, f"{true.plain} {given.plain}".split())) <= half:
        cells = side_by_side([wrapped(true, half), wrapped(given, half)], half, _GAP)
    else:
        cells = hanging(plain("true  ", QUIET), true, room) + hanging(plain("yours ", QUIET), given, room)
    first = spread(plain(label.ljust(_LABEL), STRONG) + padded(cells[0], room - 1), points, width)
    return [first, *(Text(" " * _LABEL) + cell for cell in cells[1:])]


def _timeline(attempt: Attempt, key: Key, text: Callable[[float], str], width: int) -> list[Text]:
    """The true events and the trainee's times, in one order."""
    given = attempt.answer
    places = {name: f"your event {place}" for place, name in enumerate(given.events, 1)}
    entries = [
        (
            time,
            plain(name, STRONG) + plain(f": {EVENTS.get(name, '')}"),
            places.get(name, "not in your answer"),
        )
        for name, time in key.events
    ]
    for name, true, own in (("start", key.start, given.start), ("end", key.end, given.end)):
        if true is not None and all(true != time for time, *_ in entries):
            entries.append((true, plain(f"the {name}", STRONG), ""))
        if own is not None and true is not None:
            error = f"{abs(own - true):,.1f} s {'late' if own > true else 'early'}"
            entries.append((own, Text(), f"your {name}" + f", {error}" * (abs(own - true) >= 0.05)))
    room = width - _YOURS
    lines = [padded(plain("True timeline", _HEADING), room + 2) + plain("Yours", _HEADING)]
    for time, what, yours in sorted(entries, key=lambda entry: round(entry[0], 3)):
        left = hanging(plain(f"{text(time)}  ", QUIET), what, room)
        lines += [padded(left[0], room + 2) + plain(yours), *left[1:]]
    return lines


def paths(attempt: Attempt, agent_is_playing: bool, width: int) -> list[Text]:
    half, run = (min(width, _WIDEST) - _GAP) // 2, attempt.agent_run
    own = [_heading("Your path", half), *_path(attempt.trail, half, marks_agent=True)]
    if run is None:
        absent = "The agent is still playing." if agent_is_playing else "Its path was not recorded."
        return side_by_side([own, [plain("The agent's path", _HEADING), plain(absent, QUIET)]], half, _GAP)
    agents = [_heading(f"The agent alone ({run.name})", half), *_path(run.trail, half, marks_agent=False)]
    lines = side_by_side([own, agents], half, _GAP)
    if not all(step.is_own for step in attempt.trail):
        lines.append(plain("* The agent took this step for you.", QUIET))
    lines += [Text(), plain("The agent's findings", _HEADING)]
    for finding in run.findings or ["None."]:
        lines += hanging(plain("- ", QUIET), plain(finding), min(width, _WIDEST))
    return lines


def _heading(title: str, width: int) -> Text:
    return spread(plain(title, _HEADING), plain("reward", QUIET), width)


def _path(trail: Sequence[Footprint], width: int, *, marks_agent: bool) -> list[Text]:
    lines = []
    for number, step in enumerate(trail, 1):
        lead = plain(f"{number:>2}{'*' if marks_agent and not step.is_own else ' '} ", QUIET)
        first, *rest = hanging(lead, plain(step.operation), width - 6, 3)
        lines += [spread(first, plain(f"{step.reward:+.2f}", BAD if step.reward < 0 else ""), width), *rest]
    total = plain(f"{sum(step.reward for step in trail):+.2f}", STRONG)
    return [*lines, spread(plain(f"    {counted(len(trail), 'step')}", STRONG), total, width)]


def scenes(attempt: Attempt, index: int, width: int) -> list[Text]:
    if not attempt.trail:
        return [plain("You took no step, so there is no reward or display vector to show.", QUIET)]
    step, width = attempt.trail[index], min(width, _WIDEST)
    by = "you" if step.is_own else "the agent"
    lines = hanging(
        plain(f"Step {index + 1} of {len(attempt.trail)}, by {by}: "), plain(step.operation, STRONG), width
    )
    terms = [
        f"{name} {value:+.2f}" + f" x{weight:.2g}" * (weight != 1) for name, value, weight in step.components
    ]
    lines += hanging(plain(f"Reward {step.reward:+.2f} ", STRONG), plain(f"= {', '.join(terms)}"), width)
    lines += [plain(f"Wasted: {step.flaw}.", BAD)] * bool(step.flaw)
    for is_for, reason in step.votes:
        lines += hanging(plain("+ ", GOOD) if is_for else plain("- ", BAD), plain(reason), width)
    vector = insight.vector_lines(step.vector, width)
    numbers = " ".join(f"{value:.2f}" for value in step.scaled)
    return [
        *lines,
        Text(),
        plain(f"Display vector, of {counted(step.rows, 'row')}", _HEADING),
        *vector,
        Text(),
        *wrapped(plain(f"As the agent sees it: {numbers}", QUIET), width),
    ]

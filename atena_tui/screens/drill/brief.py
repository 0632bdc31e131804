"""What a trainee is told before the clock starts."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from atena_models.words.phrases import counted, row_noun
from atena_tui.drills.recipe import ASSISTED
from atena_tui.drills.sitting import Sitting
from atena_tui.drills.times import clock_text, moment_of
from atena_tui.screens.reading import Page
from atena_tui.widgets.text import KEY, STRONG, hanging, plain, wrapped

_WIDEST = 100
_TASK = (
    "Is there an incident? If so: its kind, who attacked whom, when it started and ended, whether it "
    "worked, and the order of events. There may be none. Partly right answers earn partial credit, and "
    "wrong hosts cost some. What the data does not show is not scored."
)
_KEYS = {
    "w": "Write your answer, and hand it in",
    "T": "Take the hosts or the time under the cursor into the answer",
    "?": "Every key of the workbench",
    "q": "Stop the clock and leave; the same command resumes",
}


class Brief(Page):
    """Closes with something true if the trainee starts."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "start")]

    def __init__(self, sitting: Sitting, *, is_running: bool = False) -> None:
        title = f"Drill, round {sitting.scenario.number} of {sitting.rounds}"
        deed = "go on" if is_running or sitting.attempt.sittings else "start the clock"
        super().__init__(
            "Practice drill" if sitting.drill.is_practice else title,
            partial(_lines, sitting),
            [("Enter", deed)],
        )

    def action_start(self) -> None:
        self.close("start")


def _lines(sitting: Sitting, width: int) -> list[Text]:
    width, limit, times = min(width, _WIDEST), sitting.drill.limit_seconds, sitting.times
    size = counted(len(sitting.table), row_noun(sitting.table))
    moments = [str(moment_of(seconds, times.style, times.clock)) for seconds in times.span or ()]
    span = f", from {' to '.join(moments)}" * bool(moments)
    clock = "No limit; your time is recorded."
    if limit:
        clock = f"At {clock_text(limit)}, your answer is handed in as it stands."
    if sitting.attempt.sittings:
        clock = f"{clock_text(sitting.seconds)} so far. {clock}"
    facts = {
        "Data": f"{size}{span}.",
        "Task": _TASK,
        "Mode": "Assisted: the agent plays, suggests and reports. It can be wrong."
        if sitting.attempt.mode == ASSISTED
        else "Manual: the whole workbench, and no help from the agent.",
        "Clock": clock,
    }
    lines = [Text()]
    for paragraph in sitting.scenario.brief.strip().split("\n\n"):
        lines += [*wrapped(plain(" ".join(paragraph.split())), width), Text()]
    for name, fact in facts.items():
        lines += hanging(plain(f"{name:<7}", STRONG), plain(fact), width)
    return [*lines, Text(), *(plain(f"{key:<7}", KEY) + plain(deed) for key, deed in _KEYS.items())]

"""Whole sessions: save, load, replay, restart; and help, cancel and quit."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.fuzzy import Matcher

from atena_models.exploration.saved import SavedSession
from atena_models.words.phrases import counted
from atena_parsers.errors import AtenaError
from atena_tui.desk.autosave import Autosave, Earlier
from atena_tui.desk.paths import Completion, complete_path, typed_path
from atena_tui.screens.commands.command import Topic
from atena_tui.screens.commands.handing_over import ask_where_to_write
from atena_tui.screens.reading import Choice, Page
from atena_tui.widgets.help import help_page
from atena_tui.widgets.prompt import Question

if TYPE_CHECKING:
    from atena_tui.screens.workbench import Workbench

topic = Topic("Session")


def _autosave(bench: "Workbench") -> Autosave:
    if bench.desk.autosave is None:
        raise AtenaError("this session is not saved")
    return bench.desk.autosave


@topic.command("S", "Save the session to a file", needs_agent=True)
def save(bench: "Workbench") -> None:
    def write(path: Path, _: bool) -> str:
        _autosave(bench).save_as(bench.desk.exploration, path)
        return "L loads it, here or on another file."

    ask_where_to_write(bench, "Save the session", "session.json", write)


@topic.command("L", "Load a session, or replay it here", needs_agent=True)
def load(bench: "Workbench") -> None:
    async def answered(text: str) -> None:
        await bring_back(bench, await bench.work(partial(SavedSession.load, typed_path(text))))

    bench.ask(Question("Session to load", "<", answered, complete_path))


async def bring_back(bench: "Workbench", session: SavedSession) -> None:
    is_same = False

    def load() -> None:
        nonlocal is_same
        is_same = bench.desk.load(session)

    await bench.change(load)
    bench.offer = ""
    bench.assistant.rest()
    if is_same:
        bench.say(f"Resumed: {contents(session)}.")
    else:
        steps = counted(len(session.steps), "step")
        bench.say(
            f"The input is not the one that the session was saved on: replayed {steps}, without its notes."
        )


def contents(session: SavedSession) -> str:
    counts = {"step": session.steps, "mark": session.marks, "note": session.notes}
    return ", ".join(counted(len(items), noun) for noun, items in counts.items() if items) or "no steps"


@topic.command("o", "Open an earlier session on this input", needs_agent=True)
async def open_earlier(bench: "Workbench") -> None:
    def choice(earlier: Earlier) -> Choice:
        moment = bench.desk.clock.read(datetime.fromtimestamp(earlier.saved_at, UTC).isoformat())
        hidden = f", {len(earlier.session.exclusions)} hidden" * bool(earlier.session.exclusions)
        return Choice(str(moment), contents(earlier.session) + hidden)

    await bench.work(_autosave(bench).flush)
    found = await bench.work(_autosave(bench).earlier)
    if not found:
        raise AtenaError("this input has no earlier session")
    first = next((place for place, earlier in enumerate(found) if earlier.holds_work), 0)
    if (index := await bench.choose("Earlier sessions", list(map(choice, found)), first)) is not None:
        await bring_back(bench, found[index].session)


@topic.command("R", "Restart, keeping the marks", needs_agent=True)
async def restart(bench: "Workbench") -> None:
    await bench.change(bench.desk.restart)
    await bench.assistant.begin()
    bench.say("Started again. o opens the earlier run.")


@topic.command("? f1", "Help")
async def show_help(bench: "Workbench") -> None:
    rows = [(command.topic, command.key_text, command.title) for command in bench.commands if command.in_help]
    await bench.visit(Page("Keys", partial(help_page, rows)))


@topic.command("ctrl+p", "Command palette", in_palette=False)
def palette(bench: "Workbench") -> None:
    listed = {command.title: command for command in bench.commands if command.in_palette}

    def matching(typed: str) -> list[Completion]:
        matcher = Matcher(typed.strip())
        scores = {title: matcher.match(title) if typed.strip() else 1.0 for title in listed}
        best = sorted(filter(scores.__getitem__, listed), key=lambda title: (title != typed, -scores[title]))
        return [Completion(title, title, listed[title].key_text) for title in best]

    async def run(typed: str) -> None:
        if not (found := matching(typed)):
            raise AtenaError("no command is called anything like that; ? lists them")
        bench.call_next(bench.perform, listed[found[0].label])

    bench.ask(Question("Command", ">", run, matching))


topic.command("ctrl+c", "Cancel long work", in_palette=False)(lambda bench: bench.cancel())
topic.command("q", "Quit")(lambda bench: bench.leave())

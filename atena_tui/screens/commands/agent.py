"""Working with the agent: playing, modes, its reasons, and what it should look for or ignore."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from atena_models.agents.catalog import agent_names, find_agent
from atena_models.engine.operations import Filter, Where
from atena_models.words.phrases import counted
from atena_parsers.column import Rows
from atena_parsers.errors import AtenaError
from atena_tui.desk.completion import complete_filter
from atena_tui.desk.paths import complete_path, typed_path
from atena_tui.screens.assistant import Mode
from atena_tui.screens.commands.command import Topic
from atena_tui.screens.reading import Choice
from atena_tui.widgets.prompt import Question

if TYPE_CHECKING:
    from atena_tui.screens.workbench import Workbench

topic = Topic("Agent", needs_agent=True)
_MODE_HINTS = {
    Mode.MANUAL: "you ask every question",
    Mode.PARTIAL: "the agent offers next steps, and completes what you begin",
    Mode.FULL: "the agent plays",
}
_KNOWN_GOOD_AS = {
    **dict.fromkeys(("src_ip", "dst_ip", "client", "server"), "host"),
    **dict.fromkeys(("src_mac", "dst_mac"), "mac"),
    **dict.fromkeys(("src_port", "dst_port"), "port"),
}


@topic.command("space", "Pause, or play on from here")
def play(bench: "Workbench") -> None:
    if bench.assistant.is_playing:
        bench.assistant.pause()
    else:
        bench.in_turn(bench.assistant.play)


@topic.command(".", "Let the agent take one step")
async def step(bench: "Workbench") -> None:
    await bench.assistant.step()


topic.command(">", "Play faster")(lambda bench: bench.assistant.change_pace(1))
topic.command("<", "Play slower")(lambda bench: bench.assistant.change_pace(-1))


@topic.command("f", "Findings")
async def findings(bench: "Workbench") -> None:
    await bench.assistant.find()
    if bench.assistant.findings:
        bench.panes.focus_on(bench.panes.findings)
    else:
        bench.say(bench.assistant.verdict or "No findings so far.")


@topic.command("s", "Suggest next steps")
async def suggest(bench: "Workbench") -> None:
    await bench.assistant.suggest()
    bench.panes.focus_on(bench.panes.suggestions)


topic.command("r", "Reward, rules and alternatives")(
    lambda bench: bench.panes.toggle_insight("Why this step")
)
topic.command("v", "Display vector")(lambda bench: bench.panes.toggle_insight("Display vector"))
topic.command("a", "The agent and its training curve")(lambda bench: bench.panes.toggle_insight("Agent"))


@topic.command("M", "Mode: manual, partly or fully guided")
async def choose_mode(bench: "Workbench") -> None:
    modes = list(Mode)
    choices = [Choice(mode.value, _MODE_HINTS[mode]) for mode in modes]
    if (index := await bench.choose("Mode", choices, modes.index(bench.assistant.mode))) is not None:
        await bench.assistant.enter(modes[index])


@topic.command("A", "Change the agent")
async def choose_agent(bench: "Workbench") -> None:
    agents = await bench.work(lambda: [find_agent(name) for name in agent_names()])
    choices = [Choice(agent.name, agent.description) for agent in agents]
    current = next((i for i, agent in enumerate(agents) if agent.name == bench.view.agent.name), 0)
    if (index := await bench.choose("Agent", choices, current)) is not None:
        await bench.change(lambda: bench.desk.exploration.switch_agent(agents[index]))
        bench.say(f"{agents[index].name} takes over. Space plays on from here; R starts again.")


@topic.command("C", "Set the weight of curiosity")
def set_curiosity(bench: "Workbench") -> None:
    async def reweigh(text: str) -> None:
        try:
            curiosity = float(text)
        except ValueError:
            curiosity = -1
        if not 0 <= curiosity <= 1:
            raise AtenaError("write a number from 0 to 1")
        weights = replace(bench.view.weights, curiosity=curiosity, familiarity=1 - curiosity)
        await bench.change(lambda: bench.desk.exploration.reweigh(weights))
        bench.say(f"Curiosity weighs {weights.curiosity:.2g} and familiarity {weights.familiarity:.2g}.")

    bench.ask(Question(f"Curiosity, from 0 to 1 (now {bench.view.weights.curiosity:.2g})", "=", reweigh))


@topic.command("t", "Targets to steer toward")
async def choose_targets(bench: "Workbench") -> None:
    view, desk = bench.view, bench.desk

    async def retarget(change_targets: Callable[[], object]) -> None:
        await bench.change(partial(desk.aim, change_targets))

    async def aim_by_file(text: str) -> None:
        await retarget(partial(desk.exploration.aim_at_file, typed_path(text)))
        bench.say(desk.exploration.target_summary)

    async def aim(rows: Rows) -> None:
        rows = await bench.work(lambda: np.intersect1d(rows, desk.whole.rows, assume_unique=True))
        if not len(rows):
            raise AtenaError("no row matches, so the targets stay as they were")
        await retarget(lambda: desk.exploration.scorer.aim_at([rows]))
        bench.say(f"Aiming at {counted(len(rows), 'row')}. Space plays toward them.")

    async def aim_by_filter(text: str) -> None:
        await aim(await bench.work(lambda: desk.rows_where(Where(text))))

    choices = [
        Choice("The marked rows", counted(len(view.marks), "row")),
        Choice("This display's rows", counted(len(view.node.display), "row")),
        Choice("Rows that match a filter"),
        Choice("Indicators or alerts in a file"),
        Choice("No targets"),
    ]
    match await bench.choose("Targets", choices):
        case 0:
            await aim(np.array(sorted(view.marks), np.intp))
        case 1:
            await aim(view.node.display.selection.rows)
        case 2:
            complete = partial(complete_filter, desk)
            bench.ask(Question("Targets, as a Wireshark filter", "/", aim_by_filter, complete))
        case 3:
            bench.ask(Question("File of indicators or alerts", "<", aim_by_file, complete_path))
        case 4:
            await retarget(lambda: desk.exploration.scorer.aim_at([]))


@topic.command("x", "Known-good: hide this value and rerun")
async def hide_known_good(bench: "Workbench") -> None:
    attribute, value = bench.cursor_attribute(), bench.cursor_value()
    if bench.desk.exploration.table.is_network and value is not None:
        attribute = _KNOWN_GOOD_AS.get(attribute, attribute)
    await bench.change(partial(bench.desk.restart, Filter(attribute, "!=", value)))
    await bench.assistant.begin()
    bench.say(f"Hid {attribute} {value or 'null'}. X shows it again; o opens the earlier run.")


@topic.command("X", "Show a hidden value again")
async def unhide(bench: "Workbench") -> None:
    exclusions = bench.desk.exploration.exclusions
    if not exclusions:
        raise AtenaError("nothing is hidden")
    choices = [Choice(f"{exclusion.attr} {exclusion.term or 'null'}") for exclusion in exclusions]
    if (index := await bench.choose("Show again, and rerun", choices)) is not None:
        await bench.change(partial(bench.desk.restart_showing, exclusions[index]))
        await bench.assistant.begin()

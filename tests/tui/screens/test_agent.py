import threading
from typing import ClassVar

from atena_models.agents.agent import Agent, Proposal
from atena_models.engine.syntax import parse
from atena_tui.screens.assistant import Mode
from atena_tui.screens.commands.command import Command, bindings
from atena_tui.screens.workbench import Workbench
from tests.tui.driver import DESKTOP, SCANNER, STORY, VICTIM, Scripted, scripted, workbench


def taken(driver):
    return [str(step.operation) for step in driver.bench.desk.exploration.steps]


async def test_the_story_needs_no_key():
    async with workbench(mode=Mode.FULL) as driver:
        assert taken(driver) == list(STORY)
        for words in f"actor {SCANNER}", f"target {VICTIM}", "12:01:40 to 12:02:39 UTC", "0 of 60 accepted":
            assert words in driver.text
        assert driver.path == [f"filter src_ip == {SCANNER}"]
        await driver.press("0", "r", "f", "enter")
        assert driver.path == [f"filter src_ip == {SCANNER}"]


async def test_space_pauses_and_resumes_and_any_move_pauses():
    async with workbench(mode=Mode.FULL, pace=60) as driver:
        await driver.shows("playing 1/4")
        await driver.press("space")
        assert "paused 1/4" in driver.text
        await driver.press(".")
        assert "paused 2/4" in driver.text
        await driver.press("space")
        await driver.shows("playing 3/4")
        await driver.press("r", ">")
        assert driver.bench.assistant.is_playing and "stays 8 s" in driver.text
        await driver.press("j")
        assert "paused 3/4" in driver.text and taken(driver) == list(STORY[:3])


async def test_a_faster_pace_takes_hold_at_once():
    async with workbench(mode=Mode.FULL, pace=60) as driver:
        driver.send(*[">"] * 6)
        await driver.shows("done")
        assert taken(driver) == list(STORY)


async def test_the_agent_goes_on_from_the_analysts_display():
    async with workbench() as driver:
        await driver.press("-", "0", "1", ".", ".")
        assert taken(driver)[1:] == ["back", f"filter src_ip == {SCANNER}"]
        assert f"src_ip != {VICTIM} (you)" in driver.text


async def test_a_step_shows_its_reward_rules_alternatives_and_vector():
    async with workbench() as driver:
        await driver.press(".", "r")
        reward = driver.bench.view.step.reward
        assert reward.votes and all(rule.reason[:60] in driver.text for rule in reward.votes)
        assert f"diversity       {reward.components['diversity']:+.2f}" in driver.text
        assert "group protocol" in driver.text and "15%" in driver.text
        await driver.press("v")
        assert "4 groups: mean size 75.0" in driver.text
        assert next(line for line in driver.text.splitlines() if "grouped" in line).split()[:2] == [
            "src_ip",
            "4",
        ]


async def test_partly_guided_it_offers_steps_and_completes_one():
    async with workbench(mode=Mode.PARTIAL) as driver:
        assert taken(driver) == [] and "Next steps" in driver.text
        await driver.press("s", "j", "enter")
        assert driver.path == ["group protocol"]
        await driver.press(":", '"filter prot"', "enter", "enter")
        assert driver.path == ["group protocol", "filter protocol == DNS"]


async def test_known_good_hides_counts_and_reruns():
    async with workbench(mode=Mode.FULL) as driver:
        await driver.press("1", "x")
        assert "178 hidden" in driver.text and taken(driver) == list(STORY)
        await driver.press("1")
        assert f"{DESKTOP} " not in driver.text
        await driver.press("X", "enter", "1")
        assert "hidden" not in driver.text and DESKTOP in driver.text


async def test_targets_come_from_marks_or_a_filter_and_are_counted():
    async with workbench() as driver:
        await driver.press("t", "1")
        assert "no row matches" in driver.text
        await driver.press("m", "enter", "t", "1")
        assert "1 target" in driver.text
        await driver.press("t", "3", f'"ip.src == {SCANNER}"', "enter", "C", '"0.25"', "enter")
        assert "60 targets" in driver.text
        await driver.press(":", f'"filter src_ip == {SCANNER}"', "enter", "r")
        assert "familiarity     +1.00 x0.75" in driver.text and "x0.25" in driver.text


async def test_with_targets_and_no_finding_it_ends_on_the_targets():
    class Content(Scripted):
        def findings(self, session):
            return []

        def propose(self, situation, rng):
            script = f"filter src_ip == {SCANNER}", "back", "group length"
            yield Proposal(parse(script[len(situation.session.moves)]))

    async with workbench(agent=scripted(Content), steps=3) as driver:
        await driver.press("t", "3", f'"ip.src == {SCANNER}"', "enter", "space")
        await driver.shows("done")
        assert driver.path == [f"filter src_ip == {SCANNER}"]


async def test_the_agent_can_be_changed():
    async with workbench() as driver:
        await driver.press("A")
        number = (
            next(line for line in driver.text.splitlines() if " random " in line).split("│")[1].split()[0]
        )
        await driver.press(number, ".")
        assert driver.bench.desk.exploration.steps[0].by == "random"


async def test_ctrl_c_and_moving_stop_an_agent_that_never_answers():
    thinking = threading.Event()

    class Stuck(Scripted):
        def propose(self, situation, rng):
            while True:
                thinking.set()
                threading.Event().wait(0.001)

    async with workbench(agent=scripted(Stuck)) as driver:
        driver.send(".", "b")
        await driver.shows("Ctrl+C cancel")
        await driver.press("ctrl+c")
        assert "Cancelled" in driver.text and taken(driver) == []
        thinking.clear()
        driver.send("space")
        await driver.until(thinking.is_set)
        await driver.press("b")
        assert taken(driver) == ["group src_ip"]


async def test_a_fault_in_the_agent_does_not_end_the_session():
    class Faulty(Scripted):
        def propose(self, situation, rng):
            raise ZeroDivisionError("no luck")

    async with workbench(agent=scripted(Faulty)) as driver:
        driver.send(".")
        await driver.shows("ZeroDivisionError: no luck")
        await driver.press("b")
        assert driver.path == ["group src_ip"]


async def test_a_host_gets_an_unassisted_workbench_with_its_own_keys():
    answers = []

    async def answer(bench):
        answers.append(bench.cursor_value())

    class Hosted(Workbench):
        OWN_COMMANDS = (Command(("a",), "Answer", answer),)
        BINDINGS: ClassVar = bindings(OWN_COMMANDS)

    async with workbench(kind=Hosted, assisted=False, shows_name=False, mode=Mode.FULL) as driver:
        driver.bench.set_status("04:59")
        await driver.press("space", ".", "r", "v", "s", "f", "M", "A", "x", "R", "j", "=", "a")
        assert answers == [DESKTOP] and taken(driver) == [f"filter src_ip == {DESKTOP}"]
        assert "04:59" in driver.text and "a answer" in driver.text
        seen = driver.text
        for keys in ([":", '"group"', "enter"], ["escape", "i"], ["q", "?"], ["G"]):
            await driver.press(*keys)
            seen += driver.text
        assert not [word for word in ("office", "scripted", "agent", "Reward", "Findings") if word in seen]


async def test_an_agent_that_looks_for_nothing_gives_no_all_clear():
    class Content(Scripted):
        def findings(self, session):
            return []

    class Blind(Scripted):
        findings = Agent.findings

    for kind in (Content, Blind):
        async with workbench(agent=scripted(kind), mode=Mode.FULL) as driver:
            assert ("Nothing stands out" in driver.text) == (kind is Content)

"""Whole drills, by keys, at 80x24."""

from dataclasses import replace

from atena_tui.clock import Clock
from atena_tui.drills.practice import Wish, practice_attempt, practice_drill
from atena_tui.drills.recipe import Recipe
from atena_tui.screens.drill.app import DrillApp, ReviewApp
from tests.tui.drills.making import TRUE, office_drill, sit
from tests.tui.driver import LONG_V6, SCANNER, VICTIM, Driver


class Trainee(Driver):
    def _is_calm(self):
        """The app's own worker runs throughout."""
        screen = self.app.screen
        is_busy = any(s.worker.is_busy for s in self.app.screen_stack if hasattr(s, "worker"))
        is_working = not screen.is_modal and any(w.node is screen for w in self.app.workers)
        return not (is_busy or is_working or self.app.message_queue_size)

    async def begin(self):
        await self.shows("Is there an incident?")
        brief = self.text
        await self.press("enter")
        await self.shows("w answer")
        return brief

    async def hand_in(self):
        await self.press("8", "2")
        await self.shows("What happened")


def app_for(drill, monkeypatch, first="manual"):
    monkeypatch.setattr("secrets.choice", lambda _: first)
    return DrillApp(lambda: (drill, drill.next_attempt("user0")), Clock(), pace=0)


async def test_a_whole_drill_in_each_mode(drill, monkeypatch):
    app = app_for(drill, monkeypatch)
    async with app.run_test(size=(80, 24)) as pilot:
        user = Trainee(pilot)
        brief = await user.begin()
        assert all(
            words in brief for words in ("round 1 of 2", "The office rang.", "Manual", "12:00:00.000 UTC")
        )
        seen = brief
        for keys in (["space"], ["."], ["f"], ["s"], ["r"], ["?", "q"], ["i", "q"], ["e", "q"], ["I", "q"]):
            for key in keys:
                await user.press(key)
                seen += user.text
        for secret in ("scan", "mallory", "contractor", "scripted", "reward", "findings", "suggest"):
            assert secret not in seen.lower()
        assert user.bench.view.steps_taken == 0

        await user.press(":", f'"filter src_ip == {SCANNER}"', "enter", "T", "1", "T", "3", "G", "T", "4")
        await user.press("w", "1", "1", "1", "3", f'"{VICTIM}:80"', "enter", "6", "2", "enter", "2", "escape")
        assert "Start     12:01:40.000" in user.text
        await user.hand_in()
        assert all(words in user.text for words in ("100 of 100", "True timeline", "contractor"))
        await user.press("2")
        await user.shows("tried 60 ports")
        assert "1  filter src_ip ==" in user.text
        assert "group dst_ip" in user.text
        await user.press("3")
        assert all(words in user.text for words in ("Step 1 of 1, by you", "interestingness", "entropy"))

        await user.press("c")
        assert "Assisted" in await user.begin()
        await user.until(lambda: user.bench.assistant.findings and not user.bench.assistant.is_playing)
        await user.press("f")
        assert "tried 60 ports" in user.text
        await user.press("T", "1", "escape", "o")
        assert "one session" in user.text
        await user.press("w", "1", "1", "3")
        await user.hand_in()
        await user.press("3", "n")
        assert "Step 2 of" in user.text
        assert "by the agent" in user.text
        assert "next round" not in user.text
    app.finish()
    first, second = drill.attempts("user0")
    assert (first.mode, first.score, first.answer) == ("manual", 100, TRUE)
    assert (second.mode, second.score, second.agent_run.name) == ("assisted", 32.5, "scripted")
    assert first.seconds > 0


async def test_a_slip_is_put_right_and_leaving_keeps_the_answer(drill, monkeypatch, capsys):
    app = app_for(drill, monkeypatch)
    async with app.run_test(size=(80, 24)) as pilot:
        await (user := Trainee(pilot)).begin()
        await user.press("w", "4", '"13:01:40"', "enter")
        assert "outside the data" in user.text
        await user.press("ctrl+u", '"#101"', "enter", "8")
        assert "6 of 7 fields are empty" in user.text
        await user.press("enter", "escape")
        user.send("q")
        await user.until(lambda: app._exit)
    app.finish()
    assert "the same command goes on" in capsys.readouterr().err
    attempt = drill.next_attempt("user0")
    assert (attempt.scenario, attempt.answer.start, attempt.seconds > 0) == (1, TRUE.start, True)


async def test_a_column_of_groups_is_taken_at_once(drill, monkeypatch):
    app = app_for(drill, monkeypatch)
    async with app.run_test(size=(80, 24)) as pilot:
        await (user := Trainee(pilot)).begin()
        await user.press(":", '"group protocol"', "enter", "T")
        assert "no host or time here" in user.text
        await user.press("0", ":", '"filter length < 100"', "enter", ":", '"group dst_ip"', "enter", "T", "3")
    app.finish()
    assert set(drill.attempts()[0].answer.victims) == {VICTIM, "192.168.100.53"}


async def test_a_finding_is_taken_at_once(drill, monkeypatch):
    app = app_for(drill, monkeypatch, "assisted")
    async with app.run_test(size=(80, 24)) as pilot:
        await (user := Trainee(pilot)).begin()
        await user.until(lambda: user.bench.assistant.findings and not user.bench.assistant.is_playing)
        await user.press("f", "T", "G", "enter")
    app.finish()
    answer = drill.attempts()[0].answer
    assert (answer.attackers, answer.victims) == (TRUE.attackers, TRUE.victims)


async def test_at_the_limit_the_answer_is_handed_in_as_it_stands(tmp_path, monkeypatch):
    app = app_for(drill := office_drill(tmp_path, minutes=10), monkeypatch)
    async with app.run_test(size=(80, 24)) as pilot:
        await (user := Trainee(pilot)).begin()
        await user.press("w", "1", "1", "1", "7")
        assert "of 10:00" in user.text
        app.sittings[0]._since -= 700
        await user.shows("25 of 100 in 10:00, manual; time ran out")
    app.finish()
    assert drill.attempts()[0].seconds == 600


async def test_a_generated_practice_drill_with_no_incident():
    drill, wish = practice_drill(), Wish(Recipe(("none",), packets=8000), mode="manual")
    app = DrillApp(lambda: (drill, practice_attempt(drill, "user0", wish)), Clock())
    async with app.run_test(size=(80, 24)) as pilot:
        await (user := Trainee(pilot)).begin()
        await user.press("w", "1", "8")
        await user.hand_in()
        assert "100 of 100" in user.text
    app.finish()
    assert [file.name for file in drill.folder.iterdir()] == ["drill.sqlite"]


async def test_a_report_from_a_drill_names_no_file_of_the_lead(drill, monkeypatch, tmp_path):
    app = app_for(drill, monkeypatch, "assisted")
    async with app.run_test(size=(80, 24)) as pilot:
        await (user := Trainee(pilot)).begin()
        await user.press("e", "2", "ctrl+u", f'"{tmp_path / "report.md"}"', "enter")
    app.finish()
    assert "mallory" not in (tmp_path / "report.md").read_text()


async def test_a_stored_debrief_needs_no_data_and_breaks_no_address(drill):
    sitting = sit(drill, "user0")
    sitting.answer = replace(TRUE, victims=LONG_V6)
    attempt = sitting.hand_in(()).result()
    drill.drop_data(sitting.scenario)
    async with ReviewApp(drill, [attempt], Clock(), ascii_only=False).run_test(size=(80, 24)) as pilot:
        await (user := Trainee(pilot)).shows("85 of 100")
        assert all(address in user.text for address in (*LONG_V6, VICTIM))
        await user.press("tab")
        assert "not recorded" in user.text
        await user.press("tab")
        assert "You took no step" in user.text

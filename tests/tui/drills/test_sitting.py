from dataclasses import replace

import pytest

from atena_models.engine.operations import Filter
from atena_models.storage import user_config_folder, user_state_folder
from atena_parsers.errors import AtenaError
from atena_tui.desk.autosave import earlier_sessions
from atena_tui.drills.answers import Answer
from atena_tui.drills.drill import SupersededError
from atena_tui.drills.practice import Wish, practice_attempt, practice_drill
from atena_tui.drills.recipe import Recipe
from atena_tui.drills.trail import trail_of
from tests.tui.drills.making import TRUE, sit, write_key
from tests.tui.driver import DESKTOP, SCANNER


class Watch:
    seconds = 0.0

    def __call__(self):
        return self.seconds


def written(sitting):
    """As a kill leaves it: what was being written is, and nothing more."""
    sitting._thread.shutdown()


def step(sitting, operation):
    sitting.desk.perform(lambda: sitting.desk.exploration.apply(operation))


def test_a_killed_drill_resumes_with_its_clock_answer_and_steps(drill):
    first = sit(drill, "user0", now=(watch := Watch()))
    step(first, "group src_ip")
    first.answer = Answer("port_scan", (SCANNER,))
    for watch.seconds in (3, 42, 44):
        first.tick()
    written(first)
    watch.seconds = 9000
    second = sit(drill, "user0", now=watch)
    assert (second.seconds, second.answer, second.attempt.mode) == (42, first.answer, first.attempt.mode)
    assert [str(s.operation) for s in second.desk.exploration.steps] == ["group src_ip"]
    assert earlier_sessions() == []
    watch.seconds += 8
    result = second.hand_in(()).result()
    assert (result.seconds, result.sittings, result.score) == (50, 2, 45)


def test_an_older_terminal_cannot_overwrite_a_newer_one_or_a_result(drill):
    old, new = sit(drill, "user0"), sit(drill, "user0")
    with pytest.raises(SupersededError):
        old.hand_in(()).result()
    new.answer = TRUE
    done = new.hand_in(()).result()
    for change in (drill.begin, drill.save):
        with pytest.raises(SupersededError):
            change(replace(done, score=0))
    assert drill.attempts("user0")[0].score == 100


def test_a_failed_hand_in_keeps_the_answer_and_can_be_repeated(drill):
    sitting = sit(drill, "user0")
    drill.file.rename(away := drill.folder / "away")
    sitting.answer = TRUE
    with pytest.raises(AtenaError, match="cannot use"):
        sitting.hand_in(()).result()
    assert "not saved" in sitting.unsaved
    away.rename(drill.file)
    assert sitting.hand_in(()).result().score == 100


def test_a_home_that_cannot_be_written_is_told_of_and_costs_no_result(drill):
    user_state_folder().parent.mkdir(parents=True, exist_ok=True)
    user_state_folder().touch()
    sitting = sit(drill, "user0")
    step(sitting, "group src_ip")
    sitting.answer = TRUE
    sitting._thread.submit(lambda: None).result()
    assert "not your steps: cannot write" in sitting.unsaved
    assert sitting.hand_in(()).result().score == 100


def test_steps_before_a_restart_stay_in_the_path(drill):
    sitting = sit(drill, "user0")
    step(sitting, "group src_ip")
    sitting.desk.perform(lambda: sitting.desk.restart(Filter("host", "!=", DESKTOP)))
    step(sitting, "group dst_ip")
    trail = sitting.hand_in(trail_of(sitting.desk.exploration)).result().trail
    assert [(s.operation, s.rows) for s in trail] == [("group src_ip", 300), ("group dst_ip", 122)]


def test_the_trainees_known_good_file_hides_and_names_nothing(drill):
    user_config_folder().mkdir(parents=True)
    (user_config_folder() / "known.toml").write_text(f'good = ["{SCANNER}"]\n[names]\n"{SCANNER}" = "x"')
    exploration = sit(drill, "user0").desk.exploration
    assert (exploration.hidden_rows, exploration.names) == (0, {})


def test_changed_data_is_refused(drill):
    data = drill.folder / next(iter(drill.scenarios()[1].files))
    data.unlink()
    data.write_text("src_ip,dst_ip\n10.0.0.1,10.0.0.2\n")
    with pytest.raises(AtenaError, match="has changed since"):
        sit(drill, "user0")


def test_practice_resumes_on_the_same_command_and_alternates_modes(tmp_path):
    drill, wish = practice_drill(), Wish(Recipe(), write_key(tmp_path))
    first = practice_attempt(drill, "user0", wish)
    assert practice_attempt(drill, "user0", wish) == practice_attempt(drill, "user0", Wish(Recipe())) == first
    second = practice_attempt(drill, "user0", wish, afresh=True)
    assert (drill.attempts(), len(list(drill.folder.glob("data-*")))) == ([second], 1)
    drill.save(replace(drill.begin(second), score=10))
    assert (second.mode, practice_attempt(drill, "user0", wish).mode) == ("assisted", "manual")

from pathlib import Path

import numpy as np
import pytest

from atena_models.engine.syntax import parse
from atena_models.exploration.exploration import Exploration
from atena_models.exploration.saved import SavedSession
from atena_parsers.errors import AtenaError
from atena_tui.clock import Clock
from atena_tui.desk.desk import Desk
from tests.tui.driver import SCANNER, office, scripted

FIXTURE = Path(__file__).with_name("session_v1.json")


def test_a_step_that_was_interrupted_half_way_is_dropped():
    desk = Desk(Exploration(office(), scripted()), Clock())
    seen = desk.perform(lambda: desk.exploration.apply("group protocol"))
    desk.exploration.session.apply(parse("group length"))  # made, but never recorded as a step
    view = desk.perform(lambda: None, seen.node)
    assert [str(branch.node.operation) for branch in view.branches] == ["None", "group protocol"]
    assert view.node.id == 1


def test_the_timeline_counts_every_row_where_it_falls():
    desk = Desk(Exploration(office(), scripted()), Clock())
    view = desk.perform(lambda: desk.exploration.apply(f"filter src_ip == {SCANNER}"))
    assert view.activity.resampled(3) == [0, 60, 0] and view.overall.resampled(3) == [100, 100, 100]
    assert view.activity.nanoseconds == 59 * 10**9


def test_a_session_of_version_1_opens_with_all_its_settings():
    exploration = SavedSession.load(FIXTURE).reopened(office(), scripted())
    assert list(map(str, exploration.session.current.path)) == [f"filter src_ip == {SCANNER}"]
    assert exploration.hidden_rows == 60 and exploration.actions == "paper" and exploration.seed == 7
    assert exploration.marks == {100: "first probe"} and exploration.notes == {1: "who talks"}
    assert exploration.scorer.model.weights.curiosity == 0.25
    assert np.array_equal(exploration.scorer.familiarities[0].targets, np.arange(100, 160))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"100":', '"900":'),
        ('"eAF', '"AAA'),
        ("filter protocol != DNS", "back"),
        ('"paper"', "3"),
        (": 7", ": -7"),
    ],
)
def test_a_damaged_session_is_refused(tmp_path, old, new):
    assert old in FIXTURE.read_text()
    (tmp_path / "session.json").write_text(FIXTURE.read_text().replace(old, new))
    with pytest.raises(AtenaError):
        SavedSession.load(tmp_path / "session.json").reopened(office(), scripted())

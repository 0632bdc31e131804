import csv
import io

import pytest

from atena_parsers.errors import AtenaError
from atena_tui.drills.cohort import define
from atena_tui.drills.generated import generated
from atena_tui.drills.recipe import Recipe
from atena_tui.drills.results import GENERATED_CAVEAT, Results, text_report
from atena_tui.export.markdown import markdown_report
from atena_tui.export.webpage import html_report
from tests.tui.drills.making import finish, office_drill


def play(drill, trainees, rounds, gain=20):
    for number in range(trainees):
        for played in range(rounds):
            assisted = drill.next_attempt(f"user{number}").mode == "assisted"
            score = 5 + 5 * number + gain * assisted + 15 * played + number // 2 % 2 * played * 2
            finish(drill, f"user{number}", score, 300 + 40 * (number // 2 % 2) * played)


def text(drill, **options):
    return " ".join(text_report(Results(drill, **options).blocks()).split())


def test_a_full_cohort_is_compared_as_a_crossover(drill):
    play(drill, 12, 2)
    score, time = Results(drill).comparisons
    assert (score.effect.value, score.group_sizes) == (pytest.approx(20), (6, 6))
    assert score.effect.margin < 1  # the trainees differ by 55 points, and that cancels
    assert time.conclusion.startswith("No clear difference in time")
    assert "score was 20.0 points higher in assisted mode" in text(drill)
    assert "cross-over, 6 manual first and 6 assisted first" in text(drill)


@pytest.mark.parametrize("trainees", [0, 1, 3, 9])
def test_a_small_cohort_concludes_nothing(drill, trainees):
    play(drill, trainees, 2)
    assert all(c.conclusion.startswith("Too few results") for c in Results(drill).comparisons)


def test_round_one_is_used_until_enough_have_done_both(drill):
    play(drill, 10, 1)
    for trainee in ("user0", "user1"):
        finish(drill, trainee, 100)
    score = Results(drill).comparisons[0]
    assert (score.method, score.group_sizes) == ("two groups, round 1 alone", (5, 5))
    assert 100 not in score.values["manual"] + score.values["assisted"]


def test_equal_scores_conclude_nothing(tmp_path):
    drill = office_drill(tmp_path, rounds=1, minutes=1)
    for number in range(10):
        finish(drill, f"user{number}", 100)
    assert "too alike" in text(drill)
    assert "10 rounds ran out of time" in text(drill)


def test_in_public_the_questions_wait_until_everyone_is_done(drill):
    play(drill, 1, 1)
    assert "by question" in text(drill)
    assert "by question" not in text_report(Results(drill).blocks(is_public=True))
    finish(drill, "user0", 50)
    assert "by question" in text_report(Results(drill).blocks(is_public=True))


def test_a_user_can_be_left_out(drill):
    play(drill, 2, 1)
    assert "1 trainee; 1 of 2 rounds done. Left out: user0." in text(drill, without=["user0"])
    with pytest.raises(AtenaError, match="usr0 has not joined"):
        Results(drill, ["usr0"])


def test_generated_drills_say_whom_they_favour_and_no_export_holds_the_answer(tmp_path, drill):
    made = define(tmp_path / "made", lambda: generated(Recipe(("exploit",), packets=8000, seed=1), 2))
    play(made, 2, 1)
    assert GENERATED_CAVEAT in text(made)
    assert GENERATED_CAVEAT not in text(drill)
    results, key = Results(made), made.scenarios()[1].key
    for export in (text(made), results.csv(), html_report(results.blocks())):
        assert not any(secret in export.lower() for secret in ("exploit", "seed", key.attackers[0][0]))


def test_a_hostile_name_stays_text(drill):
    finish(drill, "=cmd()<script>\x1b[2J", 50)
    results = Results(drill)
    first, second = csv.DictReader(io.StringIO(results.csv()))
    assert (first["trainee"][:2], first["score"], first["kind_mark"], second["score"]) == (
        "'=",
        "50",
        "0.5",
        "",
    )
    assert "<script>" not in html_report(results.blocks())
    assert "\x1b" not in text(drill) + results.csv() + markdown_report(results.blocks())

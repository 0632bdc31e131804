import io
from datetime import date

import pandas as pd
import pytest

import atena_tui
from atena_samples import SAMPLES

SAMPLE = SAMPLES[0].path


def test_query_returns_typed_columns():
    frame = atena_tui.query(SAMPLE)
    assert str(frame["dst_port"].dtype) == "Int64"
    assert str(frame["time"].dt.tz) == "UTC"
    counts = atena_tui.query(str(SAMPLE), "group protocol").set_index("protocol")["count"]
    assert counts.to_dict() == frame["protocol"].value_counts().to_dict()


def test_a_data_frame_gives_the_same_answers_as_its_file():
    frame = atena_tui.query(SAMPLE)
    before = frame.copy()
    operations = "filter length > 60", "group src_ip sum length"
    pd.testing.assert_frame_equal(atena_tui.query(frame, *operations), atena_tui.query(SAMPLE, *operations))
    pd.testing.assert_frame_equal(frame, before)


def test_explore_gives_steps_findings_and_their_displays():
    table = atena_tui.load(SAMPLE)
    result = atena_tui.explore(table, steps=5)
    operations = [step["operation"] for step in result.steps]
    assert len(operations) == 5
    assert result.findings[0]["severity"] in ("high", "medium")
    pd.testing.assert_frame_equal(result.display(5), atena_tui.query(table, *operations))


def test_known_hosts_are_hidden_and_sets_tell_their_familiarity(tmp_path):
    busiest, other = atena_tui.query(SAMPLE, "group host")["host"][:2]
    (known := tmp_path / "known.toml").write_text(f'good = ["{busiest}"]')
    assert busiest not in set(atena_tui.explore(SAMPLE, steps=1, known=known).display(0)["src_ip"])
    (targets := tmp_path / "targets").write_text(other)
    result = atena_tui.explore(SAMPLE, steps=1, agent="dora", targets=targets)
    assert result.display(1)["familiarity"].max() > 0


def test_damage_is_a_warning_and_bad_input_is_the_one_error(tmp_path):
    (cut := tmp_path / "cut.pcap").write_bytes(SAMPLE.read_bytes()[:20_000])
    with pytest.warns(UserWarning, match="cut") as caught:
        assert 0 < len(atena_tui.query(cut)) < len(atena_tui.query(SAMPLE))
    assert caught[0].filename == __file__
    with pytest.raises(atena_tui.AtenaError, match="absent"):
        atena_tui.query(tmp_path / "absent.pcap")


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda: atena_tui.load(""), "not a file name"),
        (lambda: atena_tui.load(None), "not NoneType"),
        (lambda: atena_tui.load({"src_ip": []}), "not dict"),
        (lambda: atena_tui.load(io.StringIO("a,b")), "not StringIO"),
        (lambda: atena_tui.load(atena_tui.load(SAMPLE), date_order="dmy"), "read already"),
        (lambda: atena_tui.query(SAMPLE, ["group protocol"]), "a text of its own"),
        (lambda: atena_tui.explore(SAMPLE, steps=-1), "steps is"),
        (lambda: atena_tui.explore(SAMPLE, seed=None), "seed is"),
        (lambda: atena_tui.explore(SAMPLE, targets=["10.0.0.1"]), "path of a file"),
    ],
)
def test_a_likely_mistake_is_named(misuse, cause):
    with pytest.raises(atena_tui.AtenaError, match=cause):
        misuse()


def test_it_takes_what_pandas_users_are_used_to(monkeypatch):
    monkeypatch.setenv("HOME", str(SAMPLE.parent))
    whole = len(atena_tui.load(SAMPLE.parent.glob(SAMPLE.name)))
    assert len(atena_tui.load(f"~/{SAMPLE.name}", since=date(1990, 1, 1))) == whole > 0
    assert "explore" in dir(atena_tui)

from pathlib import Path

import pytest

from atena_parsers.errors import AtenaError
from atena_tui.drills.key_file import read_key
from tests.tui.drills.making import KEY, TRUE, write_key
from tests.tui.driver import DESKTOP, SCANNER, VICTIM


def test_a_key_is_read_as_a_windows_editor_saves_it(tmp_path):
    path = write_key(
        tmp_path, "\ufeff" + KEY.replace("\n", "\r\n").replace('start = "12:01:40"', "start = 12:01:40")
    )
    material = read_key(path)
    assert (material.key.answer, material.brief) == (TRUE, "The office rang.")


def test_a_party_may_have_several_names_and_a_key_several_kinds(tmp_path):
    text = KEY.replace(SCANNER, f"{SCANNER} = {DESKTOP}").replace(
        '"port scan"', '["port scan", "Brute-force"]'
    )
    key = read_key(write_key(tmp_path, text)).key
    assert (key.attackers, key.kinds) == (((SCANNER, DESKTOP),), ("port_scan", "password_guessing"))


def test_dates_that_could_be_read_two_ways_need_an_order(tmp_path):
    (tmp_path / "log.csv").write_text("time,src_ip,dst_ip\n01/02/2024 10:00:00,10.0.0.1,10.0.0.2\n")
    (path := tmp_path / "key.toml").write_text('files = "log.csv"\nkind = "spam"\n')
    with pytest.raises(AtenaError, match=r"line 1: .*add date_order"):
        read_key(path)


def test_an_endless_key_is_refused():
    with pytest.raises(AtenaError, match="too large"):
        read_key(Path("/dev/zero"))


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("mallory.csv", "nobody.csv", "line 1: .*nobody.csv is no file"),
        ("mallory", "x" * 300, "line 1: .* is no file"),
        ('"The office rang."', "7", "line 2: expected text"),
        ('rang."', "rang.", r"not valid TOML.*line 2"),
        ("story =", "version = 2\nstory =", "line 3: .*upgrade"),
        ("port scan", "port scam", "line 4: no kind named 'port scam'; did you mean port_scan"),
        ('kind = "port scan"', "", "has no kind"),
        ("port scan", "none", 'line 5: kind = "none" goes with no attackers'),
        ("attackers", "attacker", "line 5: no field named 'attacker'"),
        (SCANNER, "203.0.113.200", "line 5: 203.0.113.200 is nowhere in the data"),
        (f'["{VICTIM}"]', f'[\n"{VICTIM}",\n# "10.9.9.9"\n"10.9.9.9",\n]', "line 9: 10.9.9.9 is nowhere"),
        (f'"{VICTIM}"', f'"{VICTIM}, {DESKTOP}"', "line 6: .* is not one host"),
        (f'"{VICTIM}"', f'"{VICTIM}", "{DESKTOP} = {VICTIM}"', "line 6: .* is listed twice"),
        (f'"{VICTIM}"', f'"{VICTIM} = 0.0.0.0/0"', "line 6: = joins the names of one host"),
        ('start = "12:01:40"', 'start = "18:00"', "line 7: 18:00 is outside the data"),
        ("#160", "#50", "line 8: the end is before the start"),
        ("#160", "#9999", "line 8: no row"),
        ("failed", "maybe", "line 9: no outcome named"),
        ("scan =", "tea =", "line 12: no event named 'tea'"),
        ('scan = "12:01:40"', 'scan = "12:04"', "line 12: scan is not between"),
        ("[events]\n", '[events]\noutcome = "failed"\n', r"line 12: outcome belongs above \[events\]"),
        ('[events]\nscan = "12:01:40"', 'events = ["scan"]', "line 11: expected a heading"),
    ],
)
def test_a_wrong_key_is_refused_with_its_line_and_the_cause(tmp_path, right, wrong, message):
    assert right in KEY
    with pytest.raises(AtenaError, match=rf"key\.toml.*{message}"):
        read_key(write_key(tmp_path, KEY.replace(right, wrong)))

"""`atena-tui drill`, as a lead's script would run it."""

from atena_samples import SAMPLES
from atena_tui.drills.drill import Drill
from tests.tui.drills.making import KEY, finish, write_key
from tests.tui.test_command_line import WATCHED, run


def test_a_lead_defines_a_drill_and_exports_its_results(tmp_path):
    folder, report = tmp_path / "drills" / "friday", tmp_path / "report.html"
    made = run("drill", "new", folder, "--kind", "spam", "--packets", 8000, "--minutes", 20)
    assert f"atena-tui drill play {folder}" in made.stdout
    assert "spam" not in made.stdout.lower()
    finish(Drill(folder), "user0", 70)
    assert "Too few results" in run("drill", "results", folder).stdout
    assert run("drill", "results", folder, "-o", report).returncode == 0
    assert "favours assisted mode" in report.read_text()
    assert "--force" in run("drill", "results", folder, "-o", report).stderr
    refused = run("drill", "results", folder, "--format", "csv", "-o", folder / "drill.sqlite", "--force")
    assert "never overwritten" in refused.stderr


def test_a_wrong_key_is_one_line_and_makes_no_folder(tmp_path):
    key = write_key(tmp_path, KEY.replace("#160", "#9999"))
    done = run("drill", "new", tmp_path / "drill", "--key", key)
    assert (done.returncode, done.stderr) == (
        1,
        f"atena-tui: {key}, line 8: no row with a time has the number 9999\n",
    )
    assert not (tmp_path / "drill").exists()


def test_the_lead_is_told_of_damaged_data(tmp_path):
    (tmp_path / "cut.pcap").write_bytes(SAMPLES[0].path.read_bytes()[:-5])
    (key := tmp_path / "key.toml").write_text('files = "cut.pcap"\nkind = "other"\n')
    done = run("drill", "new", tmp_path / "drill", "--key", key)
    assert "one round" in done.stdout
    assert "cut.pcap" in done.stderr


def test_results_without_a_folder_say_that_they_are_practice():
    assert "name its folder" in " ".join(run("drill", "results").stdout.split())


def test_help_loads_nothing_heavy():
    done = run("drill", "--help", program=("-c", WATCHED))
    assert "--difficulty" in done.stdout
    assert not {"numpy", "pyarrow", "textual", "sqlite3"} & set(done.stderr.split())

import json

import pytest

import atena_tui
from atena_models.scenarios import generate
from tests.tui.test_command_line import run


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A capture of a port scan, a defanged list that names the scanner, and the scanner's rows."""
    scenario = generate(7, kinds=["port_scan"], packets=1500, share=(0.1, 0.2), tidy=True)
    (scanner,), folder = scenario.incidents[0].actors, tmp_path_factory.mktemp("targets")
    (folder / "scan.pcap").write_bytes(scenario.pcap)
    (folder / "leads.txt").write_text(scanner.replace(".", "[.]"))
    rows = atena_tui.query(folder / "scan.pcap", f"filter host == {scanner}")
    return folder / "scan.pcap", folder / "leads.txt", set(rows["number"])


def test_the_command_line_counts_the_targets_and_its_steps_replay(files):
    capture, leads, wanted = files
    done = run("explore", capture, "--agent", "dora", "--targets", leads, "--json")
    assert f"targets: {len(wanted)} of" in done.stderr
    steps = json.loads(done.stdout)["steps"]
    assert 0.9 < sum(step["reward"]["familiarity"] for step in steps) <= 1 + 1e-9
    opened = atena_tui.query(capture, *(step["operation"] for step in steps[:2]))
    assert set(opened["number"]) == wanted


def test_the_python_api_takes_targets(files):
    capture, leads, wanted = files
    result = atena_tui.explore(capture, agent="dora", targets=leads, steps=1)
    assert result.target_rows == len(wanted)
    assert "familiarity" in result.steps[0]["reward"]

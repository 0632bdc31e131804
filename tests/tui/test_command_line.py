"""The installed command, run as a user's script would run it."""

import csv
import json
import os
import subprocess
import sys

import pytest

from atena_samples import SAMPLES

SAMPLE = SAMPLES[0].path
# Reports, as the process ends, what it imported and whether it made any use of a socket.
WATCHED = """
import atexit, sys
sockets = []
sys.addaudithook(lambda event, _: event.startswith("socket.") and sockets.append(event))
atexit.register(lambda: print(*sockets, *{name.partition(".")[0] for name in sys.modules}, file=sys.stderr))
from atena_tui.cli import main
main()
"""


def run(*arguments, program=("-m", "atena_tui"), **options):
    command = [sys.executable, *program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def test_explore_keeps_its_contract_and_query_replays_it():
    session = json.loads(run("explore", SAMPLE, "--json").stdout)
    steps, weights = session["steps"], session["weights"]
    assert len(steps) == 10
    for step in steps:
        total, components = step["reward"].pop("total"), step["reward"]
        assert step["operation"].startswith(step["op"])
        assert step["caption"]
        assert total == pytest.approx(sum(weights[name] * value for name, value in components.items()))
    assert {"summary", "severity", "actors", "targets", "step", "wireshark"} <= session["findings"][0].keys()
    replay = [word for step in steps for word in ("-e", step["operation"])]
    rows = list(csv.DictReader(run("query", SAMPLE, *replay, "--format", "csv").stdout.splitlines()))
    assert sum(int(row.get("count", 1)) for row in rows) == steps[-1]["rows"]


def test_with_no_terminal_the_session_is_printed():
    with SAMPLE.open("rb") as piped:
        done = run("-", stdin=piped)
    assert done.returncode == 0
    assert "\n10. " in done.stdout
    assert "\x1b" not in done.stdout


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (None, [], "input"),
        (b"", [], "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), [], "input"),
        (SAMPLE.read_bytes()[:10], [], "input"),
        (SAMPLE.read_bytes(), ["-e", "group protocl"], "did you mean protocol"),
    ],
    ids=["missing", "empty", "unknown", "damaged", "wrong operation"],
)
def test_bad_input_gets_one_line_that_names_the_cause(tmp_path, content, options, cause):
    if content is not None:
        (tmp_path / "input").write_bytes(content)
    done = run("query", tmp_path / "input", *options)
    assert (done.returncode, done.stdout) == (1, "")
    (line,) = done.stderr.splitlines()
    assert cause in line


def test_a_closed_pipe_ends_the_command_quietly():
    command = f'"{sys.executable}" -m atena_tui query "{SAMPLE}" | head -1'
    done = subprocess.run(command, shell=True, capture_output=True, text=True, check=True)
    assert (done.stdout.split()[0], done.stderr) == ("number", "")


@pytest.mark.parametrize(
    ("arguments", "also_unwanted"),
    [
        (["--help"], {"numpy", "pyarrow"}),
        (["explore", SAMPLE], set()),
        (["query", SAMPLES[0].csv_path, "-e", "group host"], set()),
        (["report", SAMPLE], set()),
        (["agents"], set()),
    ],
)
def test_commands_load_nothing_heavy_and_open_no_socket(arguments, also_unwanted):
    done = run(*arguments, program=("-c", WATCHED))
    used = set(done.stderr.split())
    assert done.returncode == 0
    assert "atena_tui" in used
    assert not used & {"torch", "snorkel", "gymnasium", "scapy", "textual", "pandas", *also_unwanted}
    assert not any(name.startswith("socket.") for name in used)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("exp", "explore"), ("query x --form", "--format"), ("x.pcap --si", "--since"), ("--agent do", "dora")],
)
def test_the_shell_completes_commands_options_and_agents(typed, offered):
    asked = {"_ATENA_TUI_COMPLETE": "complete_bash", "COMP_WORDS": f"atena-tui {typed}"}
    done = run(env=os.environ | asked | {"COMP_CWORD": str(len(typed.split()))})
    assert done.stdout.split() == [offered]


def test_train_saves_an_agent_that_explore_can_use():
    done = run(
        "train", SAMPLE, "--agent", "paper", "--name", "ours", "--steps", 40, "--set", "environments=4"
    )
    assert "40 of 40 steps" in done.stderr
    assert json.loads(run("explore", SAMPLE, "--agent", "ours", "--json").stdout)["agent"] == "ours"

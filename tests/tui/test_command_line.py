"""The installed command, run as a user's script would run it."""

import csv
import json
import os
import subprocess
import sys

import pytest

from atena_samples import SAMPLES

SAMPLE = SAMPLES[0].path
# Reports, as the process ends, what it imported.
WATCHED = """
import atexit, sys
atexit.register(lambda: print(*{name.partition(".")[0] for name in sys.modules}, file=sys.stderr))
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
def test_commands_load_nothing_heavy(arguments, also_unwanted):
    done = run(*arguments, program=("-c", WATCHED))
    used = set(done.stderr.split())
    assert done.returncode == 0
    assert "atena_tui" in used
    assert not used & {"torch", "snorkel", "gymnasium", "scapy", "textual", "pandas", *also_unwanted}


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("exp", ["explore"]),
        ("d", []),  # so the shell completes dump.pcap
        ("--ag", ["--agent"]),
        ("query x --form", ["--format"]),
        ("x.pcap --si", ["--since"]),
        ("x.pcap --tz Asia/Tok", ["Asia/Tokyo"]),
        ("--agent do", ["dora"]),
        ("train --agent pa", ["paper"]),
    ],
)
def test_the_shell_completes_commands_files_options_and_values(typed, offered, tmp_path):
    (tmp_path / "dump.pcap").touch()
    asked = {"_ATENA_TUI_COMPLETE": "complete_bash", "COMP_WORDS": f"atena-tui {typed}"}
    done = run(env=os.environ | asked | {"COMP_CWORD": str(len(typed.split()))}, cwd=tmp_path)
    assert (done.returncode, done.stdout.split()) == (0, offered)


def test_a_mistyped_command_is_not_taken_for_a_file_unless_it_is_one(log):
    assert "Did you mean 'explore'" in run("explor", log).stderr
    assert "--steps" in run("help", "explore").stdout
    log.rename(log.with_name("reports"))
    assert "reports: 2 rows" in run("reports", cwd=log.parent).stdout


def test_an_empty_name_does_not_open_the_current_folder(log):
    done = run("query", "", cwd=log.parent)
    assert (done.returncode, done.stderr) == (1, "atena-tui: '' is not a file name\n")

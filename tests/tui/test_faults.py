"""Full disks, missing homes, closed pipes and signals: a clear message, and nothing stored is lost."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from atena_models.agents.catalog import find_agent, user_agents_folder
from atena_models.exploration.saved import SavedSession
from atena_models.storage import write_atomically
from atena_samples import SAMPLES
from atena_tui.cli.train import train
from atena_tui.desk.autosave import earlier_sessions, sessions_folder
from tests.tui.test_command_line import run

SAMPLE = SAMPLES[0].path
MAIN = "\nfrom atena_tui.cli import main; main()"
# Past this size a write fails, as it does on a full disk. Python would keep bytecode that was cut short.
SMALL_DISK = "-Bc", "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))" + MAIN
# The signal arrives when the nth file has been written, but has not yet taken the old one's place.
STRUCK = f"""
import itertools, os, time
writes = itertools.count(1)
os.fsync = lambda _: next(writes) == {{1}} and (os.kill(os.getpid(), {{0}}), time.sleep(0.2)){MAIN}"""
# Training saves after every update, and the signal arrives as its second checkpoint is about to land.
STRUCK_IN_TRAINING = f"""
import itertools, os, sys, time, atena_models.training.run
atena_models.training.run.CHECKPOINT_SECONDS = 0
saves = itertools.count(1)
def strike(event, paths):
    if event == "os.rename" and str(paths[1]).endswith("checkpoint.npz") and next(saves) == 2:
        os.kill(os.getpid(), {{0}})
        time.sleep(0.2)
sys.addaudithook(strike){MAIN}"""


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "out").mkdir()
    (path := tmp_path / "out" / "earlier").write_text("yesterday's work")
    return path


@pytest.mark.parametrize(("command", "form"), [("query", "csv"), ("query", "sqlite"), ("report", "html")])
def test_a_full_disk_leaves_the_earlier_export(earlier, command, form):
    done = run(command, SAMPLE, "--format", form, "-o", earlier, "--force", program=SMALL_DISK)
    assert (done.returncode, done.stderr) == (1, f"atena-tui: cannot write {earlier}: File too large\n")
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["yesterday's work"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("options", [["-e", "group protocol"], ["--format", "pcap"]])
def test_a_full_disk_behind_standard_output_is_one_line(options):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "atena_tui", "query", SAMPLE, *options]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr) == (1, "atena-tui: No space left on device\n")


@pytest.mark.parametrize(
    "arguments",
    [
        ["explore", SAMPLE],
        ["report", SAMPLE],
        ["query", SAMPLE],
        ["query", SAMPLE, "--format", "pcap"],
        ["agents"],
        ["drill", "results"],
    ],
)
def test_a_closed_pipe_ends_any_command_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "atena_tui", *arguments]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_a_signal_during_an_export_leaves_the_earlier_one(earlier, number):
    struck = "-c", STRUCK.format(int(number), 1)
    done = run("query", SAMPLE, "--format", "csv", "-o", earlier, "--force", program=struck)
    assert done.returncode in (-number, 128 + number) and "Traceback" not in done.stderr
    assert earlier.read_text() == "yesterday's work"
    assert number == signal.SIGKILL or list(earlier.parent.iterdir()) == [earlier]


def test_a_closed_standard_output_is_one_line():
    done = run("agents", preexec_fn=lambda: os.close(1))
    assert (done.returncode, done.stderr) == (1, "atena-tui: standard output is closed\n")


def test_training_goes_on_after_a_kill_a_hang_up_and_a_full_disk(capsys):
    folder = user_agents_folder() / "ours"

    def trained(*options, **how):
        done = run("train", "--name", "ours", *options, **how)
        return done, find_agent("ours").curve

    job = SAMPLE, "--agent", "paper", "--steps", 60, "--set", "environments=2"
    done, killed = trained(*job, program=("-c", STRUCK_IN_TRAINING.format(int(signal.SIGKILL))))
    assert (done.returncode, len(killed)) == (-signal.SIGKILL, 1)
    files = set(folder.iterdir())
    done, hung_up = trained("--resume", program=("-c", STRUCK_IN_TRAINING.format(int(signal.SIGHUP))))
    assert (done.returncode, len(hung_up), hung_up[:1]) == (128 + signal.SIGHUP, 2, killed)
    done, on_full_disk = trained("--resume", program=SMALL_DISK)
    assert done.stderr.endswith(f"cannot write {folder / 'checkpoint.npz'}: File too large\n")
    assert (done.returncode, on_full_disk, set(folder.iterdir())) == (1, hung_up, files)
    train(name="ours", resume=True)
    assert "60 of 60 steps" in capsys.readouterr().err
    assert find_agent("ours").curve[:2] == hung_up
    assert "agent ours" in run("explore", SAMPLE, "--agent", "ours").stdout


def test_the_longest_name_that_a_file_can_have_is_written(tmp_path):
    write_atomically(path := tmp_path / ("n" * 255), b"kept")
    assert path.read_bytes() == b"kept"


@pytest.fixture
def read_only_home(log, monkeypatch):
    for name in "HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME":
        monkeypatch.setenv(name, str(log))  # not even root can make a folder inside a file


def test_training_and_practice_name_a_home_that_cannot_be_written(terminal, log, read_only_home):
    with pytest.raises(NotADirectoryError, match=str(log)):
        train(steps=1)  # at once: preparing the default agent's scenarios would take minutes
    session = terminal("drill", options=())
    assert session.end() == 1
    assert str(log).encode() in session.output.rpartition(b"atena-tui: ")[2]


def test_a_home_that_cannot_be_written_stops_no_other_command(terminal, log, read_only_home):
    done = run("report", SAMPLE, "--steps", 1)
    assert (done.returncode, done.stderr) == (0, "")
    session = terminal(log)
    session.expect(b"10.0.0.3")
    session.expect(b"this session is not saved", "b")
    session.expect(b"Wrote", f"S\x15{log.parent}/kept.json\r")
    assert session.end("q") == 0
    assert len(SavedSession.load(log.parent / "kept.json").steps) == 1


def marked(session):
    session.expect(b"10.0.0.3")
    session.expect(b"A note?", "m")
    session.until(earlier_sessions)
    return session


def test_a_full_disk_keeps_the_last_saved_session_and_says_so(terminal, log):
    session = marked(terminal(log, program=SMALL_DISK))
    session.expect(b"this session is not saved", "long " * 150 + "\r")
    assert session.end("q") == 0
    assert b"atena-tui: this session is not saved" in session.output
    assert [found.session.marks for found in earlier_sessions()] == [{0: ""}]


@pytest.mark.parametrize(("number", "note"), [(signal.SIGHUP, "mine"), (signal.SIGKILL, "")])
def test_a_signal_during_an_autosave_loses_nothing_saved(terminal, log, number, note):
    session = marked(terminal(log, program=("-c", STRUCK.format(int(number), 2))))
    session.expect(b"", "mine\r")
    session.until(lambda: session.process.poll() == -number)
    assert [found.session.marks for found in earlier_sessions()] == [{0: note}]
    for draft in sessions_folder().glob(".*"):
        os.utime(draft, (0, 0))
    terminal("--resume").expect(b"Resumed: 1 mark")
    session.until(lambda: not list(sessions_folder().glob(".*")))


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGKILL])
def test_a_signal_while_saving_over_a_session_leaves_a_whole_one(terminal, log, number):
    SavedSession((), "random", 0, (), marks={1: "yesterday"}).save(path := log.with_name("kept.json"))
    session = marked(terminal(log, program=("-c", STRUCK.format(int(number), 2))))
    session.expect(b"Replace it", f"\rS\x15{path}\r")
    session.expect(b"", "2")
    session.until(lambda: session.process.poll() == -number)
    assert SavedSession.load(path).marks in ({1: "yesterday"}, {0: ""})
    assert [found.session.marks for found in earlier_sessions()] == [{0: ""}]


def test_a_dropped_connection_ends_the_program_with_its_session_saved(terminal, log):
    session = marked(terminal(log))
    session.expect("● mine".encode(), "mine\r")
    session.hang_up()
    assert session.process.wait(30) == -signal.SIGHUP
    assert [found.session.marks for found in earlier_sessions()] == [{0: "mine"}]

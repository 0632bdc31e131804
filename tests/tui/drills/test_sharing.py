"""One folder and one SQLite file, used by many processes and many Unix users."""

import os
import sqlite3
import stat
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from atena_parsers.errors import AtenaError
from atena_tui.drills.cohort import audience, define
from atena_tui.drills.drill import Drill
from atena_tui.drills.results import Results
from tests.tui.drills.making import TRUE, finish, office_drill
from tests.tui.driver import SCANNER

GROUP, FIRST_USER = 61_000, 61_001
# As root, each child becomes a user of its own. Their umask would keep the others out of the journal.
PRELUDE = f"""
import os, signal, sqlite3, sys, traceback
from dataclasses import replace
from pathlib import Path
from atena_tui.drills.drill import Drill
from atena_tui.drills.cohort import is_lead

def as_user(number, act, groups=({GROUP},)):
    if child := os.fork():
        return child
    try:
        if os.getuid() == 0:
            os.setgroups(groups), os.setgid({FIRST_USER} + number), os.setuid({FIRST_USER} + number)
        os.umask(0o077)
        act(f"user{{number}}")
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)

folder = Path(sys.argv[1])
"""
TWENTY = """
gate, opener = os.pipe()

def play(name):
    os.close(opener), os.read(gate, 1)
    for _ in range(2):
        drill = Drill(folder)
        attempt = drill.save(replace(drill.begin(drill.next_attempt(name)), seconds=5))
        drill.save(replace(attempt, score=int(name[4:])))

children = [as_user(number, play) for number in range(20)]
os.close(opener)
sys.exit(any(os.waitpid(child, 0)[1] for child in children))
"""
KILLED_IN_MID_WRITE = """
def die(name):
    connection = sqlite3.connect(folder / "drill.sqlite")
    connection.execute("PRAGMA cache_size = 1")
    connection.execute("UPDATE attempts SET score = 0, trail = zeroblob(1000000)")
    os.kill(os.getpid(), signal.SIGKILL)

os.waitpid(as_user(1, die), 0)
assert (folder / "drill.sqlite-journal").stat().st_size
sys.exit(os.waitpid(as_user(2, lambda name: Drill(folder).next_attempt(name)), 0)[1])
"""


def run(script, drill):
    command = [sys.executable, "-c", PRELUDE + script, drill.folder]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.fixture
def shared():
    with tempfile.TemporaryDirectory() as parent:
        Path(parent).chmod(0o755)
        yield office_drill(Path(parent), group=str(GROUP if os.getuid() == 0 else os.getgid()))


def test_twenty_finishing_at_once_lose_nothing_and_are_balanced(shared):
    done = run(TWENTY, shared)
    assert done.returncode == 0, done.stderr
    attempts = shared.attempts()
    assert sorted(attempt.score for attempt in attempts) == sorted([*range(20)] * 2)
    assert set(Counter((attempt.scenario, attempt.mode) for attempt in attempts).values()) == {10}
    assert len({(attempt.trainee, attempt.mode) for attempt in attempts}) == 40


def test_the_next_user_recovers_from_another_users_crash(shared):
    finish(shared, "early", 80)
    done = run(KILLED_IN_MID_WRITE, shared)
    assert done.returncode == 0, done.stderr
    assert shared.attempts("early")[0].score == 80
    assert shared.trainees() == {"early", "user2"}


@pytest.mark.skipif(os.getuid() != 0, reason="only root can be other users")
def test_an_outsider_is_told_why_and_a_trainee_is_not_the_lead(shared):
    script = """
os.waitpid(as_user(1, lambda _: Drill(folder), groups=()), 0)
os.waitpid(as_user(2, lambda _: print(is_lead(Drill(folder)), flush=True)), 0)
"""
    done = run(script, shared)
    assert ("you may not enter" in done.stderr, done.stdout) == (True, "False\n")


def test_nothing_in_the_folder_names_the_answer(shared):
    modes = {file.name[:5]: stat.S_IMODE(file.stat().st_mode) for file in shared.folder.iterdir()}
    assert (modes, stat.S_IMODE(shared.folder.stat().st_mode)) == ({"data-": 0o440, "drill": 0o660}, 0o2770)
    for secret in ("scan", "mallory", SCANNER):
        assert secret.encode() not in shared.file.read_bytes() + str(list(shared.folder.iterdir())).encode()


def test_a_folder_that_trainees_cannot_reach_is_pointed_out(tmp_path):
    tmp_path.chmod(0o700)
    assert f"cannot enter {tmp_path}" in audience(office_drill(tmp_path, for_everyone=True))


def test_a_failed_definition_leaves_nothing_and_replaces_nothing(tmp_path):
    def fail():
        raise AtenaError("a wrong key")

    with pytest.raises(AtenaError, match="a wrong key"):
        define(tmp_path / "drill", fail)
    with pytest.raises(AtenaError, match="no group named"):
        define(tmp_path / "drill", list, group="no such group")
    with pytest.raises(AtenaError, match="exists"):
        define(tmp_path, list)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 2", "format version 2; upgrade"),
        ("PRAGMA application_id = 0", "not a drill's file"),
        ("DROP TABLE attempts", "no such table"),
        ("DELETE FROM drill", "is damaged"),
        ("UPDATE attempts SET marks = x'00'", "the result of early in scenario 1 is damaged"),
    ],
)
def test_a_newer_or_damaged_file_is_refused(drill, statement, message):
    finish(drill, "early", 80)
    with closing(sqlite3.connect(drill.file, isolation_level=None)) as connection:
        connection.execute(statement)
    with pytest.raises(AtenaError, match=message):
        Results(Drill(drill.folder))


def test_version_1_opens_whole_without_its_data():
    drill = Drill(Path(__file__).parent / "version_1")
    done, unfinished = drill.attempts("user0")
    assert (done.score, done.seconds, done.answer, drill.scenarios()[1].key.answer) == (100, 75, TRUE, TRUE)
    assert (done.trail[0].operation, done.trail[0].vector.groups) == ("group src_ip", 4)
    assert (len(done.agent_run.trail) > 3, len(done.agent_run.findings)) == (True, 1)
    assert (unfinished.is_finished, unfinished.answer.kind) == (False, "exploit")
    assert Results(drill).csv().count("\n") == 3

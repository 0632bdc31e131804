"""No command uses the network. Each runs under an audit hook that records any attempt, and stops it."""

import pytest

from atena_samples import SAMPLES
from tests.tui.test_command_line import run

SAMPLE = SAMPLES[0].path
# Local sockets pass: asyncio wakes itself through a pair, and scapy asks the kernel for its interfaces.
# So does `getaddrinfo` on a numeric address, which asks nobody. Another program could do anything.
GUARD = """
import os, re, socket, sys
LOCAL = socket.AF_UNIX, getattr(socket, "AF_NETLINK", None)

def guard(event, details):
    match event:
        case "socket.__new__": is_local = details[1] in LOCAL
        case "socket.bind": is_local = details[0].family in LOCAL
        case "socket.getaddrinfo": is_local = re.fullmatch(r"\\d+(\\.\\d+){3}", str(details[0]))
        case _: is_local = not event.startswith(("socket.", "subprocess.", "os.system"))
    if not is_local:
        with open(os.environ["ATTEMPTS"], "a") as attempts:
            print(event, file=attempts)
        raise PermissionError(event)

sys.addaudithook(guard)
"""
GUARDED = "-c", GUARD + "from atena_tui.cli import main; main()"


@pytest.fixture
def attempts(tmp_path, monkeypatch):
    """A file, so that an attempt counts in a child process too, and where its error is caught."""
    monkeypatch.setenv("ATTEMPTS", str(path := tmp_path / "attempts"))
    monkeypatch.chdir(tmp_path)
    path.touch()
    return lambda: path.read_text().split()


@pytest.mark.parametrize(
    ("code", "event"),
    [
        ("socket.socket()", "socket.__new__"),
        ("sys.audit('socket.getaddrinfo', 'a-name')", "socket.getaddrinfo"),
    ],
)
def test_the_guard_sees_an_attempt(attempts, code, event):
    assert run(program=("-c", GUARD + code)).returncode == 1
    assert attempts() == [event]


@pytest.mark.parametrize(
    "arguments",
    [
        ["explore", SAMPLE],
        ["query", SAMPLES[0].csv_path, "-e", "group host"],
        ["report", SAMPLE, "-o", "report.html"],
        ["agents"],
        ["train", SAMPLE, "--agent", "paper", "--steps", 20, "--set", "environments=2"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_commands(attempts, arguments):
    assert run(*arguments, program=GUARDED).returncode == 0
    assert attempts() == []


def test_the_workbench(attempts, terminal):
    session = terminal(SAMPLE, program=GUARDED, options=("--pace", 0))
    session.expect(b"actor")
    session.expect(b"Wrote", "S\x15saved.json\r")
    session.expect(b"Ethernet", "0\r")
    session.process.terminate()
    session.end()
    assert attempts() == []


def test_a_drill(attempts, terminal):
    assert run("drill", "new", "friday", "--packets", 8000, program=GUARDED).returncode == 0
    session = terminal("drill", "play", "friday", program=GUARDED, options=())
    session.expect(b"round 1 of 2")
    session.expect(b"Displays", "\r")
    session.expect(b"Ethernet", "0\r")
    session.process.terminate()
    session.end()
    assert run("drill", "results", "friday", program=GUARDED).returncode == 0
    assert attempts() == []

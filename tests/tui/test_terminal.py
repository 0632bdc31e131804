"""The real program on a pseudo-terminal."""

import os
import select
import signal
import subprocess
import sys
import time

import pytest

termios = pytest.importorskip("termios")

LOG = "src_ip,dst_ip\n10.0.0.1,10.0.0.2\n10.0.0.3,10.0.0.2\n"
LEAVE_ALTERNATE_SCREEN = b"\x1b[?1049l"
# Opening a terminal in a new session makes it the controlling one, as a login does.
LOGIN = "import os, sys; os.open(os.ttyname(1), os.O_RDWR); os.execv(sys.executable, sys.argv[1:])"


class Terminal:
    def __init__(self, *arguments, stdin=None, stderr=None):
        self.master, self.slave = os.openpty()
        termios.tcsetwinsize(self.slave, (24, 80))
        self.modes, self.output = termios.tcgetattr(self.slave), b""
        command = [
            sys.executable,
            "-c",
            LOGIN,
            sys.executable,
            "-m",
            "atena_tui",
            *map(str, arguments),
            "--agent",
            "random",
        ]
        self.process = subprocess.Popen(
            [*command, "--mode", "manual"],
            stdin=stdin or self.slave,
            stdout=self.slave,
            stderr=stderr or self.slave,
            start_new_session=True,
        )

    def read(self, seconds):
        ready = select.select([self.master], [], [], seconds)[0]
        data = os.read(self.master, 1 << 16) if ready else b""
        self.output += data
        return data

    def expect(self, words, after_typing=""):
        os.write(self.master, after_typing.encode())
        deadline = time.monotonic() + 30
        while words not in self.output:
            assert time.monotonic() < deadline, self.output[-2000:]
            self.read(0.1)

    def end(self, after_typing=""):
        """The exit status, having checked that the terminal is as it was."""
        self.expect(LEAVE_ALTERNATE_SCREEN, after_typing)
        status = self.process.wait(30)
        self.read(0)
        assert termios.tcgetattr(self.slave) == self.modes
        assert b"Traceback" not in self.output
        return status


@pytest.fixture
def terminal():
    started = []

    def start(*arguments, **streams):
        started.append(Terminal(*arguments, **streams))
        return started[-1]

    yield start
    for one in started:
        one.process.kill()
        one.process.wait()
        os.close(one.slave)
        os.close(one.master)


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log.csv").write_text(LOG)
    return tmp_path / "log.csv"


def test_a_missing_file_is_one_line_on_standard_error(terminal, tmp_path):
    with (tmp_path / "errors").open("w") as errors:
        assert terminal(tmp_path / "none.pcap", stderr=errors).end() == 1
    (line,) = (tmp_path / "errors").read_text().splitlines()
    assert "none.pcap: No such file" in line


def test_piped_input_still_gets_keys_and_idle_writes_nothing(terminal, log):
    with log.open() as piped:
        session = terminal("-", stdin=piped)
    session.expect(b"10.0.0.3")
    session.expect(b"2 groups", "b")
    session.expect(b"Operation", ":")
    while session.read(0.5):
        pass
    assert not session.read(1.0)
    session.expect(b"\x1b]52;c;MTAuMC4wLjE=", "\x07y")
    assert session.end("q") == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_restores_the_terminal_and_the_session_resumes(terminal, log, number):
    session = terminal(log)
    session.expect(b"10.0.0.3")
    session.expect("● my note".encode(), "mmy note\r")
    session.process.send_signal(number)
    assert session.end() == -number
    resumed = terminal("--resume")
    resumed.expect(b"Resumed: 1 mark")
    resumed.expect(b"my note", "h")


def test_the_first_frame_waits_for_nothing_heavy():
    code = "import sys, atena_tui.cli, atena_tui.app, atena_tui.screens.picker; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "textual" in loaded and not {"numpy", "pandas", "pyarrow", "scapy", "torch"} & set(loaded)

"""The real program on a pseudo-terminal."""

import os
import select
import subprocess
import sys
import time

import pytest

termios = pytest.importorskip("termios")

QUIET_AGENT = "--agent", "random", "--mode", "manual"
LEAVE_ALTERNATE_SCREEN = b"\x1b[?1049l"
# Opening a terminal in a new session makes it the controlling one, as a login does.
LOGIN = "import os, sys; os.open(os.ttyname(1), os.O_RDWR); os.execv(sys.executable, sys.argv[1:])"


class Terminal:
    def __init__(self, *arguments, stdin=None, stderr=None, program=("-m", "atena_tui"), options=QUIET_AGENT):
        self.master, self.slave = os.openpty()
        termios.tcsetwinsize(self.slave, (24, 80))
        self.modes, self.output = termios.tcgetattr(self.slave), b""
        command = [sys.executable, "-c", LOGIN, sys.executable, *program, *map(str, arguments)]
        self.process = subprocess.Popen(
            [*command, *map(str, options)],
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
        self.until(lambda: words in self.output)

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, self.output[-2000:]
            self.read(0.02)

    def hang_up(self):
        if self.master is not None:
            os.close(self.slave)
            os.close(self.master)
            self.master = None

    def end(self, after_typing=""):
        """The exit status, having checked that the terminal is as it was."""
        self.expect(LEAVE_ALTERNATE_SCREEN, after_typing)
        status = self.process.wait(30)
        self.read(0)
        assert termios.tcgetattr(self.slave) == self.modes
        assert b"Traceback" not in self.output
        return status

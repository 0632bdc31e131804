"""The real program on a pseudo-terminal."""

import signal
import subprocess
import sys

import pytest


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
    session.until(lambda: not session.read(1.5))  # a blink or a clock would never leave such a gap
    session.expect(b"\x1b]52;c;MTAuMC4wLjE=", "\x07y")
    assert session.end("q") == 0
    assert b"--resume brings it back" in session.output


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

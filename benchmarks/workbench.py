"""Time the workbench from key to paint, on a pseudo-terminal, beside one tshark filter pass.

python benchmarks/workbench.py [CAPTURE] [--packets 1000000] [--agent NAME]

With no capture, it generates everyday traffic. Each round starts from a fresh session in the same
process: the first pays for lazily built columns, and the median of the others is judged.
"""

import argparse
import os
import select
import subprocess
import sys
import tempfile
import termios
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from captures import write_everyday

QUIET_SECONDS = 0.4  # longer than the tick of the progress line, so that silence means done
ROUNDS = 4
# A name, the keys that prepare, and the key that is timed.
ROUND = [
    ("sort all rows by src_ip", "", "]"),
    ("last row", "", "G"),
    ("sort all rows by dst_ip", "l", "["),
    ("group by src_ip", "h", "b"),
    ("open a group", "", "\r"),
    ("back", "", "u"),
    ("jump to display 0", "", "0"),
    ("exclude a value", "", "-"),
    ("keep a value", "0", "="),
    ("filter length > 100", "0:filter length > 100", "\r"),
    ("group src_ip distinct dst_port", "0:group src_ip distinct dst_port", "\r"),
    ("stack group dst_ip", ":group dst_ip", "\r"),
    ("sort groups", "", "["),
    ("group stream", "0:group stream", "\r"),
    ("Wireshark filter", "0/ip.addr == 10.0.0.0/8 && !(tcp.port == 443 || dns)", "\r"),
    ("facet dst_ip", "0:facet dst_ip", "\r"),
    ("open a set", "", "\r"),
    ("superset", "", "W"),
    ("distribution", "u", "D"),
]
# This builds `info` whole, which speeds up everything after it, so it has rounds of its own at the end.
INFO_ROUND = [("filter info contains GET", ":filter info contains GET", "\r")]


class Terminal:
    def __init__(self, command: list[str], state: str) -> None:
        self._master, slave = os.openpty()
        termios.tcsetwinsize(slave, (45, 160))
        environment = os.environ | {"XDG_STATE_HOME": state}
        self.started = time.perf_counter()
        self._process = subprocess.Popen(command, stdin=slave, stdout=slave, stderr=slave, env=environment)
        os.close(slave)

    def wait_for(self, words: bytes, keys: str = "") -> float:
        """Seconds from the keys, or with none from the start, until the words are painted."""
        output, started = b"", time.perf_counter() if keys else self.started
        os.write(self._master, keys.encode())
        while words not in output:
            output += os.read(self._master, 1 << 16)
        return time.perf_counter() - started

    def press(self, keys: str) -> float:
        """Seconds until the last byte that the keys cause."""
        started = painted = time.perf_counter()
        os.write(self._master, keys.encode())
        output = b""
        while select.select([self._master], [], [], QUIET_SECONDS if output or not keys else 60)[0]:
            output += os.read(self._master, 1 << 16)
            painted = time.perf_counter()
        if b"m! " in output:
            sys.exit(f"{keys!r} failed: {output[output.index(b'm! ') :][:200]!r}")
        return painted - started

    def usage(self) -> tuple[float, float]:
        """CPU seconds so far, and peak resident MiB."""
        folder = Path("/proc", str(self._process.pid))
        ticks = (folder / "stat").read_text().rpartition(")")[2].split()[11:13]
        peak = (folder / "status").read_text().partition("VmHWM:")[2].split()[0]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), int(peak) / 1024

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        os.close(self._master)


def seconds_of(command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - started


def time_first_frame(command: list[str], state: str) -> None:
    frames, imports = [], []
    for _ in range(5):
        imports.append(seconds_of([sys.executable, "-c", "import textual.app"]))
        terminal = Terminal(command, state)
        frames.append(terminal.wait_for(b"reading"))
        terminal.close()
    frame, peer = median(frames), median(imports)
    print(f"first frame {frame:.2f} s, import textual.app {peer:.2f} s: {frame / peer:.1f} times (limit 3)")


def time_keys(command: list[str], state: str, peer: float) -> None:
    terminal, times = Terminal(command, state), defaultdict(list)
    try:
        print(f"first table after {terminal.wait_for(b'Displays'):.1f} s; tshark filter pass {peer:.1f} s")
        terminal.press("")
        for keys in [ROUND] * ROUNDS + [INFO_ROUND] * ROUNDS:
            for name, before, key in keys:
                if before:
                    terminal.press(before)
                times[name].append(terminal.press(key))
            terminal.press("R")
    finally:
        terminal.close()
    print(f"{'':32}{'first':>9}{'later':>9}  of tshark's pass (limit 1/50)")
    for name, (first, *later) in times.items():
        print(f"{name:32}{first * 1000:6.0f} ms{median(later) * 1000:6.0f} ms  1/{peer / median(later):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture", nargs="?", type=Path)
    parser.add_argument("--packets", type=int, default=1_000_000)
    parser.add_argument("--agent")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        capture = options.capture or Path(folder, "everyday.pcap")
        if options.capture is None:
            write_everyday(capture, options.packets)
        command = [sys.executable, "-m", "atena_tui", str(capture), "--mode", "manual"]
        command += ["--agent", options.agent] if options.agent else []
        time_first_frame(command, folder)
        peer = seconds_of(["tshark", "-n", "-r", str(capture), "-Y", "tcp.port == 4444"])
        time_keys(command, folder, peer)


if __name__ == "__main__":
    main()

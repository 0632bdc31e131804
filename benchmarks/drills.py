"""Time a 200,000-packet drill from the command to its brief, beside tshark on the same capture.

    python benchmarks/drills.py [--runs N]

The drill's time is the whole process on a pseudo-terminal: starting Python, generating the capture,
writing it to disk, reading it and building the first display. tshark prints the twelve columns.
"""

import argparse
import os
import pty
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from scenarios import FIELDS

READY = b"Is there an incident?"


def drill_seconds(arguments: list[str], home: Path) -> float:
    ours, theirs = pty.openpty()
    folders = {f"XDG_{name}_HOME": str(home) for name in ("DATA", "STATE", "CONFIG")}
    command, seen = [sys.executable, "-m", "atena_tui", "drill", *arguments], b""
    started = time.perf_counter()
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | folders
    ) as drill:
        os.close(theirs)
        while READY not in seen:
            seen += os.read(ours, 1 << 16)
        seconds = time.perf_counter() - started
        drill.kill()
    os.close(ours)
    return seconds


def tshark_seconds(capture: Path) -> float:
    command = ["tshark", "-n", "-r", str(capture), "-Tfields", *(f"-e{field}" for field in FIELDS)]
    started = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=5, help="drills to generate")
    shares = []
    for seed in range(parser.parse_args().runs):
        with tempfile.TemporaryDirectory() as home:
            options = ["--difficulty=hard", "--packets=200000", f"--seed={seed}"]
            fresh, stored = drill_seconds(options, Path(home)), drill_seconds([], Path(home))
            (capture,) = Path(home).rglob("data-*")
            tshark = tshark_seconds(capture)
        print(f"seed {seed}: afresh {fresh:.2f} s, stored {stored:.2f} s, tshark {tshark:.2f} s")
        shares.append((fresh / tshark, stored / tshark))
    for name, column in zip(("afresh", "stored"), zip(*shares, strict=True), strict=True):
        print(f"{name}: {median(column):.2f} of tshark's time ({min(column):.2f} to {max(column):.2f})")


if __name__ == "__main__":
    main()

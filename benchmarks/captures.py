"""Time `atena-tui query -e "group protocol"` beside tshark's quickest full pass, as whole processes.

    python benchmarks/captures.py [--packets N] [--runs N] [CAPTURE...]

With no capture, it generates everyday traffic as pcap, pcapng and gzip, and a flood from distinct sources.
"""

import argparse
import os
import struct
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

FILE_HEADER = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1)
SCENARIO_PACKETS = 50_000


def write_everyday(path: Path, packets: int) -> None:
    from atena_models.scenarios import generate

    with path.open("wb") as file:
        file.write(FILE_HEADER)
        for seed in range(-(-packets // SCENARIO_PACKETS)):
            scenario = generate(seed, kinds=[], packets=SCENARIO_PACKETS, tidy=True)
            file.write(scenario.pcap[len(FILE_HEADER) :])


def write_flood(path: Path, packets: int) -> None:
    ethernet = bytes.fromhex("020000000001 020000000002 0800")
    with path.open("wb") as file:
        file.write(FILE_HEADER)
        for number in range(packets):
            source = (number * 2654435761 + 1) % 2**32  # an odd multiplier repeats no address
            file.write(struct.pack("<4I", 1_700_000_000 + number // 10**5, number % 10**5 * 10, 54, 54))
            file.write(ethernet + struct.pack(">BxH4xBBxxII", 0x45, 40, 64, 6, source, 0x0A000005))
            file.write(struct.pack(">HHI4xBBH4x", 1024 + source % 64000, 80, source, 0x50, 0x02, 8192))


def generate_captures(folder: Path, packets: int) -> list[Path]:
    everyday, converted, flood = folder / "everyday.pcap", folder / "everyday.pcapng", folder / "flood.pcap"
    write_everyday(everyday, packets)
    subprocess.run(["editcap", "-F", "pcapng", everyday, converted], check=True)
    subprocess.run(["gzip", "--keep", everyday], check=True)
    write_flood(flood, packets)
    return [everyday, converted, folder / "everyday.pcap.gz", flood]


def measure(*command: str | Path) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak resident memory."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss


def warm_page_cache(capture: Path) -> None:
    """Otherwise whichever tool runs first pays for the disk."""
    with capture.open("rb") as file:
        while file.read(1 << 20):
            pass


def compare(capture: Path, runs: int) -> None:
    ratios = []
    for _ in range(runs):
        warm_page_cache(capture)
        ours = measure(sys.executable, "-m", "atena_tui", "query", capture, "-e", "group protocol")
        theirs = measure("tshark", "-n", "-q", "-z", "io,phs", "-r", capture)
        ratios.append([peer / own for own, peer in zip(ours, theirs, strict=True)])
    wall, cpu, memory = map(median, zip(*ratios, strict=True))
    print(
        f"{capture.name:20} {wall:.1f}x tshark's speed ({cpu:.1f}x by CPU time), {1 / memory:.2f}x its memory"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captures", nargs="*", type=Path)
    parser.add_argument("--packets", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    # A child's peak memory starts at its parent's, so the generating is done in another process.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as pool:
        captures = options.captures or pool.submit(generate_captures, Path(folder), options.packets).result()
        for capture in captures:
            compare(capture, options.runs)


if __name__ == "__main__":
    main()

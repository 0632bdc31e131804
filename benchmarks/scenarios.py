"""Time the scenario generator beside two peers, in CPU seconds.

    python benchmarks/scenarios.py [--runs N]

scapy builds and serialises the same number of plain TCP packets. tshark prints the twelve columns of the
generated capture, which is what a drill has to beat.
"""

import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from scapy.layers.inet import IP, TCP
from scapy.layers.l2 import Ether

from atena_models.scenarios import generate

SIZES = (10_000, 200_000)
SCAPY_PACKETS = 2000
FIELDS = (
    *("frame.number", "frame.time_epoch", "eth.src", "eth.dst", "ip.src", "ip.dst", "tcp.srcport"),
    *("tcp.dstport", "tcp.stream", "_ws.col.Protocol", "frame.len", "_ws.col.Info"),
)


def scapy_seconds_per_packet() -> float:
    link = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")
    started = time.process_time()
    for number in range(SCAPY_PACKETS):
        bytes(link / IP(src="192.0.2.1", dst="192.0.2.2") / TCP(seq=number) / bytes(600))
    return (time.process_time() - started) / SCAPY_PACKETS


def tshark_seconds(pcap: bytes) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scenario.pcap")
        path.write_bytes(pcap)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = ["tshark", "-n", "-r", str(path), "-Tfields", *(f"-e{field}" for field in FIELDS)]
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def measure(seed: int, packets: int) -> tuple[float, float, float]:
    started = time.process_time()
    scenario = generate(seed, packets=packets, tidy=True)
    generated = time.process_time()
    scenario.table()
    return generated - started, time.process_time() - started, tshark_seconds(scenario.pcap)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=3, help="scenarios of each size")
    runs = parser.parse_args().runs
    generate(0, packets=500).table()  # loads what is imported on first use
    scapy = scapy_seconds_per_packet()
    for packets in SIZES:
        made, ready, tshark = map(median, zip(*(measure(seed, packets) for seed in range(runs)), strict=True))
        print(
            f"{packets:>7,} packets: made in {made:.3f} s, {scapy * packets / made:.0f}x scapy's rate; "
            f"made and read in {ready:.3f} s, {tshark / ready:.1f}x tshark's rate"
        )


if __name__ == "__main__":
    main()

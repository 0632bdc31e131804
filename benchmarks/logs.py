"""Time `atena-tui query -e "group protocol"` beside a process that only reads the same log with pandas.

python benchmarks/logs.py [--rows 1000000] [--runs 3] [--only csv]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

ZEEK_FIELDS = (
    "ts uid id.orig_h id.orig_p id.resp_h id.resp_p proto service duration orig_bytes resp_bytes conn_state "
    "history orig_pkts orig_ip_bytes resp_pkts resp_ip_bytes"
)


def connections(rows: int) -> Iterator[dict[str, Any]]:
    rng = random.Random(1)
    services = [(443, "tcp", "ssl"), (80, "tcp", "http"), (53, "udp", "dns"), (8443, "tcp", None)]
    for row in range(rows):
        port, transport, service = rng.choice(services)
        site, sent, received = (
            int(rng.paretovariate(0.4)) % 20_000,
            rng.randrange(2000),
            rng.randrange(90_000),
        )
        values = (
            *(round(1_700_000_000 + row * 0.000_713, 6), f"C{rng.getrandbits(64):x}"),
            *(f"10.1.{rng.randrange(8)}.{rng.randrange(1, 250)}", rng.randrange(32_768, 61_000)),
            *(f"198.18.{site >> 8}.{site & 255}", port, transport, service, round(rng.random(), 6)),
            *(sent, received, "SF", "ShADadFf", 5, sent + 200, 7, received + 280),
        )
        yield dict(zip(ZEEK_FIELDS.split(), values, strict=True))


def wireshark_lines(rows: int) -> Iterator[str]:
    yield '"No.","Time","Source","Destination","Protocol","Length","Info"'
    for number, flow in enumerate(connections(rows), 1):
        info = (
            f"{flow['id.orig_p']}  >  {flow['id.resp_p']} [ACK] Seq={flow['orig_bytes']} "
            f"Ack={flow['resp_bytes']} Win=64240 Len=0"
        )
        protocol, info = ("TLSv1.3", "Application Data") if flow["service"] == "ssl" else ("TCP", info)
        ends = flow["id.orig_h"], flow["id.resp_h"]
        cells = number, f"{number * 0.000_713:.6f}", *ends, protocol, 54 + flow["orig_bytes"], info
        yield ",".join(f'"{cell}"' for cell in cells)


def zeek_lines(rows: int) -> Iterator[str]:
    yield from ("#separator \\x09", "#path\tconn", "\t".join(["#fields", *ZEEK_FIELDS.split()]))
    for flow in connections(rows):
        yield "\t".join("-" if value is None else str(value) for value in flow.values())


def json_lines(rows: int) -> Iterator[str]:
    for flow in connections(rows):
        yield json.dumps({name: value for name, value in flow.items() if value is not None})


FORMATS: dict[str, tuple[Callable[[int], Iterator[str]], str]] = {
    "csv": (wireshark_lines, "read_csv(path)"),
    "zeek": (zeek_lines, "read_csv(path, sep='\\t', comment='#', header=None, na_values='-')"),
    "json": (json_lines, "read_json(path, lines=True)"),
}


def measure(*command: str) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak resident MiB."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=FORMATS)
    arguments = parser.parse_args()
    print("Ratios of atena-tui to pandas (median of runs; below 1 is better)")
    for name in [arguments.only] if arguments.only else FORMATS:
        lines, reader = FORMATS[name]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "log")
            with path.open("w") as file:
                file.writelines(f"{line}\n" for line in lines(arguments.rows))
            ours = sys.executable, "-m", "atena_tui", "query", str(path), "-e", "group protocol"
            peer = sys.executable, "-c", f"import pandas; path = {str(path)!r}; pandas.{reader}"
            pairs = [(measure(*ours), measure(*peer)) for _ in range(arguments.runs)]
        wall, cpu, memory = (median(mine[at] / theirs[at] for mine, theirs in pairs) for at in range(3))
        print(f"{name:5} {arguments.rows:,} rows: wall {wall:.2f}x, CPU {cpu:.2f}x, memory {memory:.2f}x")


if __name__ == "__main__":
    main()

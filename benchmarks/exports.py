"""Time exports beside tshark doing the same job, as whole processes.

    python benchmarks/exports.py [--packets N] [CAPTURE]

With no capture, it generates everyday traffic.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from captures import measure, write_everyday

FILTER = "ip.addr == 10.0.0.0/8 && !(tcp.port == 443 || dns)"
FIELDS = (
    "frame.number frame.time_epoch eth.src eth.dst _ws.col.Source _ws.col.Destination "
    "tcp.srcport tcp.dstport tcp.stream _ws.col.Protocol frame.len _ws.col.Info"
)
_FIELDS = [f"-e{field}" for field in FIELDS.split()]
# Our options, and tshark's for the same job.
TSHARK_JOBS = {
    "every row as CSV": (["--format", "csv"], ["-Tfields", "-Eseparator=,", "-Equote=d", *_FIELDS]),
    "every row as JSON": (["--format", "json"], ["-Tjson", *_FIELDS]),
    "a filter's packets as pcapng": (
        ["-e", f"where {FILTER}", "--format", "pcapng"],
        ["-Y", FILTER, "-w", "-"],
    ),
}


def compare(capture: Path) -> None:
    for name, (ours, theirs) in TSHARK_JOBS.items():
        own = measure(sys.executable, "-m", "atena_tui", "query", capture, *ours)
        peer = measure("tshark", "-n", "-r", capture, *theirs)
        print(f"{name:30} {peer[0] / own[0]:.1f}x tshark's speed ({peer[1] / own[1]:.1f}x by CPU time)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture", nargs="?", type=Path)
    parser.add_argument("--packets", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        capture = options.capture or Path(folder, "everyday.pcap")
        if options.capture is None:
            write_everyday(capture, options.packets)
        compare(capture)


if __name__ == "__main__":
    main()

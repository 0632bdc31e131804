"""Each set operator on 2.6 million rows, against one pandas `groupby(...).size()` on two text columns.

usage: python benchmarks/operators.py [ROWS]   (default: 2600000; exits with 1 if any is over three)

Every operator gets a table of its own, with nothing worked out beforehand. Its time includes the first page
of its list of sets, and leaves out the steps that lead to the set that it starts from.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa

from atena_models.engine.selection import Selection
from atena_models.engine.session import Session
from atena_models.engine.syntax import parse
from atena_parsers.column import Column, Dictionary, Kind
from atena_parsers.derived import network_table

BAR, REPEATS, PAGE = 3.0, 3, 128
HOST = "filter src_ip == 10.0.0.3"
CASES = (
    "facet protocol",
    "facet src_ip,dst_ip",
    "facet time",
    "facet host",
    "facet name,dst_port",
    f"{HOST}; filter protocol == p1; superset",
    "facet time; open 5; facet src_ip; open 1; superset 5",
    f"{HOST}; neighbors src_ip",
    "facet time; open 5; neighbors time",
    f"{HOST}; distribution",
    "filter host == 10.0.0.3; distribution",
    f"{HOST}; filter protocol == p1; distribution",
    "facet time; open 5; distribution",
)


def traffic(rows: int) -> dict[str, Column]:
    """Skewed like traffic: 5,000 senders, 20,000 receivers, 200,000 names, and a time for every row."""
    rng = np.random.default_rng(0)

    def skewed(values: list[str] | list[int], kind: Kind) -> Column:
        return Column.coded((len(values) ** rng.random(rows)).astype(np.int32), values, kind)

    times = 1_700_000_000 * 10**9 + np.cumsum(rng.integers(1, 3000, rows)) * 1000
    return {
        "time": Column.coded(np.arange(1, rows + 1), pa.array(times, pa.timestamp("ns", "UTC")), Kind.TIME),
        "src_ip": skewed([f"10.0.{n // 250}.{n % 250}" for n in range(5000)], Kind.ADDRESS),
        "dst_ip": skewed([f"10.{n // 250}.0.{n % 250}" for n in range(20_000)], Kind.ADDRESS),
        "dst_port": skewed(list(range(1, 65_536)), Kind.NUMBER),
        "length": skewed(list(range(60, 1515)), Kind.NUMBER),
        "protocol": skewed([f"p{n}" for n in range(20)], Kind.LABEL),
        "event": skewed([f"e{n}" for n in range(30)], Kind.LABEL),
        "name": skewed([f"n{n}.example" for n in range(200_000)], Kind.LABEL),
    }


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def operator_seconds(columns: dict[str, Column], case: str) -> tuple[float, int]:
    fresh = {name: Column(c.codes, Dictionary(c.dictionary.values, c.kind)) for name, c in columns.items()}
    *before, operator = map(parse, case.split(";"))
    session = Session.after(Selection.of(network_table(len(fresh["time"]), fresh)), before)
    seconds = cpu_seconds(lambda: session.apply(operator).display.sheet.texts(0, PAGE))
    return seconds, len(session.display.sheet)


if __name__ == "__main__":
    columns = traffic(int(sys.argv[1]) if sys.argv[1:] else 2_600_000)
    frame = pa.table({name: columns[name].to_arrow() for name in ("src_ip", "dst_ip")}).to_pandas()
    peer = min(cpu_seconds(lambda: frame.groupby(["src_ip", "dst_ip"]).size()) for _ in range(REPEATS))
    print(f"{len(frame):,} rows; one groupby takes {peer:.3f} CPU-seconds\ngroupbys       sets  operations")
    worst = 0.0
    for case in CASES:
        seconds, sets = min(map(partial(operator_seconds, columns), [case] * REPEATS))
        worst = max(worst, seconds / peer)
        print(f"{seconds / peer:8.2f} {sets:10,}  {case}", flush=True)
    sys.exit(worst > BAR)

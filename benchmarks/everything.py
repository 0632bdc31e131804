"""Time every feature through the command line, the Python API and the terminal interface.

    python benchmarks/everything.py [--rows 10000 1000000 10000000] [--only REGEX] [--unlimited]

Each line has wall and CPU seconds, the process's peak memory so far and, where tshark or pandas does the
same job, how many times longer that takes by CPU time. `--only` is searched for in "cli: FEATURE", "api" and
"tui". To stay within minutes, peers and the slowest features stop at a million rows or fewer, unless
`--unlimited` is given. Above a million rows, an input is its first million repeated.
The inputs take about 12 GB.
"""

import argparse
import gzip
import io
import os
import re
import resource
import shutil
import struct
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from captures import FILE_HEADER, measure, write_everyday, write_flood
from drills import drill_seconds
from exports import FILTER, TSHARK_JOBS
from logs import FORMATS
from workbench import INFO_ROUND, ROUND, Terminal

OURS = sys.executable, "-m", "atena_tui"
SMALL, MILLION = 100_000, 1_000_000
WIDE_COLUMNS, WIDE_SHARE = 200, 20  # the wide table has a twentieth of the rows
AGENTS = "default", "dora", "paper", "random", "greedy"
AWKWARD = "flood.pcap", "one-stream.pcap", "ipv6.pcap", "wide.csv"
# Inputs, agents and exports that the default run leaves out above these sizes.
LIMITED = {
    SMALL: ("greedy", "sqlite"),
    MILLION: (
        *("one-stream.pcap", "ipv6.pcap", "everyday.pcapng", "everyday.pcap.gz", "log.zeek", "log.json"),
        *("dora", "paper", "random", "json", "pcap", "pcapng"),
    ),
}
# Operations, and the same in pandas on the frame that the API returns.
OPERATORS = {
    "filter length > 100": "df[df.length > 100]",
    "filter info contains GET": "df[df['info'].str.contains('GET', regex=False)]",
    "group protocol": "df.groupby('protocol').size()",
    "group src_ip distinct dst_port": "df.groupby('src_ip').dst_port.nunique()",
    "group src_ip; group dst_ip": "df.groupby(['src_ip', 'dst_ip']).size()",
    f"where {FILTER}": "",
    "facet time": "",
    "facet dst_ip; open 1; superset": "",
    "facet time; open 2; neighbors time": "",
    "facet src_ip; open 1; distribution": "",
}


def most_for(feature: str) -> int:
    return next((most for most, features in LIMITED.items() if feature in features), sys.maxsize)


def write_tcp(path: Path, packets: int, *, ipv6: bool) -> None:
    """One giant stream over IPv4, or many short ones over IPv6."""
    with path.open("wb") as file:
        file.write(FILE_HEADER)
        for n in range(packets):
            if ipv6:
                hosts = struct.pack(
                    ">I8xII8xI", 0x20010DB8, n // 20 % 5000, 0x20010DB8, 10_000 + n // 20 % 97
                )
                below = struct.pack(">12xHIHBB", 0x86DD, 6 << 28, 60, 6, 64) + hosts
            else:
                below = struct.pack(">12xHBxH4xBBxxII", 0x0800, 0x45, 80, 64, 6, 0x0A000001, 0x0A000002)
            port = 1024 + ipv6 * n // 20 % 60_000
            frame = below + struct.pack(">HHI4xBBH44x", port, 9000, 40 * n, 0x50, 0x18, 8192)
            stamp = 1_700_000_000 + n // 10**4, n % 10**4 * 100
            file.write(struct.pack("<4I", *stamp, len(frame), len(frame)) + frame)


def wide_lines(rows: int) -> Iterator[str]:
    yield ",".join(f"c{column}" for column in range(WIDE_COLUMNS))
    for row in range(rows // WIDE_SHARE):
        yield ",".join(f"{'v' * (c % 2)}{row * 7919 % (2 + c * c)}" for c in range(WIDE_COLUMNS))


def write_lines(lines: Callable[[int], Iterator[str]], path: Path, rows: int) -> None:
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in lines(rows))


def write_repeated(block: Path, path: Path, times: int) -> None:
    data = block.read_bytes()
    heading = re.match(rb'(?:(?:#|"No|c0,).*\n)*', data)
    start = len(FILE_HEADER) if path.suffix == ".pcap" else heading.end()
    with path.open("wb") as file:
        file.writelines([data, *[memoryview(data)[start:]] * (times - 1)])


WRITERS = {
    "everyday.pcap": write_everyday,
    "flood.pcap": write_flood,
    "one-stream.pcap": partial(write_tcp, ipv6=False),
    "ipv6.pcap": partial(write_tcp, ipv6=True),
    **{f"log.{name}": partial(write_lines, lines) for name, (lines, _) in FORMATS.items()},
    "wide.csv": partial(write_lines, wide_lines),
}


def generate(folder: Path, name: str, rows: int) -> Path:
    if (path := folder / f"{rows}-{name}").exists():
        return path
    if name == "everyday.pcapng":
        measure(*OURS, "query", generate(folder, "everyday.pcap", rows), "-o", path)
    elif name == "everyday.pcap.gz":
        with generate(folder, "everyday.pcap", rows).open("rb") as plain, gzip.open(path, "wb", 1) as packed:
            shutil.copyfileobj(plain, packed)
    elif rows > MILLION:
        write_repeated(generate(folder, name, MILLION), path, rows // MILLION)
    elif name == "everyday.pcap" and rows < 50_000:
        from atena_models.scenarios import generate as scenario

        path.write_bytes(scenario(0, kinds=[], packets=rows, tidy=True).pcap)
    else:
        WRITERS[name](path, rows)
    return path


def apart(work: Callable[..., object], *arguments: object) -> object:
    """In a process of its own, because a child's peak memory starts at its parent's."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(work, *arguments).result()


@dataclass(frozen=True)
class Run:
    folder: Path
    rows: int
    only: str
    is_unlimited: bool

    def input(self, name: str) -> Path:
        return apart(generate, self.folder, name, self.rows)

    def wants(self, title: str, most: int = sys.maxsize) -> bool:
        return bool(re.search(self.only, title)) and self.affords(most)

    def affords(self, most: int) -> bool:
        return self.is_unlimited or self.rows <= most

    def tell(self, title: str, wall: float, cpu: float, mib: float, peer: str = "") -> None:
        print(f"{title[:58]:58} {self.rows:>10,} {wall:8.3f} {cpu:8.3f} {mib:6.0f}  {peer}", flush=True)

    def command(
        self, title: str, name: str, ours: Sequence[str], peer: Sequence[str] = (), most: int = sys.maxsize
    ) -> None:
        if not self.wants(title := f"cli: {title}", most):
            return
        path, beside = self.input(name), ""
        wall, cpu, kib = measure(*OURS, ours[0], path, *ours[1:])
        if peer and shutil.which(peer[0]) and self.affords(MILLION):
            _, theirs, memory = measure(*peer, path)
            tool = "pandas" if peer[0] == sys.executable else peer[0]
            beside = f"{tool} {theirs / cpu:.1f}x, {memory / 1024:.0f} MiB"
        self.tell(title, wall, cpu, kib / 1024, beside)

    def call(self, title: str, work: Callable[[], object], peer: Callable[[], object] | None = None) -> None:
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        wall, cpu, beside = time.perf_counter() - wall, time.process_time() - cpu, ""
        mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        if peer is not None:
            started = time.process_time()
            peer()
            beside = f"pandas {(time.process_time() - started) / cpu:.1f}x"
        self.tell(title, wall, cpu, mib, beside)


def command_line(run: Run) -> None:
    capture, grouped = "everyday.pcap", ("query", "-e", "group protocol")
    for name in (capture, *AWKWARD[:3], "everyday.pcapng", "everyday.pcap.gz"):
        tshark = ("tshark", "-nq", "-z", "io,phs", "-r") if name.endswith(".pcap") else ()
        run.command(f"read {name}", name, grouped, tshark, most_for(name))
    readers = {f"log.{name}": reader for name, (_, reader) in FORMATS.items()}
    for name, reader in (readers | {"wide.csv": "read_csv(path)"}).items():
        pandas = sys.executable, "-c", f"import pandas, sys; path = sys.argv[1]; pandas.{reader}"
        ours = ("query", "-e", "group c1") if name == "wide.csv" else grouped
        run.command(f"read {name}", name, ours, pandas, most_for(name))
    run.command("read with --read-filter", capture, (*grouped, "--read-filter", "udp.port == 53"))
    for text in OPERATORS:
        steps = [word for operation in text.split("; ") for word in ("-e", operation)]
        run.command(text, capture, ("query", *steps, "--format", "sql"), most=MILLION)
    for agent in AGENTS:
        run.command(f"explore with {agent}", capture, ("explore", "--agent", agent), most=most_for(agent))
    for name in AWKWARD:
        run.command(f"explore {name}", name, ("explore",), most=MILLION)
    for ours, theirs in TSHARK_JOBS.values():
        tshark = ("tshark", "-n", *theirs, "-r") if "json" not in ours or run.affords(SMALL) else ()
        run.command(f"export {ours[-1]}", capture, ("query", *ours), tshark, MILLION)
    run.command("export html", capture, ("report", "--format", "html"), most=MILLION)


def python_api(run: Run) -> None:
    import atena_tui
    from atena_tui.export import catalog
    from atena_tui.request import Request

    path, tables = run.input("everyday.pcap"), []
    run.call("api: load", lambda: tables.append(atena_tui.load(path)))
    (table,), frames = tables, {}
    for agent in AGENTS:
        if run.affords(most_for(agent)):
            run.call(f"api: explore with {agent}", partial(atena_tui.explore, table, agent=agent))
    if run.affords(MILLION):
        run.call("api: every row as a DataFrame", lambda: frames.update(df=atena_tui.query(table)))
    for text, code in OPERATORS.items():
        if run.affords(MILLION) or not text.startswith(("filter", "where")):
            peer = partial(eval, code, frames) if code and frames else None
            run.call(f"api: {text}", partial(atena_tui.query, table, *text.split("; ")), peer)
    request = Request((str(path),))
    exploration = request.explore(table)
    list(exploration.play(3))
    exploration.jump(exploration.session.root)
    exploration.apply("filter transport == UDP")
    subject = catalog.Subject(exploration, request)
    for export in catalog.EXPORTS:
        if run.affords(most_for(export.key)):
            with io.BufferedWriter(io.FileIO(os.devnull, "w")) as nowhere:
                run.call(f"api: export {export.key}, UDP rows", partial(export.stream, subject, nowhere))


def interface(run: Run, scratch: str) -> None:
    command = [*OURS, str(run.input("everyday.pcap")), "--mode", "manual", "--pace", "0"]
    terminal = Terminal(command, scratch)

    def timed(title: str, act: Callable[[], float]) -> None:
        before = terminal.usage()[0]
        wall, (cpu, mib) = act(), terminal.usage()
        run.tell(f"tui: {title}", wall, cpu - before, mib)

    try:
        timed("first table", partial(terminal.wait_for, b"Displays"))
        timed("the agent's ten steps", partial(terminal.wait_for, b"done", " "))
        terminal.press("0e1")
        timed("export html", partial(terminal.wait_for, b"Wrote", f"\x15{scratch}/{run.rows}.html\r"))
        for name, before, key in ROUND + INFO_ROUND * run.affords(MILLION):
            if before:
                terminal.press(before)
            timed(name, partial(terminal.press, key))
    finally:
        terminal.close()


def drill(run: Run) -> None:
    packets = min(max(run.rows, 8_000), 200_000)
    with tempfile.TemporaryDirectory() as home:
        seconds = drill_seconds([f"--packets={packets}", "--seed=0"], Path(home))
    print(f"{'tui: a drill, up to its brief':58} {packets:>10,} {seconds:8.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, MILLION, 10 * MILLION])
    parser.add_argument("--only", default="", metavar="REGEX")
    parser.add_argument("--unlimited", action="store_true")
    parser.add_argument("--inputs", type=Path, metavar="FOLDER", help="keep the generated inputs here")
    options = parser.parse_args()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command line sets it
    print(f"{'':58} {'rows':>10} {'wall s':>8} {'CPU s':>8} {'MiB':>6}  the peer's CPU time, and memory")
    with tempfile.TemporaryDirectory() as folder:
        for rows in options.rows:
            run = Run(options.inputs or Path(folder), rows, options.only, options.unlimited)
            command_line(run)
            if run.wants("api"):
                apart(python_api, run)
            if run.wants("tui"):
                interface(run, folder)
            if run.wants("tui", MILLION):
                drill(run)


if __name__ == "__main__":
    main()

import pytest

from atena_parsers import memory
from atena_parsers.errors import AtenaError
from atena_parsers.reading import read_table
from atena_parsers.window import Window
from tests.parsers.captures.craft import EPOCH, datagram, pcap

MIB = 1 << 20
HOST = {"proc/meminfo": "MemTotal: 9999999 kB\nMemAvailable:  4194304 kB\n"}
LIMITS = {
    "the host": ({}, 4096),
    "ulimit": (
        {
            "proc/self/limits": f"Max address space  {900 * MIB}  unlimited  bytes\n",
            "proc/self/status": "VmSize:\t 307200 kB\n",
        },
        600,
    ),
    "a parent cgroup, whose page cache is free": (
        {
            "proc/self/cgroup": "0::/user.slice/job\n",
            "sys/fs/cgroup/user.slice/job/memory.max": "max\n",
            "sys/fs/cgroup/user.slice/memory.max": f"{500 * MIB}\n",
            "sys/fs/cgroup/user.slice/memory.current": f"{450 * MIB}\n",
            "sys/fs/cgroup/user.slice/memory.stat": f"inactive_file {100 * MIB}\nactive_file {50 * MIB}\n",
        },
        200,
    ),
    "a container of cgroup version 1": (
        {
            "proc/self/cgroup": "5:cpu:/docker/a\n4:memory:/docker/a\n",
            "sys/fs/cgroup/memory/memory.limit_in_bytes": f"{300 * MIB}\n",
            "sys/fs/cgroup/memory/memory.usage_in_bytes": f"{200 * MIB}\n",
        },
        100,
    ),
}


@pytest.mark.parametrize("name", LIMITS)
def test_the_tightest_limit_counts(name, tmp_path, monkeypatch):
    files, free = LIMITS[name]
    monkeypatch.setattr(memory, "_ROOT", tmp_path)
    assert memory.free_bytes() is None
    for path, text in (HOST | files).items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    assert memory.free_bytes() == free * MIB


@pytest.mark.parametrize("kind", ["capture", "log"])
def test_an_input_too_large_is_refused_and_a_window_of_it_opens(kind, tmp_path, monkeypatch):
    rows = 60_000
    log = "ts,src_ip,dst_ip\n" + "".join(f"{EPOCH + n},10.0.0.1,10.0.0.2\n" for n in range(rows))
    path = tmp_path / "large"
    path.write_bytes(log.encode() if kind == "log" else pcap([bytes(datagram(b"", 9))] * rows))
    monkeypatch.setattr(memory, "free_bytes", lambda: 70 * MIB)
    with pytest.raises(AtenaError, match=r"large does not fit in memory.*--since, --until or --read-filter"):
        read_table([path])
    assert len(read_table([path], window=Window(until=str(EPOCH + 100)))) == 100

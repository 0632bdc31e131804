"""How much more memory this process may take, so that a reader can stop before the kernel kills it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from atena_parsers.errors import AtenaError

WAY_FORWARD = "read a part of it with --since, --until or --read-filter"
_ROOT = Path("/")
_SMALLEST_CHECKED = 8 << 20
_LONGEST_STEP = 256 << 20  # other processes take memory too
_RESERVE = 64 << 20  # for the piece being read, and the libraries still to be loaded
# By cgroup version: a group's entry in /proc/self/cgroup, its folder, its limit, its use, and its page cache.
_CGROUPS = (
    (r"^0::/(.*)", "", "memory.max", "memory.current", "(?:in)?active_file"),
    (
        r":memory:/(.*)",
        "memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        "total_(?:in)?active_file",
    ),
)


class Room:
    """Watches the free memory while one input is read. It looks less often the more there is to spare."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._next_look = _SMALLEST_CHECKED

    def check(self, needed: int, share: float) -> None:
        """Refuse unless `needed` more bytes are free. `share` is how much of the input has been read."""
        if needed < self._next_look or (free := free_bytes()) is None:
            return
        if (spare := free - needed - _RESERVE) < 0:
            raise AtenaError(f"{self._name} does not fit in memory (stopped at {share:.0%}); {WAY_FORWARD}")
        self._next_look = needed + min(spare // 8, _LONGEST_STEP)


def has_room(needed: int) -> bool:
    return needed < _SMALLEST_CHECKED or (room := free_bytes()) is None or room >= needed + _RESERVE


def free_bytes() -> int | None:
    """The least that the host, the cgroups and `ulimit -v` leave. None where there is no /proc."""
    rooms = [1024 * size for size in _numbers("proc/meminfo", r"MemAvailable:\s+(\d+)")]
    mapped = 1024 * sum(_numbers("proc/self/status", r"VmSize:\s+(\d+)"))
    rooms += [limit - mapped for limit in _numbers("proc/self/limits", r"Max address space\s+(\d+)")]
    return min([*rooms, *_cgroup_rooms()], default=None)


def _cgroup_rooms() -> Iterator[int]:
    for entry, mount, limit_file, use_file, cache in _CGROUPS:
        for own in map(Path, _found("proc/self/cgroup", entry)):
            for group in own, *own.parents:  # a container sees its own group as the root
                folder = Path("sys/fs/cgroup", mount, group)
                for limit in _numbers(folder / limit_file, r"^(\d+)"):
                    reclaimable = sum(_numbers(folder / "memory.stat", rf"^{cache} (\d+)"))
                    yield limit - sum(_numbers(folder / use_file, r"^(\d+)")) + reclaimable


def _numbers(path: str | Path, pattern: str) -> list[int]:
    return [int(text) for text in _found(path, pattern)]


def _found(path: str | Path, pattern: str) -> list[str]:
    with suppress(OSError):
        return re.findall(pattern, (_ROOT / path).read_text(errors="replace"), re.MULTILINE)
    return []

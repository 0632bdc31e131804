"""Read capture files in chunks: one thread finds the records while another dissects them."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count, starmap

import numpy as np

from atena_parsers.captures import pcap, pcapng
from atena_parsers.captures.cursor import PADDING, Bytes, Numbers
from atena_parsers.captures.dissect import dissect
from atena_parsers.captures.packets import Collector, Excerpt, Packets
from atena_parsers.captures.records import Container
from atena_parsers.captures.sieve import Sieve
from atena_parsers.captures.store import Store
from atena_parsers.errors import AtenaError
from atena_parsers.inputs import Progress
from atena_parsers.memory import Room
from atena_parsers.window import Window

# Packets to aim for in a chunk: enough to pay for each array call, few enough to stay in the cache.
_CHUNK_PACKETS = 25_000
_SMALLEST_CHUNK, _LARGEST_CHUNK = 4 << 20, 16 << 20
_WORKING_BYTES = 250  # a packet, beyond its fields: its stream, its columns and a session's displays

_Chunk = tuple[Bytes, Packets, int]  # a buffer, its records, and its offset in the store


def container_for(head: bytes) -> Container | None:
    if head[:4] in pcap.MAGICS:
        return pcap.Pcap()
    # A text file may begin with the four line-end bytes of pcapng's magic.
    if head[:4] == pcapng.MAGIC and (head[8:12] in pcapng.BYTE_ORDERS or b"\0" in head):
        return pcapng.Pcapng()
    return None


class Loader:
    def __init__(self, store: Store, progress: Progress, window: Window | None = None) -> None:
        self._store = store
        self._progress = progress
        self._sieve = Sieve(window, store) if window else None
        self._turns = count()
        self._buffers = [np.empty(0, np.uint8)] * 2  # one is filled while the other is dissected
        self._share = 0.0
        self.counts = [0] * len(store.files)
        self.formats: list[str] = []
        self.warnings: list[str] = []

    def load(self) -> Packets:
        sieve, room = self._sieve, Room(self._store.name)
        collector = Collector(Excerpt(0) if sieve else Packets(0))
        for batch in sieve.kept(self._batches()) if sieve else self._batches():
            collector.add(batch)
            room.check(collector.count * _WORKING_BYTES, self._share)
        self._buffers.clear()
        packets = collector.finish()
        if not any(self.counts):
            raise AtenaError(self.warnings[0] if self.warnings else f"{self._store.name} holds no packets")
        if sieve and isinstance(packets, Excerpt):
            again = Loader(self._store, lambda _: self._progress(1.0))
            sieve.merge(packets, map(again._times, range(len(self.counts))))
            self.warnings += sieve.warnings
        else:
            self._merge_by_time(packets)
        return packets

    def _batches(self) -> Iterator[Packets]:
        if self._store.size <= _SMALLEST_CHUNK:
            yield from starmap(_dissected, self._chunks())
            return
        running: deque[Future[Packets]] = deque()
        with ThreadPoolExecutor(1) as pool:
            for chunk in self._chunks():
                running.append(pool.submit(_dissected, *chunk))
                if len(running) == len(self._buffers):  # frees the buffer that is filled next
                    yield running.popleft().result()
            yield from (future.result() for future in running)

    def _chunks(self) -> Iterator[_Chunk]:
        for place in range(len(self._store.files)):
            for buffer, packets, offset in self._chunks_of(place):
                yield buffer, self._sieve.timely(packets, place) if self._sieve else packets, offset

    def _times(self, place: int) -> Iterator[Numbers]:
        return (packets.time for _, packets, _ in self._chunks_of(place))

    def _chunks_of(self, place: int) -> Iterator[_Chunk]:
        file, start = self._store.files[place], self._store.starts[place]
        container = container_for(file.read([0], [12])[0])
        if container is None:
            raise AtenaError(f"{file.name} is not a pcap or pcapng capture")
        self.formats.append(container.format)
        position, wanted, damage = 0, _SMALLEST_CHUNK, None
        while position < file.size and not damage:
            self._progress(self._share)
            buffer = self._next_buffer(min(wanted, file.size - position))
            size = file.read_into(buffer.data[:-PADDING], position)
            walk = container.walk(buffer, size)
            self._share = (start + position + size) / self._store.size
            yield buffer, walk.packets, start + position
            self.counts[place] += len(walk.packets)
            damage = walk.damage
            if not damage and not walk.consumed and position + size == file.size:
                damage = "the file is cut off"
            position += walk.consumed
            ideal = _CHUNK_PACKETS * walk.consumed // max(len(walk.packets), 1)
            wanted = min(max(ideal, _SMALLEST_CHUNK), _LARGEST_CHUNK) if walk.consumed else 2 * wanted
        file.check_unchanged()
        if damage:
            read = self.counts[place]
            self.warnings.append(
                f"{file.name}: {damage} at byte {position:,} of {file.size:,}; "
                f"read {read:,} packet{'' if read == 1 else 's'} before it"
            )

    def _next_buffer(self, size: int) -> Bytes:
        """Buffers are used in turn, since fresh memory costs more than the reading does."""
        turn = next(self._turns) % len(self._buffers)
        if len(self._buffers[turn]) < size + PADDING:
            # Not numpy's memory: it asks for huge pages, which a virtual machine is slow to hand out.
            self._buffers[turn] = np.frombuffer(bytearray(size + size // 8 + PADDING), np.uint8)
        return self._buffers[turn][: size + PADDING]

    def _merge_by_time(self, packets: Packets) -> None:
        """Interleave the files. Each keeps its own order, even where its clock steps back."""
        if len(self._store.files) > 1:
            clock = np.concatenate(
                [np.maximum.accumulate(t) for t in np.split(packets.time, np.cumsum(self.counts[:-1]))]
            )
            if (clock[1:] < clock[:-1]).any():
                packets.reorder(np.argsort(clock, kind="stable"))


def _dissected(buffer: Bytes, packets: Packets, offset: int) -> Packets:
    dissect(buffer, packets)
    packets.offset += offset
    return packets

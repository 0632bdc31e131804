"""The numbers that Wireshark gives a capture's packets. It also counts some pcapng blocks that hold none."""

import numpy as np

from atena_models.engine.display_filter.wire import capture_of
from atena_parsers.column import Rows
from atena_parsers.table import Table

_LISTED_BLOCKS = (0x00000009, 0x00000BAD, 0x40000BAD)  # journal entries and custom data
_SMALLEST_BLOCK = 12
_FEW_PACKETS = 1000


def frame_numbers(table: Table) -> Rows | None:
    """A number for each row and then one past the last frame; None unless the table is one whole capture."""
    capture = capture_of(table)
    if capture is None or table.provenance.left_out or len((store := capture.store).files) > 1:
        return None
    steps = np.ones(len(table) + 1, np.intp)
    if table.provenance.format == "pcapng":
        packets = capture.packets
        starts = np.append(0, packets.offset + (packets.captured.astype(np.int64) + 3 & ~3))
        sizes = np.append(packets.offset, store.size) - starts
        usual = sizes[1:-1].min() if len(table) > _FEW_PACKETS else 0
        is_roomy = sizes >= usual + _SMALLEST_BLOCK
        is_roomy[[0, -1]] = sizes[[0, -1]] > 0
        gaps = np.flatnonzero(is_roomy)
        steps[gaps] += [_listed_blocks(data) for data in store.read(starts[gaps], sizes[gaps])]
    return np.cumsum(steps)


def _listed_blocks(data: bytes) -> int:
    """A block is its type, its length, its body and its length again."""
    count = 0
    for order in "<>":
        words = np.frombuffer(data, f"{order}u4", len(data) // 4).tolist()
        for at in (at for at, word in enumerate(words[:-2]) if word in _LISTED_BLOCKS):
            length = words[at + 1]
            count += length >= _SMALLEST_BLOCK and words[at + length // 4 - 1 :][:1] == [length]
    return count

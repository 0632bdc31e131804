"""What the pcap and pcapng walkers have in common."""

from dataclasses import dataclass
from typing import Protocol

from atena_parsers.captures.cursor import Bytes
from atena_parsers.captures.packets import Packets
from atena_parsers.column import Mask

MAX_RECORD_BYTES = 128 << 20


@dataclass(frozen=True)
class Walk:
    """The whole records at the start of a buffer. Offsets count from there."""

    packets: Packets
    consumed: int
    damage: str | None = None  # why nothing after `consumed` can be read


class Container(Protocol):
    format: str

    def walk(self, buffer: Bytes, size: int) -> Walk:
        """Find the records in the next `size` bytes of the file."""


def first_fault(*checks: tuple[Mask, str]) -> tuple[int, str | None]:
    """How many records come before the first that a check marks, and that check's cause."""
    faults = [(int(is_faulty.argmax()), cause) for is_faulty, cause in checks if is_faulty.any()]
    return min(faults, key=lambda fault: fault[0], default=(len(checks[0][0]), None))

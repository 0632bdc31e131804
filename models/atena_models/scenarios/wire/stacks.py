"""What tells one TCP/IP implementation from another on the wire."""

from dataclasses import dataclass
from enum import IntEnum


class Options(IntEnum):
    """A set of TCP options."""

    NONE = 0
    TIMESTAMP = 1
    MSS = 2
    LINUX = 3
    WINDOWS = 4
    OLD_WINDOWS = 5
    APPLE = 6
    PROBE = 7


OPTION_BYTES = {
    Options.NONE: b"",
    Options.TIMESTAMP: bytes.fromhex("0101080a0000000000000000"),
    Options.MSS: bytes.fromhex("020405b4"),
    Options.LINUX: bytes.fromhex("020405b40402080a000000000000000001030307"),
    Options.WINDOWS: bytes.fromhex("020405b40103030801010402"),
    Options.OLD_WINDOWS: bytes.fromhex("020405b401010402"),
    Options.APPLE: bytes.fromhex("020405b4010303060101080a000000000000000004020000"),
    Options.PROBE: bytes.fromhex("03030a0102040109080affffffff000000000402"),
}
# Which 32-bit word of the options holds the sender's clock. The echo of the peer's follows it.
CLOCK_WORD = {Options.TIMESTAMP: 1, Options.LINUX: 2, Options.APPLE: 3}


@dataclass(frozen=True, slots=True)
class Stack:
    ttl: int
    window: int
    options: Options
    ports: range
    counts_ports: bool
    ping_size: int
    syn_retries: tuple[float, ...]


LINUX = Stack(64, 64240, Options.LINUX, range(32768, 61000), False, 56, (1, 2, 4, 8, 16))
OLD_LINUX = Stack(64, 5840, Options.LINUX, range(32768, 61000), True, 56, (3, 6, 12))
WINDOWS = Stack(128, 64240, Options.WINDOWS, range(49152, 65536), True, 32, (1, 2, 4, 8))
OLD_WINDOWS = Stack(128, 16384, Options.OLD_WINDOWS, range(1025, 5000), True, 32, (3, 6))
APPLE = Stack(64, 65535, Options.APPLE, range(49152, 65536), True, 56, (1, 1, 1, 1, 1, 2, 4))
EMBEDDED = Stack(255, 4128, Options.MSS, range(10000, 65536), False, 72, (2, 4))

CLIENT_STACKS = (LINUX, LINUX, WINDOWS, WINDOWS, WINDOWS, APPLE, APPLE, OLD_WINDOWS, OLD_LINUX)
SERVER_STACKS = (LINUX, LINUX, LINUX, LINUX, OLD_LINUX, WINDOWS, WINDOWS, OLD_WINDOWS, EMBEDDED)

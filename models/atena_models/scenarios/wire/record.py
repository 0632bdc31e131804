"""Hosts, and the record of what they send. A message becomes one packet, or many if TCP splits it."""

import struct
from dataclasses import dataclass
from enum import IntEnum
from ipaddress import ip_address
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atena_models.scenarios.dice import Dice
from atena_models.scenarios.wire.stacks import Stack

Records = NDArray[Any]

ICMP, IGMP, TCP, UDP, ESP, ICMPV6 = 1, 2, 6, 17, 50, 58
NOT_IP = 0x10000  # added to an EtherType, to stand where an IP protocol would
ARP = NOT_IP + 0x0806
FIN, SYN, RST, PSH, ACK, URG, ECE, CWR = (1 << bit for bit in range(8))


class Filler(IntEnum):
    """What follows the written head of a payload."""

    NOISE = 0
    TEXT = 1
    ZEROS = 2
    LETTERS = 3
    COUNTING = 4


_MESSAGE_FIELDS = {
    "time": "d",
    "src": "i",
    "dst": "i",
    "protocol": "i",
    "src_port": "H",  # in ICMP and IGMP, the type and code
    "dst_port": "H",
    "seq": "I",  # in ICMP and IGMP, the word after the checksum
    "ack": "I",
    "flags": "B",
    "options": "B",
    "window": "H",  # outside TCP, the flags and offset of an IPv4 fragment
    "ttl": "B",
    "is_reply": "B",
    "filler": "B",
    "ack_every": "B",  # the receiver acknowledges every so many segments; 0 for never
    "head_at": "i",
    "head_size": "i",
    "size": "i",
    "mss": "i",
    "pace": "f",  # seconds between segments
    "scope": "i",
}
MESSAGE = np.dtype([(name, "<" + code) for name, code in _MESSAGE_FIELDS.items()])
pack_message = struct.Struct("<" + "".join(_MESSAGE_FIELDS.values())).pack

HOST = np.dtype(
    [
        *[("address", "V16"), ("mac", "V6"), ("sends_from", "V6")],
        *[("is_v6", "?"), ("pads", "?"), ("ttl", "u1"), ("latency", "<f4")],
    ]
)
_pack_host = struct.Struct("<16s6s6s??Bf").pack


@dataclass(frozen=True)
class Relay:
    """A machine that has taken the gateway's place."""

    gateway_mac: bytes
    mac: bytes
    forwards: bool
    bypass: int  # the scope of packets that are not routed


@dataclass(frozen=True)
class Scope:
    """How the sensor sees a run of messages, and what they belong to."""

    start: float = -np.inf
    end: float = np.inf
    one_way: bool = False
    resend_rate: float = 0.0
    vlan: int = 0
    relay: Relay | None = None
    incident: int | None = None
    phase: str = ""
    shows_only_in_macs: bool = False


class Host:
    """One address of one machine. `latency` is the round trip from the sensor.

    It is reached at `mac`. It sends from another behind a pair of routers, or where its address is forged.
    """

    def __init__(
        self,
        wire: "Wire",
        address: bytes,
        mac: bytes,
        stack: Stack,
        latency: float,
        hops: int = 0,
        pads: bool = True,
        sends_from: bytes | None = None,
    ) -> None:
        self.wire = wire
        self.address = address
        self.mac = mac
        self.sends_from = sends_from or mac
        self.stack = stack
        self.latency = latency
        self.ttl = stack.ttl - hops
        self.last_port = 0
        self.twin = self  # the same machine in the other IP version, if it has both
        self.index = len(wire.hosts) // HOST.itemsize
        wire.hosts += _pack_host(address, mac, self.sends_from, len(address) == 16, pads, self.ttl, latency)

    def __str__(self) -> str:
        return str(ip_address(self.address))

    @property
    def is_v6(self) -> bool:
        return len(self.address) == 16

    @property
    def v4(self) -> "Host":
        return self.twin if self.is_v6 else self

    def facing(self, peer: "Host") -> "Host":
        """This machine in the peer's IP version."""
        return self if len(self.address) == len(peer.address) else self.twin

    def posing_as(self, address: bytes, mac: bytes | None = None) -> "Host":
        return self._disguised(address, mac or self.mac, mac or self.sends_from)

    def forging(self, address: bytes, owner_mac: bytes) -> "Host":
        """This machine under another's address. Replies go to the owner."""
        return self._disguised(address, owner_mac, self.sends_from)

    def _disguised(self, address: bytes, mac: bytes, sends_from: bytes) -> "Host":
        hops = self.stack.ttl - self.ttl
        return Host(self.wire, address, mac, self.stack, self.latency, hops, sends_from=sends_from)

    def next_port(self) -> int:
        ports = self.stack.ports
        if self.stack.counts_ports and self.last_port and self.last_port + 1 in ports:
            self.last_port += 1
        else:
            self.last_port = ports[int(self.wire.dice.random() * len(ports))]
        return self.last_port


class Wire:
    """Everything sent so far, in any order of time."""

    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.salt = dice.getrandbits(30)  # so that a host's habits do not follow from its index alone
        self.hosts = bytearray()
        self.messages = bytearray()
        self.heads = bytearray()
        self.scopes: list[Scope] = []
        self.packets = 0  # about how many the sensor will see
        self.offloads = False  # whether some network cards merge segments before the sensor sees them
        self._head_offsets: dict[bytes, int] = {}
        self.enter(Scope())

    def enter(self, scope: Scope) -> None:
        """Later messages belong to `scope`."""
        self.scope = scope
        self.scope_index = len(self.scopes)
        self.scopes.append(scope)

    def store(self, head: bytes) -> int:
        offset = self._head_offsets.get(head)
        if offset is None:
            offset = self._head_offsets[head] = len(self.heads)
            self.heads += head
        return offset

    def repeat_last(self, times: NDArray[np.float64], sizes: NDArray[np.integer] | None = None) -> None:
        """Send the latest datagram again at each of `times`."""
        last = bytes(self.messages[-MESSAGE.itemsize :])
        copies = np.frombuffer(bytearray(last * len(times)), MESSAGE)
        copies["time"] = times
        if sizes is not None:
            copies["size"] = np.maximum(sizes, copies["head_size"])
        self.messages += copies.tobytes()
        if len(times) and not (self.scope.one_way and copies["is_reply"][0]):
            self.packets += int(np.count_nonzero((times >= self.scope.start) & (times <= self.scope.end)))


class Budget:
    """So many packets from now on. It is true while some are left."""

    def __init__(self, wire: Wire, packets: float) -> None:
        self._wire = wire
        self.total = max(1, int(packets))
        self._limit = wire.packets + self.total

    @property
    def left(self) -> int:
        return max(0, self._limit - self._wire.packets)

    def __bool__(self) -> bool:
        return self._wire.packets < self._limit

    def part(self, packets: float) -> "Budget":
        return Budget(self._wire, min(packets, self.left))

"""A site is one network as one sensor sees it: its machines, its gateway and its view of the internet."""

from dataclasses import dataclass
from ipaddress import ip_address

import numpy as np
from numpy.typing import NDArray

from atena_models.scenarios.dice import Dice
from atena_models.scenarios.names import Names
from atena_models.scenarios.wire.record import Host, Scope, Wire
from atena_models.scenarios.wire.stacks import CLIENT_STACKS, EMBEDDED, LINUX, SERVER_STACKS, Stack

_DOCUMENTATION_BLOCKS = (b"\xc0\0\2", b"\xc6\x33\x64", b"\xcb\0\x71")
_DOCUMENTATION_V6 = bytes.fromhex("20010db8")
_PUBLIC_OCTETS = [octet for octet in range(1, 224) if octet not in (10, 100, 127, 169, 172, 192, 198, 203)]


class World:
    """What the sites of one scenario share."""

    def __init__(self, seed: int, documentation: bool = False) -> None:
        self.dice = Dice(seed)
        self.wire = Wire(self.dice)
        self.names = Names(self.dice, documentation)
        self.documentation = documentation
        self.taken: set[bytes] = set()
        self.blocks: list[bytes] = []

    def public_block(self) -> bytes:
        """The first three bytes of a public IPv4 address."""
        if self.documentation:
            return self.dice.pick(*_DOCUMENTATION_BLOCKS)
        return bytes([_PUBLIC_OCTETS[self.dice.between(0, len(_PUBLIC_OCTETS) - 1)]]) + self.dice.randbytes(2)

    def site_block(self) -> bytes:
        dice = self.dice
        third = dice.pick(0, 1, 1, 2, dice.between(0, 254), dice.between(0, 254))
        private = dice.pick((192, 168), (192, 168), (10, dice.count(1, 255) - 1), (172, dice.between(16, 31)))
        return bytes([*private, third]) if self.documentation or dice.chance(0.85) else self.public_block()

    def v6_prefix(self) -> bytes:
        dice = self.dice
        registry = dice.pick(b"\x20\x01", b"\x26\x00", b"\x26\x07", b"\x2a\x00", b"\x2a\x03", b"\x24\x04")
        return (_DOCUMENTATION_V6 if self.documentation else registry + dice.randbytes(2)) + dice.randbytes(4)

    def address_in(self, block: bytes) -> bytes:
        """An unused address in a /24, or next to it once that fills up."""
        for attempt in range(40):
            if attempt % 8 == 7 and block not in _DOCUMENTATION_BLOCKS:
                block = block[:2] + self.dice.randbytes(1)
            address = block + bytes([self.dice.between(2, 253)])
            if address not in self.taken:
                break
        self.taken.add(address)
        return address

    def mac(self) -> bytes:
        mac = self.dice.randbytes(6)
        return bytes([mac[0] & self.dice.pick(0, 0xFC, 0xFC, 0xFE)]) + mac[1:]


@dataclass(frozen=True)
class Service:
    """A named server on the internet."""

    name: str
    host: Host


class Site:
    def __init__(
        self, world: World, start: float, duration: float, clients: int, servers: int, one_way: bool = False
    ) -> None:
        self.world, self.wire, self.names = world, world.wire, world.names
        self.dice = dice = world.dice
        self.start, self.duration, self.end = start, duration, start + duration
        vlan = dice.between(2, 900) if dice.chance(0.06) else 0
        self.scope = Scope(start, self.end, one_way, dice.scale(2e-4, 0.1), vlan)
        # Merged captures often share a subnet, and so give one gateway address two MACs.
        self.block = dice.pick(*world.blocks) if world.blocks and dice.chance(0.2) else world.site_block()
        world.blocks.append(self.block)
        self.v6_prefix = world.v6_prefix()
        self.v6_share = dice.pick(0, 0, 0, 0, 0.1, 0.3, 0.5, 0.85)
        self.domain = self.names.domain()
        self._lan_latency = dice.scale(1e-4, 4e-3)
        self._wan_latency = dice.scale(4e-3, 0.06)
        self.plain_http_share = dice.pick(0.01, 0.05, 0.1, 0.5, 0.95)
        self.quic_share = dice.pick(0, 0, 0.15, 0.4)
        self._visitor_share = dice.pick(0, 0, 0.02, 0.1) * (clients > 1)
        self._groups: dict[str, Host] = {}
        self._providers = [world.public_block() for _ in range(dice.between(3, 12))]
        self.due: list[Host] = []  # machines that are soon to have their turn as `client`
        self._services: list[Service] = []
        self.gateway = self._machine(
            self.block + dice.pick(b"\1", b"\1", b"\xfe"), dice.pick(LINUX, EMBEDDED)
        )
        # Two routers that share the gateway's address take frames at a virtual MAC, and send from their own.
        self._router_mac = world.mac() if dice.chance(0.08) else self.gateway.mac
        self.broadcast = Host(self.wire, b"\xff" * 4, b"\xff" * 6, LINUX, 0)
        self.subnet_broadcast = self.broadcast.posing_as(self.block + b"\xff")
        self.clients = [self.newcomer() for _ in range(clients)]
        self.servers = [self.newcomer(dice.pick(*SERVER_STACKS)) for _ in range(servers)]
        self.resolver = dice.pick(
            self.gateway, self.remote(), self.servers[0] if servers > 1 else self.gateway
        )

    def moment(self) -> float:
        return self.start + self.dice.random() * self.duration

    def ticks(self, period: float, most: int, jitter: float = 0.01) -> list[float]:
        """Up to `most` moments of something that recurs while the sensor is on."""
        count = max(1, min(most, int(self.duration / period)))
        first = self.start + self.dice.random() * max(0, self.duration - (count - 1) * period)
        times: list[float] = self.beats(first, period, count, jitter).tolist()
        return times

    def beats(self, first: float, period: float, count: int, jitter: float) -> NDArray[np.float64]:
        gaps = period * (1 + jitter * self.dice.arrays.uniform(-1, 1, count))
        times: NDArray[np.float64] = first + np.cumsum(gaps) - gaps[:1]
        return times

    def client(self) -> Host:
        """One of the site's workstations or a passing one, in either IP version."""
        dice = self.dice
        if self.due and dice.chance(0.4):
            return self.due.pop()
        if dice.chance(self._visitor_share):
            host = self.newcomer() if dice.chance(0.7) else self.branch_host()
        else:
            host = dice.popular(self.clients)
        return host.twin if dice.chance(self.v6_share) else host

    def neighbour(self) -> Host:
        """A machine on the link, in IPv4."""
        dice = self.dice
        return self.newcomer() if dice.chance(0.25) else dice.pick(*self.clients, *self.servers, self.gateway)

    def server(self, peer: Host) -> Host:
        """One of the site's servers, or failing that a neighbour, in the peer's IP version."""
        others = [host for host in self.servers if host.mac != peer.mac]
        if not others:
            others = [self.newcomer(self.dice.pick(*SERVER_STACKS))]
            self.servers += others
        return self.dice.popular(others).facing(peer)

    def newcomer(self, stack: Stack | None = None) -> Host:
        """A machine on the site that no other traffic uses yet."""
        dice = self.dice
        stack = stack or dice.pick(*CLIENT_STACKS)
        return self._machine(self.world.address_in(self.block), stack)

    def branch_host(self) -> Host:
        """A machine in another subnet of the same organisation."""
        block = self.block[:2] + self.dice.randbytes(1)
        return self._routed(
            block, self.dice.pick(*CLIENT_STACKS), self._lan_latency * 4, self.dice.between(1, 3)
        )

    def remote(self, peer: Host | None = None, *, is_client: bool = False) -> Host:
        """A new machine on the internet, in the peer's IP version."""
        dice = self.dice
        block = dice.popular(self._providers) if dice.chance(0.4) else self.world.public_block()
        stack = dice.pick(*(CLIENT_STACKS if is_client else SERVER_STACKS))
        host = self._routed(block, stack, self._wan_latency * dice.scale(1, 8), dice.between(5, 24))
        return host.facing(peer) if peer else host

    def service(self, domain: str | None = None) -> Service:
        """A server under `domain` or, without one, any server: often one that the site has used before."""
        if domain is None and self._services and self.dice.chance(0.45):
            return self.dice.popular(self._services)
        shares_address = self._services and self.dice.chance(0.12)
        host = self.dice.popular(self._services).host if shares_address else self.remote()
        self._services.append(Service(self.names.host(domain or self.names.domain()), host))
        return self._services[-1]

    def group(self, address: str) -> Host:
        """A multicast group."""
        if address not in self._groups:
            packed = ip_address(address).packed
            v4_mac = b"\1\0\x5e" + bytes([packed[1] & 0x7F]) + packed[2:]
            mac = b"\x33\x33" + packed[-4:] if len(packed) == 16 else v4_mac
            self._groups[address] = self.broadcast.posing_as(packed, mac)
        return self._groups[address]

    def link_local(self, host: Host) -> Host:
        mac = host.mac
        return host.posing_as(b"\xfe\x80" + bytes(6) + bytes([mac[0] ^ 2]) + mac[1:3] + b"\xff\xfe" + mac[3:])

    def _machine(self, address: bytes, stack: Stack) -> Host:
        # The machine that runs the capture sees its own short frames before they are padded.
        pads = self.dice.chance(0.6)
        latency = self._lan_latency * self.dice.scale(0.3, 3)
        host = Host(self.wire, address, self.world.mac(), stack, latency, pads=pads)
        return self._with_twin(host, self.v6_prefix) if self.v6_share else host

    def _routed(self, block: bytes, stack: Stack, latency: float, hops: int) -> Host:
        address = self.world.address_in(block)
        host = Host(self.wire, address, self.gateway.mac, stack, latency, hops, sends_from=self._router_mac)
        return self._with_twin(host, self.world.v6_prefix()) if self.v6_share else host

    def _with_twin(self, host: Host, prefix: bytes) -> Host:
        host.twin = host.posing_as(prefix + self.dice.randbytes(self.dice.pick(2, 8)).rjust(8, b"\0"))
        host.twin.twin = host
        return host

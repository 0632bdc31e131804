"""Probing a range of addresses to learn which are in use."""

from collections.abc import Callable
from ipaddress import ip_network

from atena_models.scenarios.incidents.plot import Plot
from atena_models.scenarios.incidents.scans import COMMON_PORTS, Scanner, identify_service
from atena_models.scenarios.payloads import dns, lan
from atena_models.scenarios.wire.flows import HOST_UNREACHABLE, Icmp, Udp, arp
from atena_models.scenarios.wire.record import ACK, RST, Filler, Host
from atena_models.scenarios.wire.stacks import SERVER_STACKS


class _Range:
    """The addresses that a sweep covers, and the machines that live there."""

    def __init__(self, plot: Plot, attacker: Host, count: int, on_link: bool) -> None:
        dice, site = plot.dice, plot.site
        self.plot, self.attacker = plot, attacker
        is_inside = attacker.mac != site.gateway.mac
        is_local = on_link or not is_inside
        if attacker.is_v6:
            base = (site.v6_prefix if is_local else site.world.v6_prefix()) + bytes(8)
        else:
            elsewhere = dice.pick(site.world.site_block(), site.world.public_block())
            base = (site.block if is_local else elsewhere) + b"\0"
        count = max(12, min(count, 254 if site.world.documentation else 65000))
        bits = max(8, (count + 1).bit_length())
        network = ip_network((base, 8 * len(base) - bits), strict=False)
        first = int(network.network_address) + 1
        addresses = [(first + offset).to_bytes(len(base)) for offset in range(count)]
        self.addresses = [address for address in addresses if address != attacker.address]
        if dice.chance(0.3):
            dice.shuffle(self.addresses)
        if is_inside and not on_link and not attacker.is_v6 and dice.chance(0.12):  # as a worm picks them
            scattered = (site.world.public_block() + dice.randbytes(1) for _ in self.addresses)
            self.addresses = list(dict.fromkeys(scattered))
        else:
            plot.targets.append(network)

        # Off the link, every address of the range is reached through one router.
        self._model = site.newcomer().facing(attacker) if is_local else site.remote(attacker)
        self._on_link = on_link
        known = {host.address: host for host in (site.gateway, *site.clients, *site.servers)}
        self.alive = {address: known[address] for address in self.addresses if address in known and on_link}
        for address in dice.some(self.addresses, int(count * dice.pick(0, 1, 1, 1) * dice.scale(0.01, 0.5))):
            self.alive.setdefault(address, self._resident(address))

    def host(self, address: bytes) -> Host:
        return self.alive.get(address) or self._model.posing_as(address)

    def _resident(self, address: bytes) -> Host:
        model = self._model
        stack = self.plot.dice.pick(*SERVER_STACKS)
        latency = self.plot.dice.around(model.latency, 0.5)
        if self._on_link:
            return Host(model.wire, address, self.plot.site.world.mac(), stack, latency)
        return Host(model.wire, address, model.mac, stack, latency, sends_from=model.sends_from)

    def sweep(self, probe: Callable[[Host, float, bool], None], passes: int) -> float:
        """Probe each address, and the silent ones again. On the link, absent hosts draw only ARP."""
        plot, site = self.plot, self.plot.site
        silent = [address for address in self.addresses if address not in self.alive]
        queue = self.addresses + silent * (passes - 1)
        plot.phase("sweep")
        for address, at in zip(queue, plot.moments(len(queue), 2e-4, 0.8), strict=False):
            resident = self.alive.get(address)
            if self._on_link:
                arp(self.attacker, site.broadcast, at, asks=address)
                if resident:
                    arp(resident, self.attacker, at)
                    probe(resident, at + 3 * resident.latency, True)
            else:
                probe(self.host(address), at, resident is not None)
        plot.conclude(bool(self.alive))
        return at

    def follow_up(self, at: float) -> None:
        """Try a few ports on the hosts that answered."""
        plot, dice = self.plot, self.plot.dice
        if not self.alive or not plot.budget or dice.chance(0.4):
            return
        plot.phase("port probes")
        scanner, at = Scanner(self.attacker, dice.chance(0.3)), at + plot.pause()
        ports, gap = COMMON_PORTS[: dice.count(1, len(COMMON_PORTS))], dice.scale(2e-4, 0.02)
        for host in self.alive.values():
            for port in ports[: plot.budget.left]:
                at += gap
                if dice.chance(0.15):
                    scanner.find_open(scanner.flow(host, port, at))
                else:
                    scanner.send(scanner.flow(host, port, at)).refuse()


def _is_on_link(plot: Plot, attacker: Host) -> bool:
    return attacker.mac != plot.site.gateway.mac and not attacker.is_v6 and plot.dice.chance(0.25)


def ping_sweep(plot: Plot) -> None:
    dice = plot.dice
    attacker = plot.attacker(inside=0.7)
    passes, pings = dice.pick(1, 1, 2, 2), dice.pick(1, 1, 1, 2, 3)
    on_link = _is_on_link(plot, attacker)
    swept = _Range(plot, attacker, int(plot.budget.total * 0.8 / (passes * pings)), on_link)
    size, identifier = dice.pick(0, 0, 8, 18, 32, 56, 56), dice.pick(None, dice.getrandbits(16))
    also_tcp = Scanner(attacker) if dice.chance(0.12) else None
    router = plot.site.gateway.facing(attacker) if dice.chance(0.15) else None

    def probe(host: Host, at: float, is_alive: bool) -> None:
        ping = Icmp(attacker, host, at, identifier or dice.getrandbits(16))
        for number in range(pings):
            ping.echo(number + (host.index if identifier else 0), size, is_alive, Filler.COUNTING)
            if router and not is_alive and dice.chance(0.3):
                ping.bounce(HOST_UNREACHABLE, router)
            ping.wait(0.3)
        if also_tcp and plot.budget:
            also_tcp.send(also_tcp.flow(host, 443, at))
            flow = also_tcp.send(also_tcp.flow(host, 80, at), ACK)
            if is_alive:
                flow.segment(True, RST)

    swept.follow_up(swept.sweep(probe, passes))


def arp_sweep(plot: Plot) -> None:
    site, dice = plot.site, plot.dice
    attacker = dice.popular(site.clients) if dice.chance(0.6) else site.newcomer()
    plot.actors.append(attacker)
    passes = dice.pick(1, 2, 2, 3)
    swept = _Range(plot, attacker, int(plot.budget.total * 0.85 / passes), on_link=True)
    swept.follow_up(swept.sweep(lambda *_: None, passes))


def tcp_sweep(plot: Plot) -> None:
    dice = plot.dice
    attacker = plot.attacker(inside=0.65)
    scanner = Scanner(attacker, dice.chance(0.35))
    ports = list(dict.fromkeys(dice.popular(COMMON_PORTS) for _ in range(dice.pick(1, 1, 1, 2, 4))))
    passes, on_link = dice.pick(1, 1, 2), _is_on_link(plot, attacker)
    swept = _Range(plot, attacker, int(plot.budget.total * 0.75 / (passes * len(ports))), on_link)
    open_share = dice.pick(0, 0.2, 0.6, 1)
    found: list[tuple[Host, int]] = []

    def probe(host: Host, at: float, is_alive: bool) -> None:
        for port in ports:
            flow = scanner.flow(host, port, at)
            if not is_alive:
                scanner.send(flow)
            elif dice.chance(open_share):
                scanner.find_open(flow)
                found.append((host, port))
            else:
                scanner.send(flow).refuse()

    at = swept.sweep(probe, passes) + plot.pause()
    if dice.chance(0.4):
        plot.phase("service probes")
        for host, port in found[: plot.budget.left // 8]:
            identify_service(attacker, host, port, at + dice.random())


def udp_sweep(plot: Plot) -> None:
    """One well-formed question for each address, in the hope of an answer."""
    dice = plot.dice
    attacker = plot.attacker(inside=0.65)
    version, anyone = "version.bind", dns.netbios_name("*")
    port, question, answer = dice.pick(
        (161, lan.snmp(False, 1, 1), lan.snmp(True, 1, 1)),
        (123, lan.ntp(dice, False), lan.ntp(dice, True)),
        (53, dns.message(1, 0, version, dns.TXT), dns.message(1, dns.SERVFAIL, version, dns.TXT)),
        (137, dns.message(1, 0, anyone, dns.NB), dns.message(1, dns.AUTHORITATIVE, anyone, dns.NB)),
    )
    passes, client_port = dice.pick(1, 1, 2), dice.pick(None, attacker.next_port())
    swept = _Range(plot, attacker, int(plot.budget.total * 0.85 / passes), _is_on_link(plot, attacker))

    def probe(host: Host, at: float, is_alive: bool) -> None:
        flow = Udp(attacker, host, port, at, client_port).ask(question)
        if is_alive:
            flow.answer(answer) if dice.chance(0.4) else flow.bounce()

    swept.sweep(probe, passes)

"""Probing one host, or a few: port scans and operating system fingerprinting."""

from collections.abc import Callable

from atena_models.scenarios.dice import Dice
from atena_models.scenarios.incidents.plot import Plot
from atena_models.scenarios.payloads import dns
from atena_models.scenarios.sessions import Http
from atena_models.scenarios.truth import UNKNOWN
from atena_models.scenarios.wire.flows import PROHIBITED, Icmp, Tcp, Udp
from atena_models.scenarios.wire.record import ACK, CWR, ECE, FIN, PSH, RST, SYN, URG, Filler, Host
from atena_models.scenarios.wire.stacks import Options

COMMON_PORTS = (
    *(80, 443, 22, 445, 3389, 23, 21, 25, 139, 135, 8080, 3306, 53, 110, 143, 1433, 5900, 111, 993, 995),
    *(1723, 8443, 5432, 587, 389, 88, 6379, 8000, 8888, 199, 113, 554, 1025, 548, 465, 179, 5060, 2049),
)
_COMMON_UDP_PORTS = (
    *(7, 9, 19, 53, 67, 68, 69, 111, 123, 135, 137, 138, 139, 161, 162, 177, 445, 500, 514, 520, 631),
    *(1434, 1701, 1812, 1900, 2049, 4500, 5060, 5353, 49152),
)
_BANNERS = {21: b"220 FTP server ready\r\n", 22: b"SSH-2.0-OpenSSH_8.4\r\n", 25: b"220 mail ESMTP\r\n"}
_STEALTH_FLAGS = (FIN, 0, FIN | PSH | URG, FIN | PSH | URG, SYN | FIN)


class Scanner:
    """How one tool crafts its probes."""

    def __init__(self, host: Host, connects: bool = False) -> None:
        self.host, self.connects = host, connects
        self.dice = dice = host.wire.dice
        self.port = dice.pick(None, dice.between(32768, 65000), dice.between(32768, 65000))
        self.options = dice.pick(Options.MSS, Options.MSS, Options.NONE, host.stack.options)
        self.windows = dice.pick((1024,), (1024, 2048, 3072, 4096), (512,), (65535,), (host.stack.window,))
        self.varies_ttl = dice.chance(0.5)

    def flow(self, target: Host, port: int, at: float, attempt: int = 0) -> Tcp:
        if self.connects:
            return Tcp(self.host, target, port, at)
        flow = Tcp(self.host, target, port, at, self.port and self.port + attempt)
        flow.ttl = self.dice.between(37, 59) * self.varies_ttl
        return flow

    def send(self, flow: Tcp, flags: int = SYN) -> Tcp:
        if self.connects:
            return flow.syn()
        options = self.options if flags == SYN else Options.NONE
        return flow.segment(False, flags, options, self.dice.pick(*self.windows))

    def find_open(self, flow: Tcp) -> None:
        self.send(flow).syn_ack(None if self.connects else Options.MSS)
        if self.connects:
            flow.segment(False, ACK).segment(False, RST | ACK)
        elif self.port is None or self.port % 4:
            flow.segment(False, RST)
        else:  # the scanner's own firewall swallows the reply
            for pause in (3, 6, 12):
                flow.wait(pause).again(True).syn_ack(Options.MSS)


def port_scan(plot: Plot) -> None:
    dice = plot.dice
    attacker = plot.attacker(inside=0.55)
    victim_count = 1 if plot.budget.total < 200 else dice.pick(1, 1, 1, 2, 3, 8)
    victims = [plot.victim(attacker) for _ in range(victim_count)]
    method = dice.weighted({"syn": 9, "connect": 4, "stealth": 2, "ack": 1, "udp": 4})
    scanner = Scanner(attacker, method == "connect")
    filtered, tries = dice.chance(0.45), dice.pick(1, 2, 2, 3)
    cost = tries if filtered else 1 if plot.one_way else 2
    ports = _port_list(dice, plot.budget.total // (cost * len(victims)))
    if method == "udp" and dice.chance(0.6):
        ports = list(dict.fromkeys([*dice.sample(_COMMON_UDP_PORTS, len(_COMMON_UDP_PORTS)), *ports]))[
            : len(ports)
        ]
    listening = set(dice.some([port for port in ports if port in COMMON_PORTS], dice.pick(0, 1, 2, 3, 6)))
    probe = _prober(plot, scanner, method, filtered, tries)
    times = iter(plot.moments(len(ports) * len(victims), 5e-5, dice.pick(0.05, 0.6, 5)))
    if dice.chance(0.35):
        plot.phase("ping")
        Icmp(attacker, victims[0], plot.start - dice.scale(0.1, 1)).echo(0, dice.pick(0, 56), True)
    plot.phase("scan")
    for port in ports:
        for victim in victims:
            last = next(times)
            probe(victim, port, last, port in listening)
    plot.conclude(bool(listening))
    if method not in ("syn", "connect"):
        plot.outcome = UNKNOWN  # these methods cannot tell an open port from a filtered one
    elif listening and dice.chance(0.35):
        plot.phase("service probes")
        for port in sorted(listening):
            identify_service(attacker, victims[0], port, last + plot.pause())


def _port_list(dice: Dice, count: int) -> list[int]:
    count = max(12, min(65535, count))
    if dice.chance(0.3):
        return list(range(1, count + 1))
    common = COMMON_PORTS[:count]
    rest = dice.sample(range(1, min(65536, max(2 * count, dice.pick(1024, 10000, 65536)))), count)
    ports = list(dict.fromkeys([*common, *rest]))[:count]
    return dice.pick(ports, sorted(ports), dice.sample(ports, count))


def _prober(
    plot: Plot, scanner: Scanner, method: str, filtered: bool, tries: int
) -> Callable[[Host, int, float, bool], None]:
    dice = plot.dice
    flags = {"ack": ACK, "stealth": dice.pick(*_STEALTH_FLAGS)}.get(method, SYN)
    patience, rejects = dice.scale(0.1, 1.2), filtered and dice.chance(0.1)
    answered_share = 0 if filtered else dice.pick(1, 0.6, 0.2)  # hosts limit their ICMP errors

    def udp(victim: Host, port: int, at: float, _: bool) -> None:
        for attempt in range(tries if filtered or answered_share < 1 else 1):
            source_port = scanner.port and scanner.port + attempt
            flow = Udp(scanner.host, victim, port, at + attempt * patience, source_port)
            flow.ask(dns.message(6, 0, "version.bind", dns.TXT) if port == 53 else b"")
            if dice.chance(answered_share):
                flow.bounce()
                return

    def tcp(victim: Host, port: int, at: float, is_open: bool) -> None:
        flow = scanner.flow(victim, port, at)
        if is_open and flags == SYN:
            scanner.find_open(flow)
        elif rejects:
            scanner.send(flow, flags).bounce(PROHIBITED)
        elif filtered or (is_open and flags != ACK):
            scanner.send(flow, flags)
            for attempt in range(1, tries):
                scanner.send(scanner.flow(victim, port, at + attempt * patience, attempt), flags)
        elif flags == ACK:
            scanner.send(flow, flags).segment(True, RST)
        else:
            scanner.send(flow, flags).refuse()

    return udp if method == "udp" else tcp


def identify_service(attacker: Host, victim: Host, port: int, at: float) -> float:
    """Connect to an open port to learn what runs there."""
    flow = Tcp(attacker, victim, port, at)
    if port in (80, 8000, 8080, 8888):
        Http(flow).get("/", method=flow.dice.pick("GET", "OPTIONS")).reply(200, flow.dice.count(100, 3000))
    else:
        flow.open()
        if port in _BANNERS:
            flow.answer(_BANNERS[port])
    return flow.wait(flow.dice.scale(0.01, 2)).close().time


def os_fingerprinting(plot: Plot) -> None:
    dice = plot.dice
    attacker = plot.attacker(inside=0.6)
    victim = plot.victim(attacker)
    scanner = Scanner(attacker)
    open_port, closed_port = dice.popular(COMMON_PORTS), dice.pick(1, 7, dice.between(30000, 45000))
    filtered, at = dice.chance(0.3), plot.start
    if plot.budget.total > 100 and dice.chance(0.6):
        plot.phase("scan")
        probe = _prober(plot, scanner, "syn", filtered, 1)
        ports = _port_list(dice, plot.budget.total // 3)
        for port, at in zip(ports, plot.moments(len(ports), 1e-4, 0.05), strict=True):
            probe(victim, port, at, port == open_port)
    plot.phase("fingerprinting probes")
    battery = dice.pick(_full_battery, _full_battery, _icmp_battery)
    for _ in range(max(1, min(5, plot.budget.left // 35))):
        at = battery(scanner, victim, (open_port, closed_port), at + dice.scale(0.2, 2), filtered)
    plot.conclude(True)


def _full_battery(scanner: Scanner, victim: Host, ports: tuple[int, int], at: float, filtered: bool) -> float:
    """Odd SYNs, pings, a datagram to a closed port, then flag sets that no stack expects."""
    dice, attacker, (open_port, closed_port) = scanner.dice, scanner.host, ports
    first_port, gap = dice.between(33000, 64000), dice.pick(0.1, 0.1, 0.025)
    for number, window in enumerate((1, 63, 4, 4, 16, 512)):
        flow = Tcp(attacker, victim, open_port, at + gap * number, first_port + number)
        flow.segment(False, SYN, Options.PROBE, window).syn_ack().segment(False, RST)
    at += 6 * gap
    ping = Icmp(attacker, victim, at, dice.getrandbits(16))
    for number, size in enumerate((120, 150)):
        ping.echo(dice.getrandbits(9) + number, size, not filtered, Filler.ZEROS).wait(0.025)
    datagram = Udp(attacker, victim, dice.between(30000, 44000), ping.time).ask(b"", 300, Filler.LETTERS)
    if not filtered:
        datagram.bounce()
    odd = (SYN | ECE | CWR, 0, SYN | FIN | URG | PSH, ACK, SYN, ACK, FIN | PSH | URG)
    for number, flags in enumerate(odd):
        at += 0.025
        port = open_port if number < 4 else closed_port
        flow = Tcp(attacker, victim, port, at + 0.05, first_port + 10 + number)
        flow.segment(False, flags, Options.PROBE, 128 << number)
        if number == 0:
            flow.syn_ack().segment(False, RST)
        elif filtered or (flags == 0 and victim.stack.ttl == 64):
            for _ in range(dice.between(1, 3)):
                flow.wait(0.1).again().segment(False, flags, Options.PROBE, 128 << number)
        else:
            flow.refuse()
    return at + 0.5


def _icmp_battery(scanner: Scanner, victim: Host, ports: tuple[int, int], at: float, filtered: bool) -> float:
    """Rare ICMP requests, then one probe each of a closed and an open port."""
    dice, attacker = scanner.dice, scanner.host
    ping = Icmp(attacker, victim, at, dice.getrandbits(16)).echo(0, 56, True).echo(1, 56, not filtered)
    for request, size in () if attacker.is_v6 else ((13, 12), (17, 4), (15, 0)):
        ping.wait(0.02).message(False, request << 8, ping.identifier << 16, bytes(size))
        if request == 13 and not filtered:
            ping.message(True, 14 << 8, ping.identifier << 16, bytes(size))
    Udp(attacker, victim, 65534, ping.time).ask(b"", 70, Filler.ZEROS).bounce()
    for number, flags in enumerate((SYN, SYN | FIN, FIN, 0, PSH, FIN | PSH | URG)):
        scanner.send(scanner.flow(victim, ports[1], ping.time + 0.02 * number, number), flags).refuse()
    scanner.find_open(scanner.flow(victim, ports[0], ping.time + 0.15))
    return ping.time + 0.3

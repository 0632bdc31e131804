"""Denial of service: floods, reflection and slow requests."""

from collections.abc import Callable
from itertools import count, cycle

from atena_models.scenarios.incidents.plot import Plot
from atena_models.scenarios.payloads import dns
from atena_models.scenarios.sessions import USER_AGENTS, Http, Tls
from atena_models.scenarios.truth import UNKNOWN
from atena_models.scenarios.wire.flows import Icmp, Tcp, Udp
from atena_models.scenarios.wire.record import ACK, FIN, PSH, RST, SYN, URG, Filler, Host
from atena_models.scenarios.wire.stacks import Options


class _Siege:
    """A target that answers at first and, if the attack works, stops before the end."""

    def __init__(
        self, plot: Plot, spoofed: float, strikes: int, gaps: tuple[float, float], is_answered: bool = True
    ) -> None:
        dice, site = plot.dice, plot.site
        self.plot = plot
        first = plot.attacker(inside=0.3)
        self.victim = plot.victim(first)
        self.sources: Callable[[], Host]
        self.is_spoofed = dice.chance(spoofed)
        if self.is_spoofed:
            # On the link, the victim's replies go to the gateway and so give the sender's MAC away.
            is_exposed = (
                is_answered and not plot.one_way and site.gateway.mac not in (first.mac, self.victim.mac)
            )
            plot.actors[:] = [first.mac.hex(":")] * is_exposed
            self.sources = self._forger(first)
        else:
            crew = [first]
            if first.mac == site.gateway.mac:
                crew += [site.remote(first, is_client=True) for _ in range(dice.pick(0, 0, 0, 1, 2))]
            plot.actors[:] = crew
            self.sources = _in_turn(crew)
        self.times = plot.moments(max(6, strikes), *gaps)
        self.falls = is_answered and dice.chance(0.5)
        breaking_point = int(len(self.times) * dice.uniform(0.2, 0.8))
        self.falls_at = self.times[breaking_point] if self.falls else float("inf")
        if is_answered:
            plot.conclude(self.falls)

    def _forger(self, sender: Host) -> Callable[[], Host]:
        dice, world = self.plot.dice, self.plot.site.world

        def forged() -> Host:
            prefix = world.v6_prefix() if sender.is_v6 else world.public_block()
            return sender.forging(
                prefix + dice.randbytes(8 if sender.is_v6 else 1), self.plot.site.gateway.mac
            )

        return forged if dice.chance(0.75) else _in_turn([forged() for _ in range(dice.count(20, 400))])

    def run(self, strike: Callable[[Host, float, bool], None], phase: str = "flood") -> None:
        plot, is_up = self.plot, True
        plot.phase(phase)
        for at in self.times:
            if is_up and at >= self.falls_at:
                plot.turn("service fails")
                is_up = False
            strike(self.sources(), at, is_up)

    def customers(self, port: int) -> None:
        """Ordinary visitors, who are served until the target falls."""
        plot, site, dice = self.plot, self.plot.site, self.plot.dice
        plot.aside()
        for _ in range(min(len(self.times) // 40, dice.count(1, 20))):
            at = dice.uniform(site.start, self.times[-1])
            is_local = self.victim.mac != site.gateway.mac
            visitor = (
                site.remote(self.victim, is_client=True) if is_local else site.client().facing(self.victim)
            )
            flow = Tcp(visitor, self.victim, port, at)
            if at >= self.falls_at - 1:
                flow.time_out(2)
            elif port == 443:
                Tls(flow.open(), site.domain).exchange(400, dice.count(500, 9000)).close()
            elif port in (80, 8080):
                Http(flow, site.domain).get(plot.names.path()).reply(200, dice.count(300, 9000)).flow.close()


def _in_turn(hosts: list[Host]) -> Callable[[], Host]:
    return cycle(hosts).__next__


def _cost(plot: Plot, both_ways: float, one_way: float = 1) -> int:
    """How many strikes the budget buys."""
    return int(plot.budget.total / (one_way if plot.one_way else both_ways))


def syn_flood(plot: Plot) -> None:
    dice = plot.dice
    is_shielded = dice.chance(0.25)
    siege = _Siege(plot, 0.5, _cost(plot, 2), (1e-5, 0.1), not is_shielded)
    port = dice.pick(80, 80, 80, 443, 443, 22, 25, 8080, 3389, dice.between(1024, 30000))
    options, window = (
        dice.pick(Options.NONE, Options.NONE, Options.MSS, Options.LINUX),
        dice.pick(512, 8192, 64),
    )
    resets, random_ports = not siege.is_spoofed and dice.chance(0.3), dice.chance(0.5) or siege.is_spoofed
    is_closed, padding = dice.chance(0.2), dice.pick(0, 0, 0, 120)

    def strike(source: Host, at: float, is_up: bool) -> None:
        flow = Tcp(source, siege.victim, port, at, dice.between(1024, 65535) if random_ports else None)
        flow.segment(False, SYN, options, window, padding)
        if is_up and is_closed and not is_shielded:
            flow.refuse()
        elif is_up and not is_shielded:
            flow.syn_ack(Options.MSS)
            if resets:
                flow.segment(False, RST)

    siege.run(strike)
    if is_closed:
        plot.outcome = UNKNOWN  # there was no service to bring down
    else:
        siege.customers(port)


def ack_flood(plot: Plot) -> None:
    """Segments that belong to no connection."""
    dice = plot.dice
    flags, port = (
        dice.pick(ACK, ACK, PSH | ACK, RST, FIN, SYN | ACK, FIN | PSH | URG),
        dice.pick(80, 443, 22, 0),
    )
    resets = flags != RST and dice.chance(0.6)
    siege = _Siege(plot, 0.45, _cost(plot, 1 + resets), (1e-5, 0.02), is_answered=False)

    def strike(source: Host, at: float, _: bool) -> None:
        flow = Tcp(source, siege.victim, port, at).segment(False, flags, Options.NONE, 512)
        if resets:
            flow.segment(True, RST)

    siege.run(strike)


def udp_flood(plot: Plot) -> None:
    dice = plot.dice
    bounced = dice.pick(0, 0, 0.02, 0.3)
    siege = _Siege(plot, 0.4, _cost(plot, 1 + bounced), (1e-5, 0.005), is_answered=False)
    port = dice.pick(None, 80, 80, dice.between(10000, 32000))
    client_port = dice.between(49152, 65535) if port is None and dice.chance(0.5) else None
    size = dice.pick(None, 0, 18, 512, 1024, 1400)
    filler = dice.pick(Filler.NOISE, Filler.ZEROS, Filler.LETTERS)

    def strike(source: Host, at: float, _: bool) -> None:
        flow = Udp(source, siege.victim, port or dice.between(10000, 65535), at, client_port)
        flow.ask(b"", dice.between(1, 1400) if size is None else size, filler)
        if dice.chance(bounced):
            flow.bounce()

    siege.run(strike)


def icmp_flood(plot: Plot) -> None:
    dice = plot.dice
    siege = _Siege(plot, 0.35, _cost(plot, 1.75), (1e-5, 0.005))
    identifier, size, numbers = dice.getrandbits(16), dice.pick(0, 56, 56, 1000, 1400), count()

    def strike(source: Host, at: float, is_up: bool) -> None:
        Icmp(source, siege.victim, at, identifier).echo(next(numbers), size, is_up)

    siege.run(strike)


def http_flood(plot: Plot) -> None:
    dice, names = plot.dice, plot.names
    per_connection = dice.pick(1, 1, 1, 4) if plot.budget.total > 400 else 1
    siege = _Siege(plot, 0, _cost(plot, 6 + 3 * per_connection, 4 + per_connection), (3e-4, 0.03))
    port, path, size = dice.pick(80, 80, 80, 8080), dice.pick("/", "/", names.path()), dice.count(200, 2500)
    busts_cache, posts, agent = dice.chance(0.5), dice.chance(0.15), dice.pick(None, *USER_AGENTS)
    failure = dice.pick("error", "error", "silence", "refusal")

    def strike(source: Host, at: float, is_up: bool) -> None:
        flow = Tcp(source, siege.victim, port, at)
        if not is_up and failure == "silence":
            flow.time_out(2)
        elif not is_up and failure == "refusal":
            flow.syn().refuse()
        else:
            web = Http(flow, plot.site.domain, agent or dice.pick(*USER_AGENTS))
            for _ in range(per_connection):
                url = f"{path}?{dice.hex(6)}={dice.hex(8)}" if busts_cache else path
                (web.post(url, f"q={dice.hex(40)}") if posts else web.get(url)).reply(
                    *((200, size) if is_up else (503, 190))
                )
            flow.close()

    siege.run(strike)
    siege.customers(port)


def slow_http(plot: Plot) -> None:
    """Many connections, each kept busy by a request that never ends."""
    dice = plot.dice
    drips = dice.between(2, 5) if plot.budget.total > 300 else 2
    siege = _Siege(plot, 0, _cost(plot, 5 + 2 * drips, 3 + drips), (5e-4, 0.05))
    period, in_body = min(dice.scale(4, 15), max(2, plot.span / drips)), dice.chance(0.3)
    start = (
        f"{'POST' if in_body else 'GET'} /?{dice.between(0, 2000)} HTTP/1.1\r\nHost: {plot.site.domain}\r\n"
    )
    start += "Content-Length: 100000\r\n\r\n" * in_body

    def strike(source: Host, at: float, is_up: bool) -> None:
        flow = Tcp(source, siege.victim, 80, at)
        if not is_up:
            flow.time_out(3)
            return
        flow.open().ack_every = 1
        flow.ask(start.encode())
        for _ in range(drips):
            flow.wait(period).ask(b"a" if in_body else f"X-a: {dice.between(1, 5000)}\r\n".encode())
        if not siege.falls:
            flow.answer(b"HTTP/1.1 408 Request Timeout\r\nContent-Length: 0\r\n\r\n").segment(True, RST | ACK)

    siege.run(strike, "connections held open")
    siege.customers(80)


def reflection(plot: Plot) -> None:
    """Answers from many innocent machines to questions that the target never asked."""
    site = plot.site
    victim = site.server(site.gateway) if plot.dice.chance(0.5) else site.newcomer()
    plot.targets.append(victim)
    plot.dice.pick(_amplified, _amplified, _amplified, _smurf)(plot, victim)


def _smurf(plot: Plot, victim: Host) -> None:
    """Pings to a whole subnet in the victim's name."""
    dice, site, attacker = plot.dice, plot.site, plot.intruder()
    plot.actors.append(attacker.mac.hex(":"))
    forged, size = attacker.forging(victim.address, victim.mac), dice.pick(0, 56, 1000)
    neighbours = [site.newcomer() for _ in range(dice.count(2, 30))]
    plot.phase("flood")
    for number, at in enumerate(plot.moments(plot.budget.total // (1 + len(neighbours)), 1e-3, 0.5)):
        Icmp(forged, site.subnet_broadcast, at).echo(number, size, False)
        for neighbour in neighbours:
            Icmp(victim, neighbour, at).echo_reply(size, Filler.COUNTING)


def _amplified(plot: Plot, victim: Host) -> None:
    dice, site = plot.dice, plot.site
    records = [dns.text(dice.hex(200).encode()) for _ in range(dice.between(3, 6))]
    port, head, extra, filler = dice.pick(
        (53, dns.message(dice.getrandbits(16), dns.ANSWERED, plot.names.domain(), dns.ANY, records), 0, 0),
        (123, b"\xd7\0\3\x2a\0\6\0\x48", 432, Filler.ZEROS),
        (
            1900,
            b"HTTP/1.1 200 OK\r\nST: upnp:rootdevice\r\nUSN: uuid:%b\r\n\r\n" % dice.hex(240).encode(),
            0,
            0,
        ),
        (11211, b"\0\1\0\0\0\1\0\0VALUE k 0 1350\r\n" + dice.hex(1350).encode() + b"\r\nEND\r\n", 0, 0),
        (19, b"", 1024, Filler.TEXT),
    )
    reflectors = [site.remote() for _ in range(dice.count(3, max(8, min(3000, plot.budget.total // 3))))]
    victim_port, bounced = dice.pick(None, None, 80, dice.between(20000, 65535)), dice.pick(0, 0, 0.05)
    pieces = dice.pick(1, 2, 3) if port in (53, 19) else 1
    plot.phase("flood")
    for at in plot.moments(plot.budget.total // pieces, 1e-5, 0.005):
        reflector = reflectors[dice.between(0, len(reflectors) - 1)]
        flow = Udp(reflector, victim, victim_port or dice.between(20000, 65535), at, port)
        if pieces > 1:
            flow.fragments(range(0, 1480 * pieces, 1480), 1480, head)
        else:
            flow.ask(head, extra, filler)
        if dice.chance(bounced):
            flow.bounce()

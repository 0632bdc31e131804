"""Packets sent in another machine's name, and packets that no stack should ever see."""

from atena_models.scenarios.incidents.plot import Plot
from atena_models.scenarios.logins import LOGINS, Attempt
from atena_models.scenarios.payloads import dns
from atena_models.scenarios.sessions import Http, query
from atena_models.scenarios.wire.flows import ECHO_REQUEST, Icmp, Tcp, Udp, arp
from atena_models.scenarios.wire.record import ACK, RST, SYN, Filler, Host


def _forger(plot: Plot, victim: Host) -> Host:
    attacker = plot.intruder()
    plot.actors.append(attacker.mac.hex(":"))
    plot.targets.append(victim)
    if plot.dice.chance(0.6):
        plot.aside()
        arp(attacker, plot.site.broadcast, plot.start, asks=victim.address)
        arp(victim, attacker, plot.start)
    return attacker


def dns_spoofing(plot: Plot) -> None:
    """A neighbour answers before the resolver does, and serves the site that the victim asked for."""
    dice, site = plot.dice, plot.site
    victim = site.newcomer()
    attacker, works = _forger(plot, victim), dice.chance(0.75)
    impostor = attacker.forging(site.resolver.address, site.resolver.mac)
    plot.actors += [attacker] * works
    for at in plot.moments(max(3, plot.budget.total // (15 if works else 2)), 0.5, 20):
        service, port = site.service(), victim.next_port()
        plot.aside()
        query(site, victim, at, service.name, dns.A, [dns.address(service.host.address)], client_port=port)
        plot.phase("forged name answers", is_forged=True)
        lie = dns.message(
            dice.getrandbits(16), dns.ANSWERED, service.name, dns.A, [dns.address(attacker.address)]
        )
        Udp(victim, impostor, 53, at + 1e-4, port).answer(lie)
        if works:
            plot.phase("landing page", is_forged=True)
            web = Http(Tcp(victim, attacker, 80, at + 0.02), service.name).get("/")
            web.reply(200, dice.count(300, 6000)).flow.close()
    plot.conclude(works)


def session_hijacking(plot: Plot) -> None:
    """A neighbour writes into someone's open connection: commands, or resets that end it."""
    dice, site = plot.dice, plot.site
    client, server = site.newcomer(), site.newcomer()
    attacker, login = _forger(plot, client), LOGINS[dice.pick("telnet", "telnet", "ftp", "ssh")]
    plot.targets.append(server)
    plot.aside()
    flow = Tcp(client, server, login.port, plot.start)
    login.talk(site, flow, [Attempt(plot.names.user(), plot.names.password(), True)])
    for _ in range(dice.count(3, 40)):
        flow.wait(dice.scale(0.05, 0.4)).ask(b"", 1, Filler.TEXT).answer(b"", dice.count(1, 200), Filler.TEXT)
    flow.client = attacker.forging(client.address, client.mac)
    plot.phase("forged segments", is_forged=True)
    injects, storms = login.is_readable and dice.chance(0.7), dice.chance(0.5)
    for _ in range(max(3, plot.budget.total // 8)):
        flow.wait(dice.scale(0.001, 1))
        if not injects:
            flow.segment(False, RST)
            continue
        flow.ask(b"", dice.count(1, 60), Filler.TEXT).answer(b"", dice.count(1, 500), Filler.TEXT)
        for _ in range(2 * storms):  # the two ends no longer agree on the sequence numbers
            flow.segment(False, ACK).segment(True, ACK)
    if injects:
        plot.conclude(True)


def malformed_packets(plot: Plot) -> None:
    plot.dice.pick(_addressed_to_itself, _impossible_fragments, _impossible_fragments)(plot)


def _addressed_to_itself(plot: Plot) -> None:
    victim, port = plot.site.newcomer(), plot.dice.pick(139, 80, 22, 445)
    forged = _forger(plot, victim).forging(victim.address, victim.mac)
    plot.phase("flood")
    for at in plot.moments(plot.budget.total, 1e-4, 1):
        Tcp(forged, victim, port, at, port).segment(False, SYN)


def _impossible_fragments(plot: Plot) -> None:
    """Pieces that overlap, or that add up to more than a datagram can hold."""
    dice, site = plot.dice, plot.site
    attacker = site.newcomer() if dice.chance(0.6) else site.remote(is_client=True)
    plot.actors.append(attacker)
    victim, is_oversized = plot.victim(attacker), plot.budget.total > 45 and dice.chance(0.6)
    port = dice.between(1024, 65535)
    plot.phase("flood")
    for at in plot.moments(plot.budget.total // (45 if is_oversized else 2), 1e-3, 1):
        if is_oversized:
            Icmp(attacker, victim, at).carrying(ECHO_REQUEST).fragments(range(0, 65536, 1480), 1480)
        else:
            Udp(attacker, victim, port, at).fragments((0, 24), 36)

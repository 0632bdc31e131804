"""Attacks on the link: forged ARP, DHCP and name answers."""

from dataclasses import replace
from ipaddress import IPv4Network

from atena_models.scenarios.everyday.chatter import ask_the_link, lease
from atena_models.scenarios.everyday.web import visit
from atena_models.scenarios.incidents.plot import Plot
from atena_models.scenarios.logins import LOGINS, Attempt
from atena_models.scenarios.payloads import dns, lan
from atena_models.scenarios.sessions import query
from atena_models.scenarios.wire.flows import Tcp, Udp, arp
from atena_models.scenarios.wire.record import Budget, Host, Relay


def arp_spoofing(plot: Plot) -> None:
    dice, site, gateway = plot.dice, plot.site, plot.site.gateway
    attacker = plot.intruder()
    # Each victim's routed traffic is written here, so that none of it escapes the poisoning.
    victims = [site.newcomer() for _ in range(dice.pick(1, 1, 1, 2, 4) if plot.budget.total > 60 else 1)]
    plot.actors += [attacker.mac.hex(":")]
    plot.targets += [*victims, gateway]
    intercepts = plot.budget.total > 30 and dice.chance(0.65)
    # The attacker's own address may be out of sight, or the gateway's own claim, but not both.
    looks_up, gateway_speaks = dice.pick(
        (True, True), (True, True), (True, False), (True, False), (False, True)
    )
    _before_poisoning(plot, victims, gateway_speaks)

    if looks_up:
        plot.phase("look-up")
        plot.actors.append(attacker)
        for host in (gateway, *victims):
            arp(attacker, site.broadcast, plot.start, asks=host.address)
            if gateway_speaks or host is not gateway:
                arp(host, attacker, plot.start)
    plot.phase("poisoning")
    both_ways, style = dice.chance(0.55), dice.pick("reply", "reply", "reply", "request")
    period = dice.pick(0.1, 0.5, 1, 2, 2, 10)
    rounds = (
        plot.budget.left * (dice.scale(0.005, 0.5) if intercepts else 1) / (len(victims) * (1 + both_ways))
    )
    rounds = max(1 if intercepts else 5, int(min(rounds, plot.span / period)))
    first = plot.start + dice.scale(0.05, 2)
    for at in site.beats(first, period, rounds, 0.01).tolist():
        for victim in victims:
            for fooled, claimed in ((victim, gateway), (gateway, victim))[: 1 + both_ways]:
                asks = fooled.address if style == "request" else None
                arp(attacker, fooled, at, asks=asks, claims=claimed.address)
    plot.conclude(intercepts)
    if intercepts:
        forwards = dice.chance(0.5)
        plot.aside()
        plot.phase("interception", Relay(gateway.mac, attacker.mac, forwards, site.wire.scope_index))
        traffic = Budget(site.wire, max(10, plot.budget.left / (1 + forwards)))
        _browse(plot, victims, first + 0.1, max(at, first + plot.span / 3), traffic)


def _before_poisoning(plot: Plot, victims: list[Host], gateway_speaks: bool) -> None:
    plot.aside()
    site = plot.site
    for victim in victims if gateway_speaks else ():
        arp(victim, site.broadcast, site.start, asks=site.gateway.address)
        arp(site.gateway, victim, site.start)
    before = replace(site.scope, end=plot.start)
    site.wire.enter(before)
    _browse(
        plot, victims, site.start, plot.start, plot.budget.part(plot.budget.total * plot.dice.uniform(0, 0.4))
    )


def _browse(plot: Plot, victims: list[Host], start: float, end: float, budget: Budget) -> None:
    dice, site = plot.dice, plot.site
    Tcp(victims[0], site.service().host, 443, start).open().close()
    if victims[0].index % 2:  # a browser that looks up every link on a page, at the provider's resolver
        resolver = site.remote(victims[0])
        for at in sorted(dice.uniform(start, end) for _ in range(dice.count(1, 1 + budget.total // 4))):
            query(site, victims[0], at, site.service().name, dns.A, server=resolver)
    for _ in range(budget.total // 5):
        if budget:
            visit(site, dice.pick(*victims), site.service(), dice.uniform(start, end), budget)


def dhcp_starvation(plot: Plot) -> None:
    """Leases for made-up MACs, until the server has none left."""
    dice, site = plot.dice, plot.site
    attacker, server = plot.intruder(), site.gateway
    forges_frames, steps = dice.chance(0.7), dice.pick(2, 2, 4)
    plot.actors += [] if forges_frames else [attacker.mac.hex(":")]
    plot.targets.append(server)
    pool = dice.between(10, 250)
    count = max(15, plot.budget.total // steps, plot.budget.total - pool * (steps - 1))
    plot.phase("lease requests")
    for number, at in enumerate(plot.moments(count, 1e-4, 0.4)):
        if number == pool:
            plot.turn("pool exhausted")
        ghost = attacker.posing_as(site.block + bytes([2 + number % 252]), site.world.mac())
        sender = None if forges_frames else attacker
        lease(site, ghost, server, at, dice.getrandbits(32), steps if number < pool else 1, sender)
    plot.conclude(count > pool)


def rogue_dhcp(plot: Plot) -> None:
    """A second server races the real one, and names itself as router and resolver."""
    dice, site = plot.dice, plot.site
    rogue, wins = plot.intruder(), dice.chance(0.7)
    plot.actors.append(rogue)
    plot.targets.append(IPv4Network((rogue.address, 24), strict=False))
    for at in plot.moments(dice.between(5, max(5, min(25, plot.budget.total // 6))), 1, 60):
        client, transaction = site.newcomer(), dice.getrandbits(32)
        plot.aside()
        lease(site, client, site.gateway, at, transaction, 2 if wins else 4)
        plot.phase("rogue offer")
        offer = Udp(rogue, site.broadcast, 68, at + 1e-3, 67)
        offer.ask(lan.dhcp(lan.OFFER, transaction, client.mac, client.address, rogue.address))
        if wins:
            plot.phase("lease taken")
            request = lan.dhcp(lan.REQUEST, transaction, client.mac, client.address)
            Udp(client.posing_as(bytes(4)), site.broadcast, 67, at + 0.01, 68).ask(request)
            offer.wait(0.02).ask(
                lan.dhcp(lan.ACKNOWLEDGE, transaction, client.mac, client.address, rogue.address)
            )
            plot.phase("forged name answers")
            for _ in range(min(dice.between(1, 12), plot.budget.left // 4)):
                name, answer = site.service().name, [dns.address(rogue.address)]
                query(site, client, at + dice.scale(0.5, 10), name, dns.A, answer, server=rogue)
    plot.conclude(wins)


def name_poisoning(plot: Plot) -> None:
    """One machine answers to every name, and collects the logins of those who believe it."""
    dice, site = plot.dice, plot.site
    poisoner, believed = plot.intruder(), dice.pick(0, 0.3, 0.8)
    plot.actors.append(poisoner)
    victims = [host for host in (*dice.some(site.clients, 4), site.newcomer()) if host is not poisoner]
    plot.conclude(False)
    for at in plot.moments(max(5, int(plot.budget.total / (4 + 15 * believed))), 0.3, 40):
        victim = dice.popular(victims)
        plot.targets.append(victim)
        plot.phase("forged answers")
        ask_the_link(site, victim, dice.pick("wpad", plot.names.machine(), plot.names.word()), at, poisoner)
        if dice.chance(believed):
            plot.phase("credentials captured")
            plot.conclude(True)
            flow = Tcp(victim, poisoner, 445, at + 0.05)
            LOGINS["smb"].talk(site, flow, [Attempt(plot.names.user(), "", False)])
            flow.close()

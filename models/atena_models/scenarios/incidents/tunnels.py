"""Abuse of DNS and ICMP: tunnels, names made up to find a controller, and guessing at a zone."""

from collections.abc import Callable
from string import ascii_lowercase

from atena_models.scenarios.incidents.plot import Plot
from atena_models.scenarios.names import BASE32, BASE36, BASE64, BASE128, HEX
from atena_models.scenarios.payloads import dns
from atena_models.scenarios.sessions import Http, Tls, query
from atena_models.scenarios.wire.flows import Icmp, Tcp
from atena_models.scenarios.wire.record import Filler


def dns_tunnel(plot: Plot) -> None:
    dice, site = plot.dice, plot.site
    client = plot.insider()
    server = site.remote(client) if dice.chance(0.6) else site.newcomer().facing(client)
    if dice.chance(0.55):
        plot.actors.append(server)
        plot.targets.append(client)
    else:  # the resolver hides the other end, so the only hostile party in sight is the client
        server = site.resolver
        plot.actors.append(client)
    domain = dice.pick("", "", "t.", f"{plot.names.word()}.") + plot.names.domain()
    kind = dice.pick(dns.TXT, dns.TXT, dns.NULL, dns.NULL, dns.A, dns.CNAME, dns.MX, dns.AAAA, None)
    alphabet, label = dice.pick(HEX, BASE32, BASE32, BASE64, BASE128), dice.pick(63, 63, 57, 60, 32)
    longest, poll = dice.pick(24, 30, 60, 120, 180, 190), dice.between(6, 22)
    # A tool that talks straight to its server needs no domain of its own, only a mark.
    mark = plot.names.coined() if server is not site.resolver and dice.chance(0.3) else None
    idle_share, downstream = dice.pick(0, 0, 0.3, 0.6, 0.85, 0.95), dice.pick(16, 100, 250, 1000)
    port, works = dice.pick(None, client.next_port()), dice.chance(0.82)

    def encoded(length: int) -> str:
        data = dice.text(alphabet, length)
        labels = [data[start : start + label] for start in range(0, length, label)]
        return ".".join([mark, *labels] if mark else [*labels, domain])

    def carry(kind: int) -> dns.Record:
        if kind in (dns.CNAME, dns.MX):
            return kind, b"\0\x0a" * (kind == dns.MX) + dns.encode_name(encoded(dice.count(10, 150)))
        if kind in (dns.A, dns.AAAA):
            return dns.address(dice.randbytes(4 if kind == dns.A else 16))
        size = dice.count(2, downstream)
        return dns.text(dice.hex(size).encode()) if kind == dns.TXT else (kind, dice.randbytes(size))

    failure = dice.pick(dns.SERVFAIL, dns.NXDOMAIN, None)
    plot.phase("tunnel")
    for at in plot.moments(max(10, plot.budget.total // (1 if plot.one_way else 2)), 0.003, 8):
        length = poll if dice.chance(idle_share) else dice.pick(longest, longest, dice.between(20, longest))
        asked = kind or dice.pick(dns.TXT, dns.CNAME, dns.MX)
        answers, flags = ([carry(asked)], dns.ANSWERED) if works else ([], failure)
        query(site, client, at, encoded(length), asked, answers, flags, server=server, client_port=port)
    plot.conclude(works)


def icmp_tunnel(plot: Plot) -> None:
    """Echoes whose sizes vary, and whose replies are not copies of their requests."""
    dice, site = plot.dice, plot.site
    client = plot.insider()
    server = site.remote(client) if dice.chance(0.8) else site.newcomer().facing(client)
    plot.actors.append(server)
    plot.targets.append(client)
    flow, works = Icmp(client, server, 0, dice.getrandbits(16)), dice.chance(0.88)
    up, down = dice.pick((100, 1400), (1400, 60), (1000, 1000), (200, 400))
    filler, most_replies = dice.pick(Filler.NOISE, Filler.NOISE, Filler.TEXT), dice.pick(1, 1, 3)
    cost = 1.5 + most_replies / 2 if works and not plot.one_way else 1
    plot.phase("tunnel")
    for number, at in enumerate(plot.moments(max(12, int(plot.budget.total / cost)), 0.005, 1.5)):
        flow.time = max(flow.time, at)
        flow.echo(number, min(up, dice.count(24, 3 * up)), False, filler)
        for _ in range(dice.between(1, most_replies) * works):
            flow.echo_reply(min(down, dice.count(24, 3 * down)), filler)
    plot.conclude(works)


def generated_domains(plot: Plot) -> None:
    """Malware tries made-up names until one resolves."""
    dice, site = plot.dice, plot.site
    client = plot.insider()
    plot.actors.append(client)
    coin, endings = _label_maker(plot), [plot.names.ending() for _ in range(dice.pick(1, 1, 3, 6))]
    works, suffix = dice.chance(0.45), dice.chance(0.15)
    plot.phase("failed look-ups")
    for at in plot.moments(max(15, (plot.budget.total - 20 * works) // (2 + 2 * suffix)), 0.01, 4):
        name = f"{coin()}.{dice.pick(*endings)}"
        at = query(site, client, at, name, dns.A, flags=dns.NXDOMAIN)
        if suffix:
            at = query(site, client, at, f"{name}.{site.domain}", dns.A, flags=dns.NXDOMAIN)
    plot.conclude(works)
    if works:
        plot.phase("controller found")
        controller, name = site.remote(client), f"{coin()}.{endings[0]}"
        plot.actors.append(controller)
        record = dns.address(controller.address)
        flow = Tcp(
            client, controller, dice.pick(80, 443), query(site, client, at + 0.1, name, record[0], [record])
        )
        if flow.port == 80:
            Http(flow, name).post(plot.names.path(), "", dice.count(60, 600)).reply(200, 120).flow.close()
        else:
            Tls(flow.open(), name).exchange(dice.count(100, 600), dice.count(100, 3000)).close()


def _label_maker(plot: Plot) -> Callable[[], str]:
    dice, names = plot.dice, plot.names
    alphabet, shortest = dice.pick(ascii_lowercase, ascii_lowercase, BASE36, HEX), dice.between(7, 24)
    longest = shortest + dice.pick(0, 4, 8)
    return dice.weighted(
        {
            lambda: dice.text(alphabet, dice.between(shortest, longest)): 7,
            lambda: names.coined() + names.coined(): 1.5,
            lambda: names.word() + names.word() + names.word(): 1.5,
        }
    )


def dns_enumeration(plot: Plot) -> None:
    """A word list tried against one zone."""
    dice, site, names = plot.dice, plot.site, plot.names
    attacker = plot.attacker(inside=0.5)
    server, hits = plot.victim(attacker), dice.pick(0, 0.02, 0.08)
    plot.phase("guessing names")
    plot.conclude(False)
    for at in plot.moments(plot.budget.total // (1 if plot.one_way else 2), 3e-4, 0.3):
        name = f"{dice.pick(names.word, names.machine)()}.{site.domain}"
        found = [dns.address(site.block + dice.randbytes(1))] if dice.chance(hits) else []
        query(site, attacker, at, name, dns.A, found, dns.ANSWERED if found else dns.NXDOMAIN, server=server)
        if found:
            plot.conclude(True)

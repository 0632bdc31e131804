"""Browsing, apps, streaming and bulk transfers, as clients see them."""

from atena_models.scenarios.payloads import dns
from atena_models.scenarios.sessions import (
    APPLETS,
    BINARY,
    HTML,
    PLAIN,
    PROGRAMS,
    Http,
    Tls,
    bytes_for,
    query,
    resolve,
)
from atena_models.scenarios.sites import Service, Site
from atena_models.scenarios.wire.flows import NO_ROUTE, Tcp, Udp
from atena_models.scenarios.wire.record import RST, Budget, Host

_QUIC_DATAGRAM = 1250


def connect(site: Site, client: Host, service: Service, port: int, at: float) -> Tcp:
    """A flow to a named service, after a look-up unless the answer is cached."""
    if site.dice.chance(0.75):
        at = resolve(site, client, service, at)
    return Tcp(client, service.host.facing(client), port, at)


def browsing(site: Site, budget: Budget) -> None:
    """Pages, each of which pulls in objects from its own servers, content networks and advertisers."""
    dice, client, at = site.dice, site.client(), site.moment() - 1
    parallel = dice.pick(1, 2, 2, 6)
    while budget and at < site.end:
        domain = site.names.domain()
        if dice.chance(0.3):
            _gallery(site, client, site.service(domain), at, budget)
        for _ in range(dice.count(2, 50)):
            if not budget:
                return
            service = site.service(domain if dice.chance(0.3) else None)
            visit(site, client, service, at, budget, dice.count(1, parallel))
            at += dice.scale(0.003, 0.5)
        at += dice.scale(1, 60)


def _gallery(site: Site, client: Host, service: Service, at: float, budget: Budget) -> None:
    """Scores of pictures and scripts from one server in a few seconds."""
    dice = site.dice
    at, is_plain = resolve(site, client, service, at), dice.chance(site.plain_http_share)
    connections = dice.count(4, 24) if is_plain else dice.count(1, 6)
    objects = dice.count(20, 250) // connections + 1
    for _ in range(connections):
        if budget:
            flow = Tcp(client, service.host.facing(client), 80 if is_plain else 443, at + dice.scale(1e-3, 1))
            fetch = _plain_objects if is_plain else _secure_objects
            fetch(site, flow, service.name, budget, dice.between(1, 2 * objects))
            _linger(flow)


def visit(
    site: Site, client: Host, service: Service, at: float, budget: Budget, connections: int = 1
) -> None:
    dice = site.dice
    if dice.chance(0.8):
        at = resolve(site, client, service, at)
    if dice.chance(0.08):  # the browser only looked ahead
        return
    server = service.host.facing(client)
    is_plain = dice.chance(site.plain_http_share)
    if not is_plain and dice.chance(site.quic_share):
        quic(Udp(client, server, 443, at), min(budget.left, dice.count(6, 200)))
        return
    for _ in range(connections):
        flow = Tcp(client, server, 80 if is_plain else 443, at + dice.scale(1e-4, 0.1))
        luck = dice.random()
        if luck < 0.012:
            flow.time_out(dice.between(1, 5))
        elif luck < 0.02:
            flow.syn().refuse()
        elif luck < 0.03:
            flow.syn().syn_ack().segment(False, RST)
        elif luck < 0.08:  # opened in case it is needed
            flow.open().wait(dice.scale(0.05, 20)).close()
        else:
            fetch = _plain_objects if is_plain else _secure_objects
            fetch(site, flow, service.name, budget, dice.count(1, 8))
            _linger(flow)


def _object_size(site: Site, budget: Budget) -> int:
    return min(int(site.dice.lognormvariate(7.7, 1.9)) + 20, 900 * budget.left + 200)


def _plain_objects(site: Site, flow: Tcp, name: str, budget: Budget, objects: int) -> None:
    dice, names, web = site.dice, site.names, Http(flow, name)
    cookie = f"Cookie: id={dice.hex(dice.count(8, 900))}\r\n"
    for _ in range(min(objects, 1 + budget.left // 4)):
        if dice.chance(0.07):
            web.post(names.path(), f"{names.word()}={dice.hex(dice.count(8, 1500))}")
        else:
            web.get(names.path(), cookie)
        status = dice.pick(*(200,) * 16, 302, 302, 302, 304, 304, 204, 404)
        if status == 302:
            web.redirect(f"http://{dice.pick(name, names.host(names.domain()))}{names.path()}")
        else:
            size = _object_size(site, budget) if status == 200 else 300 * (status == 404)
            usual = dice.pick(HTML, PLAIN, BINARY, "text/css", "application/javascript")
            web.reply(status, size, APPLETS[1] if dice.chance(0.01) else usual)
        flow.wait(dice.scale(0.002, 2 / objects**0.5))


def _secure_objects(site: Site, flow: Tcp, name: str, budget: Budget, objects: int) -> None:
    dice, session = site.dice, Tls(flow.open(), name)
    for _ in range(min(objects, 1 + budget.left // 4)):
        session.exchange(dice.count(40, 2000), _object_size(site, budget))
        flow.wait(dice.scale(0.001, 2 / objects**0.5))


def _linger(flow: Tcp) -> None:
    dice = flow.dice
    if dice.chance(0.15):
        period = dice.pick(10, 10, 45)
        for _ in range(dice.between(1, 5)):
            flow.wait(period).keep_alive()
    flow.wait(dice.scale(0.002, 120)).close()


def quic(flow: Udp, packets: int, seconds: float = 0) -> None:
    dice = flow.dice
    client_id, server_id = dice.randbytes(8), dice.randbytes(8)
    for is_reply, ids in ((False, (server_id, client_id)), (True, (client_id, server_id))):
        flow.send(is_reply, b"\xc3\0\0\0\1\x08%b\x08%b\0\x44\xc8" % ids, 1224)
    times = flow.time + 0.02 + dice.arrays.random(packets) * (seconds or dice.scale(0.05, 3))
    asked = packets // dice.between(3, 8)
    flow.stream(False, b"\x43" + server_id, times[:asked], dice.arrays.integers(31, 80, asked))
    sizes = dice.arrays.integers(30, 6 * _QUIC_DATAGRAM, packets - asked).clip(max=_QUIC_DATAGRAM)
    flow.stream(True, b"\x43" + client_id, times[asked:], sizes)


def streaming(site: Site, budget: Budget) -> None:
    """A player fetches a chunk every few seconds."""
    dice, client, service = site.dice, site.client(), site.service()
    times = site.ticks(dice.pick(2, 4, 6, 10), max(1, budget.total // 40), 0.1)
    if dice.chance(site.quic_share):
        quic(Udp(client, service.host.facing(client), 443, times[0]), budget.total, times[-1] - times[0])
        return
    flow = connect(site, client, service, 443, times[0] - dice.pick(0, 5)).open()
    session = Tls(flow, service.name)
    for at in times:
        flow.time = max(flow.time, at)
        session.exchange(dice.between(400, 900), bytes_for(flow, dice.around(budget.total / len(times), 0.5)))


def download(site: Site, budget: Budget) -> None:
    """An update or a large file, which may have begun before the capture."""
    dice, service = site.dice, site.service()
    is_plain = dice.chance(max(0.25, site.plain_http_share))
    flow = connect(site, site.client(), service, 80 if is_plain else 443, site.moment())
    if is_plain:
        file = f"/{site.names.word()}/{dice.hex(16)}.{dice.pick('cab', 'deb', 'zip', 'exe', 'pkg', 'mp4')}"
        Http(flow, service.name).get(file).reply(200, bytes_for(flow, budget.total), dice.popular(PROGRAMS))
    else:
        Tls(flow.open(), service.name).exchange(500, bytes_for(flow, budget.total))
    flow.close()


def upload(site: Site, budget: Budget) -> None:
    """Photos or documents go to a storage service that the client also reads from."""
    dice, client, service = site.dice, site.client(), site.service()
    at = resolve(site, client, service, site.moment())
    for _ in range(dice.count(1, 4)):
        flow = Tcp(client, service.host.facing(client), 443, at).open()
        session = Tls(flow, service.name).exchange(600, dice.count(1000, 20000))
        for _ in range(dice.count(1, 12)):
            session.exchange(bytes_for(flow, budget.left * dice.uniform(0.05, 0.5)), dice.count(200, 2000))
            flow.wait(dice.scale(0.01, 2))
        session.close()
        at += dice.scale(0.01, 5)


def app_polling(site: Site, budget: Budget) -> None:
    """Mail checks, telemetry and feeds: regular, but to a named service and of varying size."""
    dice, service = site.dice, site.service()
    is_plain, path = dice.chance(0.2), site.names.path()
    clients = [site.client() for _ in range(dice.count(1, 4))]
    for client in clients:
        times = site.ticks(
            dice.pick(10, 30, 60, 60, 300), budget.total // (25 * len(clients)), dice.scale(0.01, 0.5)
        )
        for at in times:
            flow = connect(site, client, service, 80 if is_plain else 443, at)
            if is_plain:
                Http(flow, service.name).get(path).reply(200, dice.count(20, 5000), PLAIN).flow.close()
            else:
                Tls(flow.open(), service.name).exchange(dice.count(200, 3000), dice.count(100, 9000)).close()


def push_channel(site: Site, budget: Budget) -> None:
    """A connection that outlives the capture and carries little but heartbeats."""
    dice, client = site.dice, site.client()
    flow = Tcp(client, site.remote(client), dice.pick(443, 443, 443, 5228, 5223, 993, 8883), site.start - 90)
    session, size = Tls(flow.open(), None), dice.between(7, 80)
    for flow.time in site.ticks(dice.pick(5, 10, 15, 25, 30, 45, 60), min(200, budget.total // 3)):
        if size % 3 == 0:
            flow.keep_alive()
        else:
            session.exchange(size, size if dice.chance(0.8) else dice.count(40, 1500))


def dead_server(site: Site, budget: Budget) -> None:
    """A program keeps trying one or two servers that are down."""
    dice, client = site.dice, site.client()
    servers = [
        site.remote(client) if dice.chance(0.7) else site.server(client) for _ in range(dice.count(1, 3))
    ]
    port, refuses = (
        dice.pick(443, 443, 80, 445, 9100, 7680, 5222, dice.between(1024, 50000)),
        dice.chance(0.4),
    )
    for at in site.ticks(dice.scale(2, 60), min(15, budget.total // 4), dice.scale(0.05, 0.9)):
        flow = Tcp(client, dice.pick(*servers), port, at)
        if not refuses:
            flow.time_out(dice.between(2, 6))
            continue
        flow.syn().refuse()
        for _ in range(2 * (client.stack.ttl == 128)):
            flow.wait(0.5).again().syn().refuse()


def blocked_ipv6(site: Site, budget: Budget) -> None:
    """A client prefers IPv6, which leads nowhere, and falls back to IPv4."""
    dice, client, world = site.dice, site.client().v4, site.world
    own = client.posing_as(site.v6_prefix + dice.randbytes(8))
    router = site.gateway.posing_as(site.v6_prefix + (1).to_bytes(8)) if dice.chance(0.5) else None
    for _ in range(min(25, 1 + budget.total // 30)):
        service, at = site.service(), site.moment()
        server = service.host.posing_as(world.v6_prefix() + dice.randbytes(2).rjust(8, b"\0"))
        flow = Tcp(
            own, server, 443, query(site, client, at, service.name, dns.AAAA, [dns.address(server.address)])
        )
        flow.syn().bounce(NO_ROUTE, router) if router else flow.time_out(dice.between(0, 4))
        visit(site, client, service, at + 0.25, budget.part(20))


def advert_redirects(site: Site, budget: Budget) -> None:
    """Advertisers pass a browser along to match their cookies. It ends in a pixel."""
    dice, client, at = site.dice, site.client(), site.moment()
    hops = [site.service() for _ in range(min(dice.between(2, 6), 2 + budget.total // 14))]
    path = site.names.path()
    for hop, following in zip(hops, [*hops[1:], None], strict=True):
        web = Http(connect(site, client, hop, 80, at), hop.name).get(path)
        path = f"/sync?partner={site.names.word()}&uid={dice.hex(dice.count(16, 120))}"
        web.redirect(f"http://{following.name}{path}") if following else web.reply(200, 43, BINARY)
        at = web.flow.time
        _linger(web.flow)

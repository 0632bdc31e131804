"""Servers at work, and the people and programs that look after them."""

from collections.abc import Callable

from atena_models.scenarios.logins import LOGINS, Attempt
from atena_models.scenarios.payloads import dns, lan, windows
from atena_models.scenarios.sessions import BINARY, PLAIN, USER_AGENTS, Http, Tls, bytes_for, query
from atena_models.scenarios.sites import Site
from atena_models.scenarios.wire.flows import TIME_EXCEEDED, Icmp, Tcp, Udp
from atena_models.scenarios.wire.record import ACK, RST, Budget, Host


def _visitor(site: Site, is_public: bool) -> Host:
    if not is_public:
        return site.client()
    host = site.remote(is_client=True)
    return host.twin if site.dice.chance(site.v6_share) else host


def web_server(site: Site, budget: Budget) -> None:
    """Many visitors, each with a few connections. Some never finish the handshake."""
    dice, names = site.dice, site.names
    is_public, is_plain = dice.chance(0.75), dice.chance(max(0.3, site.plain_http_share))
    server, port = site.server(site.gateway), dice.pick(80, 80, 8080) if is_plain else 443
    pages = ["/", "/favicon.ico", *(names.path() for _ in range(dice.count(3, 60)))]
    for _ in range(budget.total):
        visitor, at = _visitor(site, is_public), site.moment() - 0.2
        for _ in range(dice.count(1, 5)):
            flow = Tcp(visitor, server.facing(visitor), port, at + dice.scale(0.001, 2))
            if dice.chance(0.03):
                flow.syn().syn_ack().wait(1).again(True).syn_ack()
            elif is_plain:
                _serve(site, Http(flow, site.domain), pages, dice.count(1, 6))
            else:
                Tls(flow.open(), site.domain).exchange(dice.count(200, 1500), dice.count(200, 40000)).close()
        if not budget:
            return


def _serve(site: Site, web: Http, pages: list[str], requests: int) -> None:
    dice = site.dice
    for _ in range(requests):
        page = dice.popular(pages)
        web.post(page, f"id={dice.hex(24)}") if dice.chance(0.08) else web.get(page)
        status = dice.pick(*(200,) * 24, 304, 304, 304, 404, 404, dice.pick(401, 403, 500, 503))
        size = {200: 200 + len(page) ** 3 % 20000, 304: 0}.get(status, 250)
        web.reply(status, size).flow.wait(dice.scale(0.005, 1))
    web.flow.close()


def crawler(site: Site, budget: Budget) -> None:
    """A polite robot reads a site page by page. Nearly every page exists."""
    dice, robot = site.dice, _visitor(site, True)
    server, agent = site.server(robot), dice.pick(*USER_AGENTS)
    for at in site.ticks(dice.scale(1, 10), min(40, 1 + budget.total // 20), 0.6):
        web = Http(Tcp(robot, server, 80, at), site.domain, agent)
        _serve(site, web, [site.names.path() for _ in range(3)], dice.count(1, 3))


def api_client(site: Site, budget: Budget) -> None:
    """A proxy or a front end is one client that makes very many requests, and all are served."""
    dice, front = site.dice, site.newcomer()
    server, port = site.server(front), dice.pick(8080, 8000, 3000, 80)
    pages = [site.names.path() for _ in range(dice.count(8, 80))]
    for _ in range(1 + budget.total // 10):
        _serve(site, Http(Tcp(front, server, port, site.moment())), pages, dice.count(2, 20))
        if not budget:
            return


def dns_server(site: Site, budget: Budget) -> None:
    """A resolver serves its clients and asks authorities all over the internet on their behalf."""
    dice, server = site.dice, site.server(site.gateway)
    authorities = [site.remote() for _ in range(dice.count(2, 4 + budget.total // 20))]
    misses = dice.pick(0, 0.2, 0.6)
    for _ in range(budget.total):
        service, at = site.service(), site.moment()
        kind, found = dice.pick(
            *[(dns.A, [dns.address(service.host.address)])] * 7,
            *[(dns.AAAA, [])] * 3,
            (dns.MX, [(dns.MX, b"\0\x0a" + dns.encode_name("mail." + service.name))]),
            (dns.TXT, [dns.text(b"v=spf1 mx ~all")]),
        )
        flags = dns.NXDOMAIN if dice.chance(0.07) else dns.ANSWERED
        found = found if flags == dns.ANSWERED else []
        query(site, site.client(), at, service.name, kind, found, flags, server=server)
        if dice.chance(misses):
            query(site, server, at + 1e-4, service.name, kind, found, flags, server=dice.popular(authorities))
        if not budget:
            return


def logins_to(*services: str) -> Callable[[Site, Budget], None]:
    def log_in(site: Site, budget: Budget) -> None:
        """Someone logs in, at times after a typo or two, and gets on with their work."""
        dice, client, name = site.dice, site.client(), site.dice.pick(*services)
        login, user = LOGINS[name], site.names.user()
        is_outside = name in ("ftp", "ssh", "smtp", "pop", "imap") and dice.chance(0.5)
        server = site.remote(client) if is_outside else site.server(client)
        typos = dice.pick(0, 0, 0, 0, 0, 1, 1, 2)
        attempts = [Attempt(user, site.names.password(), left == 0) for left in range(typos, -1, -1)]
        at = site.moment() - dice.pick(0, 0, 3)
        for first in range(0, len(attempts), login.most_attempts):
            flow, batch = Tcp(client, server, login.port, at), attempts[first : first + login.most_attempts]
            use = login.talk(site, flow, batch)
            if batch[-1].accepted:
                use(budget)
            at = flow.close().time + dice.scale(2, 8)

    return log_in


def domain_logons(site: Site, budget: Budget) -> None:
    """Workstations find their domain controller and use several of its ports in quick succession."""
    dice = site.dice
    for _ in range(1 + budget.total // 80):
        client, at, user = site.client(), site.moment(), site.names.user()
        controller = site.servers[0].facing(client)
        record = dns.SRV, b"\0\0\0\x64\1\x85" + dns.encode_name(f"dc.{site.domain}")
        at = query(site, client, at, f"_ldap._tcp.dc._msdcs.{site.domain}", dns.SRV, [record])
        for name in ("ldap", "kerberos", "smb"):
            flow = Tcp(client, controller, LOGINS[name].port, at)
            LOGINS[name].talk(site, flow, [Attempt(user, "", True)])(budget.part(dice.count(5, 40)))
            at = flow.close().time
        for port in (135, 49664 + controller.index % 8):
            flow = Tcp(client, controller, port, at).open()
            windows.rpc_bind(flow)
            windows.rpc_call(flow, dice.between(60, 400), dice.between(60, 900))
            at = flow.close().time
        if not budget:
            return


def mail_polling(site: Site, budget: Budget) -> None:
    """The same good password, again and again."""
    dice, client = site.dice, site.client()
    login, server = LOGINS[dice.pick("pop", "imap", "http basic", "ftp")], site.remote(client)
    attempts = [Attempt(site.names.user(), site.names.password(), True)]
    for at in site.ticks(dice.pick(30, 60, 300), min(20, 1 + budget.total // 25), 0.05):
        flow = Tcp(client, server, login.port, at)
        login.talk(site, flow, attempts)(budget.part(4))
        flow.close()


def backup(site: Site, budget: Budget) -> None:
    """A large one-way transfer to a server of the same organisation."""
    dice, client = site.dice, site.client()
    server = site.server(client) if dice.chance(0.7) else site.branch_host().facing(client)
    flow = Tcp(client, server, dice.pick(443, 9103, 10000 + dice.between(1, 999), 445), site.moment() - 0.3)
    if flow.port == 445:
        smb = windows.Smb(flow)
        smb.log_in("backup", True)
        smb.mount("backup")
        smb.transfer(f"{site.names.word()}.bak", bytes_for(flow, budget.total), writes=True)
    elif flow.port == 443:
        Tls(flow.open(), f"backup.{site.domain}").exchange(bytes_for(flow, budget.total), 200)
    else:
        flow.open().ask(b"", bytes_for(flow, budget.total)).answer(b"", 40)
    flow.close()


def monitoring(site: Site, budget: Budget) -> None:
    """A monitor checks the same machines, round after round, and most are up."""
    dice, monitor = site.dice, site.neighbour()
    methods = dice.some(("ping", "snmp", "connect", "connect", "http"), dice.count(1, 4))
    watched = [
        site.newcomer() for _ in range(dice.count(1, min(40, 1 + budget.total // (20 * len(methods)))))
    ]
    down, period = dice.pick(None, None, watched[-1]), dice.pick(2, 5, 10, 30, 60)
    for method in methods:
        port, repeats = (
            dice.pick(22, 80, 443, 3306, 10050),
            dice.count(1, 6) if method in ("ping", "snmp") else 1,
        )
        cost = {"connect": 5, "http": 9}.get(method, 2 * repeats) * len(watched) * len(methods)
        for at in site.ticks(min(period, site.duration / 3), 3 + budget.total // cost):
            for host in watched:
                at += dice.scale(1e-4, 0.05)
                _check(method, Tcp(monitor, host, port, at), repeats, host is not down)


def _check(method: str, flow: Tcp, repeats: int, is_up: bool) -> None:
    """`flow` names the two hosts and the time, whatever the method."""
    if method == "ping":
        echoes = Icmp(flow.client, flow.server, flow.time, flow.client_port)
        for number in range(repeats):
            echoes.echo(number, 56, is_up).wait(0.2)
    elif method == "snmp":
        walk = Udp(flow.client, flow.server, 161, flow.time)
        for index in range(repeats):
            walk.ask(lan.snmp(False, flow.client_port, index))
            if is_up:
                walk.answer(lan.snmp(True, flow.client_port, index))
    elif not is_up:
        flow.time_out(1)
    elif method == "connect":
        flow.open().segment(False, RST | ACK) if flow.client.index % 2 else flow.open().finish()
    else:
        flow.port = 80
        Http(flow).get("/health").reply(200, 15, PLAIN).flow.close()


def ping(site: Site, budget: Budget) -> None:
    dice, client = site.dice, site.client()
    target = site.remote(client) if dice.chance(0.6) else site.gateway.facing(client)
    flow, replies = Icmp(client, target, 0, dice.getrandbits(16)), dice.pick(1, 1, 1, 0.9, 0)
    size = client.stack.ping_size if dice.chance(0.85) else dice.pick(500, 1000, 1400)
    count = min(dice.pick(4, 10, 300, 2000), 1 + budget.total // 2)
    for number, flow.time in enumerate(site.ticks(dice.pick(1, 1, 1, 0.2), count, 0.002)):
        flow.echo(number + 1, size, dice.chance(replies))


def traceroute(site: Site, budget: Budget) -> None:
    """Once, or every second as mtr does."""
    dice, client = site.dice, site.client()
    target, hops = site.remote(client), min(dice.between(5, 20), 2 + budget.total // 6)
    routers = [site.gateway.facing(client), *(site.remote(client) for _ in range(hops - 1))]
    for at in site.ticks(1, dice.pick(1, 1, 1 + budget.total // (6 * hops))):
        _trace(client, target, routers, at)


def _trace(client: Host, target: Host, routers: list[Host], at: float) -> None:
    hops = len(routers)
    for hop, router in enumerate(routers, 1):
        is_silent = router.index % 5 == 0
        for probe in range(3 * hop - 3, 3 * hop):
            flow = (
                Icmp(client, target, at)
                if client.stack.ttl == 128
                else Udp(client, target, 33434 + probe, at)
            )
            flow.ttl = hop
            flow.echo(probe, 64, hop == hops) if isinstance(flow, Icmp) else flow.ask(b"", 32)
            if hop < hops and not is_silent:
                flow.bounce(TIME_EXCEEDED, router)
            elif hop == hops and isinstance(flow, Udp):
                flow.bounce()
            at = flow.time + (1 if is_silent else 0.002)


def syslog(site: Site, budget: Budget) -> None:
    dice, sender = site.dice, site.neighbour()
    flow, machine = Udp(sender, site.server(sender), 514, 0), site.names.machine()
    for _ in range(min(400, budget.total)):
        flow.time = site.moment()
        words = " ".join(site.names.word() for _ in range(dice.between(3, 14)))
        flow.ask(f"<{dice.pick(14, 30, 86)}>{machine} {site.names.word()}: {words}".encode())


def software_rollout(site: Site, budget: Budget) -> None:
    """Many machines fetch the same program from one server."""
    server, size = site.servers[0], site.dice.count(2, 60)
    path = f"/packages/{site.names.word()}.msi"
    for _ in range(min(30, 1 + budget.total // (size + 8))):
        client = site.client()
        web = Http(Tcp(client, server.facing(client), 80, site.moment()), f"updates.{site.domain}").get(path)
        web.reply(200, 1000 * size, BINARY).flow.close()

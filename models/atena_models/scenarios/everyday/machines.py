"""Programs that talk to programs: busy, regular and repetitive, as attack tools are."""

from atena_models.scenarios.logins import LOGINS, Attempt
from atena_models.scenarios.payloads import lan
from atena_models.scenarios.sessions import Tls, bytes_for
from atena_models.scenarios.sites import Site
from atena_models.scenarios.wire.flows import ECHO_REPLY, ECHO_REQUEST, Icmp, Tcp, Udp
from atena_models.scenarios.wire.record import Budget

_MODBUS_PORT = 502


def _own_port(site: Site) -> int:
    """For a protocol that no dissector knows."""
    return site.dice.between(12000, 19000)


def unpooled_clients(site: Site, budget: Budget) -> None:
    """An application logs in to its database or cache anew for every few queries."""
    dice = site.dice
    clients = [site.newcomer() for _ in range(dice.count(1, 4))]
    server, login = site.server(clients[0]), LOGINS.get(dice.pick("mysql", "postgres", "ldap", "", ""))
    port = login.port if login else _own_port(site)
    attempts, busiest = [Attempt(site.names.user(), site.names.password(), True)], dice.count(2, 25)
    for _ in range(1 + budget.total // 12):
        flow, queries = Tcp(dice.pick(*clients), server, port, site.moment()), dice.between(1, busiest)
        if login:
            login.talk(site, flow, attempts)(budget.part(3 * queries))
        else:
            flow.open()
            for _ in range(queries):
                flow.wait(dice.scale(2e-4, 0.05)).ask(b"", dice.count(14, 300)).answer(
                    b"", dice.count(5, 4000)
                )
        flow.close()
        if not budget:
            return


def device_polling(site: Site, budget: Budget) -> None:
    """A controller reads the same few values from each of its devices, round after round."""
    dice, master = site.dice, site.neighbour()
    devices = [site.newcomer() for _ in range(dice.count(1, min(25, 1 + budget.total // 30)))]
    port, transport = dice.pick(_MODBUS_PORT, _own_port(site)), dice.pick(Tcp, Tcp, Udp)
    reads = [lan.modbus_read(dice.count(1, 120)) for _ in range(dice.count(1, 4))]
    reconnects = dice.chance(0.3)
    rounds = 2 + budget.total // (len(devices) * (3 * len(reads) + 7 * reconnects))
    ticks = site.ticks(dice.pick(0.1, 0.5, 1, 1, 2, 5, 30), rounds)
    for device in devices:
        for number, at in enumerate(ticks):
            if reconnects or not number:
                flow = transport(master, device, port, at - (not reconnects) * dice.pick(0, 100))
                if isinstance(flow, Tcp):
                    flow.open()
            flow.time = max(flow.time, at)
            for request, reply in reads:
                flow.ask(request).answer(reply)
            if reconnects and isinstance(flow, Tcp):
                flow.close()


def telemetry(site: Site, budget: Budget) -> None:
    """Sensors keep a connection to one broker, and report on it."""
    dice = site.dice
    count = dice.count(1, min(30, 1 + budget.total // 20))
    broker = site.server(site.gateway) if count < 3 or dice.chance(0.7) else site.remote()
    port = _own_port(site)
    for _ in range(count):
        flow = Tcp(site.newcomer(), broker, port, dice.pick(site.start - 100, site.start)).open()
        size, subscribes = dice.count(20, 300), dice.chance(0.2)
        for at in site.ticks(dice.pick(1, 2, 5, 10, 30, 60), 1 + budget.total // (3 * count)):
            flow.time = max(flow.time, at)
            flow.send(subscribes, b"", size + dice.between(0, 3))
            if size % 2:
                flow.send(not subscribes, b"", 4)


def speed_test(site: Site, budget: Budget) -> None:
    """The nearest of some servers is found, and the line is filled one way and then the other."""
    dice, client, at = site.dice, site.client(), site.moment()
    is_local, port = dice.chance(0.4), dice.pick(8080, 5201, 443, 5001)
    servers = [site.server(client)] if is_local else [site.remote(client) for _ in range(dice.count(1, 8))]
    for server in servers:
        flow = Tcp(client, server, port, at).open()
        for _ in range(dice.between(1, 6)):
            flow.ask(b"", dice.between(5, 120)).answer(b"", dice.between(1, 120))
        flow.close()
    connections = dice.count(1, 8)
    packets = budget.left // (2 * connections)
    for is_reply in (dice.chance(0.4), dice.chance(0.4)) if is_local else (True, False):
        at, as_datagrams = at + dice.scale(0.5, 5), is_local and dice.chance(0.3)
        for _ in range(connections):
            if as_datagrams:
                times = site.beats(at, dice.scale(1e-4, 0.01), packets, 0.05)
                Udp(client, servers[0], port, at).ask(b"", 4).answer(b"", 4).ask(b"", 1400)
                site.wire.repeat_last(times)
            elif port == 443:
                flow = Tcp(client, servers[0], port, at).open()
                Tls(flow, site.names.host(site.domain)).send(is_reply, bytes_for(flow, packets)).close()
            else:
                flow = Tcp(client, servers[0], port, at).open().ask(b"", 37)
                flow.send(is_reply, b"", bytes_for(flow, packets)).close()


def device_search(site: Site, budget: Budget) -> None:
    """An app asks the whole link who is there, and then has a word with each gadget that answered."""
    dice, asker = site.dice, site.neighbour()
    gadgets = [site.newcomer() for _ in range(dice.count(2, min(20, 2 + budget.total // 15)))]
    group, port = dice.pick((site.group("239.255.255.250"), 1900), (site.subnet_broadcast, 9999))
    for at in site.ticks(dice.scale(10, 120), 1 + budget.total // (12 * len(gadgets)), 0.2):
        search = Udp(asker, group, port, at).ask(lan.ssdp_search(lan.SSDP_TARGETS[0]))
        for gadget in gadgets:
            notice = lan.ssdp_notice("HTTP/1.1 200 OK", str(gadget), dice.hex(32))
            reply = Udp(asker, gadget, port, at + dice.random(), search.client_port).answer(notice)
            if gadget.index % 3:
                flow = Tcp(asker, gadget, (80, 631, 8008, 49152, 9100)[gadget.index % 5], reply.time)
                flow.open().ask(b"", dice.count(100, 400)).answer(b"", dice.count(300, 3000)).close()


def large_datagrams(site: Site, budget: Budget) -> None:
    """Old file servers, streams and tests of a path send more than fits in one packet."""
    dice, client = site.dice, site.neighbour()
    server, port = (
        dice.pick(site.server, site.server, site.remote)(client),
        dice.pick(2049, _own_port(site), None),
    )
    offsets, client_port = range(0, 1480 * dice.count(2, 22 if port else 7), 1480), client.next_port()
    uploads, is_answered = dice.chance(0.65), dice.chance(0.5)
    for at in site.ticks(dice.scale(0.002, 1) if port else 1, 1 + budget.total // (2 * len(offsets))):
        if port is None:
            Icmp(client, server, at).carrying(ECHO_REQUEST).fragments(offsets, 1480)
            Icmp(server, client, at + server.latency).carrying(ECHO_REPLY).fragments(offsets, 1480)
        elif uploads:
            sent = Udp(client, server, port, at, client_port).fragments(offsets, 1480)
            if is_answered:
                sent.answer(b"", 120)
        else:
            asked = Udp(client, server, port, at, client_port).ask(b"", 120)
            Udp(server, client, client_port, asked.time + server.latency, port).fragments(offsets, 1480)


def loopback(site: Site, budget: Budget) -> None:
    """Two programs on the machine that runs the capture."""
    dice, host = site.dice, site.neighbour().posing_as(bytes([127, 0, 0, 1]), bytes(6))
    port, refuses = dice.between(1024, 50000), dice.chance(0.2)
    for _ in range(1 + budget.total // dice.count(12, 200)):
        flow = Tcp(host, host, port, site.moment())
        if refuses:
            flow.syn().refuse()
            continue
        flow.open()
        for _ in range(dice.count(1, 1 + budget.left // 4)):
            flow.wait(dice.scale(1e-3, 1)).ask(b"", dice.count(1, 500)).answer(b"", dice.count(1, 3000))
        flow.close()

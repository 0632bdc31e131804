"""What machines say to their neighbours and their resolver without being asked."""

from atena_models.scenarios.names import BASE32
from atena_models.scenarios.payloads import dns, lan
from atena_models.scenarios.sessions import query, resolve
from atena_models.scenarios.sites import Site
from atena_models.scenarios.wire.flows import Bare, Icmp, Udp, arp
from atena_models.scenarios.wire.record import IGMP, NOT_IP, Budget, Host

_SERVICES = ("_googlecast._tcp", "_airplay._tcp", "_ipp._tcp", "_companion-link._tcp", "_sleep-proxy._udp")


def arp_refresh(site: Site, budget: Budget) -> None:
    """Neighbours confirm each other's addresses. A switch hides most replies from the sensor."""
    dice, sees_replies = site.dice, site.dice.chance(0.7)
    for _ in range(dice.count(1, 3 * len(site.clients) + 1)):
        host = site.neighbour()
        other = site.gateway if dice.chance(0.7) else site.neighbour()
        asker, asked = (host, other) if dice.chance(0.5) else (other, host)
        for at in site.ticks(dice.scale(15, 120), 1 + budget.left // 6, 0.4):
            receiver = site.broadcast if asker is asked else dice.pick(site.broadcast, asked)
            arp(asker, receiver, at, asks=asked.address)
            if sees_replies and asker is not asked:
                arp(asked, asker, at)
        if not budget:
            return


def arp_for_the_absent(site: Site, budget: Budget) -> None:
    """A router, or a machine with a stale printer, keeps asking after a few addresses."""
    dice = site.dice
    asker = site.gateway if dice.chance(0.65) else site.neighbour()
    count, retries = dice.count(1, 30), dice.pick(1, 1, 3)
    for _ in range(count):
        absent = site.world.address_in(site.block)
        for at in site.ticks(dice.scale(3, 90), min(60, budget.total // (3 * count)), 0.3):
            for retry in range(retries):
                arp(asker, site.broadcast, at + retry, asks=absent)


def gratuitous_arp(site: Site, budget: Budget) -> None:
    """A router or cluster address announces itself, with its own MAC."""
    dice = site.dice
    host, as_reply = dice.pick(site.gateway, site.neighbour()), dice.chance(0.4)
    for at in site.ticks(dice.scale(2, 60), min(40, budget.total)):
        arp(host, site.broadcast, at, asks=None if as_reply else host.address)


def second_addresses(site: Site, budget: Budget) -> None:
    """One MAC rightly has several addresses: a router's other subnets, proxy ARP, or a host's aliases."""
    dice = site.dice
    owner = site.gateway if dice.chance(0.6) else site.neighbour()
    for _ in range(dice.count(1, 6)):
        alias, asker, is_asked = site.world.address_in(site.block), site.neighbour(), dice.chance(0.6)
        for at in site.ticks(dice.scale(10, 120), 1 + min(10, budget.total // 12), 0.4):
            if is_asked and asker is not owner:
                arp(asker, site.broadcast, at, asks=alias)
                arp(owner, asker, at, claims=alias)
            else:
                arp(owner, site.broadcast, at, asks=dice.pick(alias, asker.address), claims=alias)


def lease(
    site: Site,
    client: Host,
    server: Host,
    at: float,
    transaction: int,
    steps: int = 4,
    sender: Host | None = None,
) -> float:
    """The first `steps` of discover, offer, request and acknowledge. `sender` asks in the client's name."""
    nobody = (sender or client).posing_as(bytes(4))
    for kind in (lan.DISCOVER, lan.OFFER, lan.REQUEST, lan.ACKNOWLEDGE)[:steps]:
        message = lan.dhcp(kind, transaction, client.mac, client.address, server.address)
        if kind in (lan.DISCOVER, lan.REQUEST):
            at = Udp(nobody, site.broadcast, 67, at, 68).ask(message).time
        else:
            receiver = site.broadcast if server.address[2] % 2 else client
            at = Udp(receiver, server, 67, at + 0.002, 68).answer(message).time
    return at


def dhcp(site: Site, budget: Budget) -> None:
    """Machines join: each takes a lease, checks that nobody has it, and announces it."""
    for _ in range(site.dice.count(1, min(12, 1 + budget.total // 8))):
        client = site.newcomer() if site.dice.chance(0.5) else site.dice.pick(*site.clients)
        at = lease(site, client, site.gateway, site.moment(), site.dice.getrandbits(32))
        for probe in range(3):
            arp(client, site.broadcast, at + probe, asks=client.address, claims=bytes(4))
        arp(client, site.broadcast, at + 3, asks=client.address)


def multicast_dns(site: Site, budget: Budget) -> None:
    dice = site.dice
    for _ in range(dice.count(1, 8)):
        host, name = site.neighbour(), f"{dice.pick(*_SERVICES)}.local"
        routes = [(host, site.group("224.0.0.251"))]
        if dice.chance(0.5):
            routes.append((site.link_local(host), site.group("ff02::fb")))
        instance = dns.PTR, dns.encode_name(f"{site.names.word()}-{dice.hex(dice.pick(4, 12, 32))}.{name}")
        message = dice.pick(
            dns.message(0, 0, name, dns.PTR), dns.announcement(0, dns.AUTHORITATIVE, name, instance)
        )
        for at in site.ticks(dice.scale(1, 60), 1 + budget.left // 5, 0.6):
            for sender, group in routes:
                Udp(sender, group, 5353, at, 5353).ask(message)


def ssdp(site: Site, budget: Budget) -> None:
    dice, group = site.dice, site.group("239.255.255.250")
    for _ in range(dice.count(1, 4)):
        host, device, identity = site.neighbour(), site.neighbour(), dice.hex(32)
        searches = dice.chance(0.6)
        for at in site.ticks(dice.pick(10, 30, 120), 1 + budget.left // 12):
            flow = Udp(host, group, 1900, at)
            for _ in range(dice.between(1, 4) if searches else dice.between(3, 12)):
                if searches:
                    flow.ask(lan.ssdp_search(dice.pick(*lan.SSDP_TARGETS))).wait(1)
                else:
                    flow.ask(lan.ssdp_notice("NOTIFY * HTTP/1.1", str(host), identity)).wait(0.01)
            if searches and device is not host and device.index % 2:
                reply = lan.ssdp_notice("HTTP/1.1 200 OK", str(device), identity)
                Udp(host, device, 1900, at + 0.1, flow.client_port).answer(reply)


def ask_the_link(site: Site, asker: Host, name: str, at: float, responder: Host | None) -> None:
    """Windows falls back on LLMNR and NBNS for a name that DNS does not know."""
    identifier, encoded = site.dice.getrandbits(16), dns.netbios_name(name)
    multicast = Udp(asker, site.group("224.0.0.252"), 5355, at)
    broadcast = Udp(asker, site.subnet_broadcast, 137, at, 137)
    for _ in range(1 if responder else 2):
        multicast.ask(dns.message(identifier, 0, name, dns.A)).wait(0.41)
    for _ in range(1 if responder else 3):
        broadcast.ask(dns.message(identifier, 0x0110, encoded, dns.NB)).wait(0.75)
    if responder:
        answer = dns.message(identifier, 0x8000, name, dns.A, [dns.address(responder.address)])
        Udp(asker, responder, 5355, at + 1e-3, multicast.client_port).answer(answer)
        answer = dns.announcement(identifier, 0x8500, encoded, (dns.NB, b"\0\0" + responder.address))
        Udp(asker, responder, 137, at + 1e-3, 137).answer(answer)


def local_names(site: Site, budget: Budget) -> None:
    """Mostly nobody answers. A machine answers only to its own name."""
    dice = site.dice
    known = [
        (dice.pick("wpad", "isatap", site.names.machine()), None),
        (site.names.machine(), site.newcomer()),
    ]
    for _ in range(min(30, 1 + budget.total // 5)):
        name, owner = dice.popular(known) if dice.chance(0.7) else (site.names.machine(), None)
        ask_the_link(site, dice.popular(site.clients), name, site.moment(), owner)


def group_membership(site: Site, budget: Budget) -> None:
    for at in site.ticks(site.dice.pick(20, 60, 125), 1 + budget.total // 6):
        for sender, group, kind in (
            (site.gateway, "224.0.0.1", 0x1164),
            (site.neighbour(), "224.0.0.251", 0x1600),
            (site.neighbour(), "239.255.255.250", 0x1600),
        ):
            flow = Icmp(sender, site.group(group), at + site.dice.random() * 3)
            flow.protocol, flow.ttl = IGMP, 1
            flow.message(False, kind, int.from_bytes(flow.server.address) * (kind == 0x1600))


def neighbour_discovery(site: Site, budget: Budget) -> None:
    dice, router = site.dice, site.link_local(site.gateway)
    for at in site.ticks(dice.scale(3, 200), 1 + budget.total // 4, 0.5):
        flow = Icmp(router, site.group("ff02::1"), at)
        flow.message(False, 0x8600, 0x4000_0708, bytes(8) + b"\1\1" + router.mac)
    for _ in range(min(dice.count(1, 30), budget.total // 2)):
        host = site.link_local(dice.pick(*site.clients))
        asker, asked = dice.pick((host, router), (router, host))
        flow = Icmp(asker, asked, site.moment()).message(
            False, 0x8700, 0, asked.address + b"\1\1" + asker.mac
        )
        flow.message(True, 0x8800, 0x4000_0000, asked.address)


def spanning_tree(site: Site, budget: Budget) -> None:
    switch, bridges = site.newcomer(), site.broadcast.posing_as(bytes(4), b"\1\x80\xc2\0\0\0")
    frame = lan.spanning_tree(switch.mac)
    for at in site.ticks(2, budget.total):
        Bare(switch, bridges, NOT_IP + len(frame), at).ask(frame)


def device_broadcasts(site: Site, budget: Budget) -> None:
    """A gadget or a sync program announces itself, like clockwork, in a format of its own."""
    dice = site.dice
    everyone, port = dice.pick(site.broadcast, site.subnet_broadcast), dice.between(10000, 32000)
    flow, size = Udp(site.neighbour(), everyone, port, 0, dice.pick(port, None)), dice.count(20, 400)
    for flow.time in site.ticks(dice.pick(1, 2, 5, 10, 30), budget.total):
        flow.ask(b"", size)


def time_sync(site: Site, budget: Budget) -> None:
    dice, client = site.dice, site.client()
    port = dice.pick(123, None)
    for _ in range(dice.count(1, 4)):
        server = site.remote(client)
        for at in site.ticks(dice.pick(2, 16, 64, 64), min(60, 1 + budget.total // 8)):
            Udp(client, server, 123, at, port).ask(lan.ntp(dice, False)).answer(lan.ntp(dice, True))


def stray_lookups(site: Site, budget: Budget) -> None:
    """Names that fail for harmless reasons: search suffixes, typos, and a browser's random probes."""
    dice, names = site.dice, site.names
    for _ in range(min(dice.count(1, 20), 1 + budget.total // 6)):
        client, at, reason = site.client(), site.moment(), dice.random()
        if reason < 0.2:
            suffix = dice.pick("", f".{site.domain}")
            wanted = [dice.text(BASE32[:26], dice.between(7, 15)) + suffix for _ in range(3)]
        elif reason < 0.5:
            wanted = [f"{dice.pick('wpad', 'isatap', '_ldap._tcp.dc._msdcs')}.{site.domain}"]
        else:
            wanted = [names.host(names.domain()) + dice.pick("", f".{site.domain}")]
        for name in wanted:
            query(site, client, at, name, dns.A, flags=dice.pick(*[dns.NXDOMAIN] * 8, dns.SERVFAIL, None))


def reverse_lookups(site: Site, budget: Budget) -> None:
    """A log viewer or a mail server names the addresses that it meets."""
    dice, client, at = site.dice, site.client(), site.moment()
    for _ in range(min(dice.count(2, 80), 1 + budget.total // 2)):
        name = dns.reverse_name(site.service().host.facing(client).address)
        found = [(dns.PTR, dns.encode_name(site.names.host(site.names.domain())))] * dice.chance(0.6)
        flags = dns.ANSWERED if found else dns.NXDOMAIN
        at = query(site, client, at + dice.scale(0.001, 2), name, dns.PTR, found, flags)


def reputation_lookups(site: Site, budget: Budget) -> None:
    """A virus scanner or spam filter asks about a few hashes by name."""
    dice, client, zone = site.dice, site.client(), f"{site.names.word()}.{site.names.domain()}"
    for _ in range(min(dice.count(1, 10), 1 + budget.total // 2)):
        verdict = dice.pick(dns.address(b"\x7f\0\0\2"), dns.text(b"clean"))
        query(site, client, site.moment(), f"{dice.hex(32)}.{zone}", verdict[0], [verdict])


def lookups(site: Site, budget: Budget) -> None:
    """Look-ups whose connections the sensor does not see."""
    client = site.client()
    for _ in range(1 + budget.total // 3):
        resolve(site, client, site.service(), site.moment())
        if not budget:
            return


def stuck_lookup(site: Site, budget: Budget) -> None:
    """A misconfigured program asks for the same few names without end."""
    dice, client = site.dice, site.client()
    coin = dice.pick(site.names.domain, site.names.machine)
    wanted = [site.names.host(coin()) for _ in range(dice.count(1, 6))]
    flags = dice.pick(dns.NXDOMAIN, dns.NXDOMAIN, dns.SERVFAIL, dns.ANSWERED, None)
    for at in site.ticks(dice.scale(0.05, 30), min(150, 1 + budget.total // 2), 0.3):
        query(site, client, at, dice.pick(*wanted), dice.pick(dns.A, dns.AAAA), flags=flags)

"""Calls, games, messengers, tunnels and file sharing: odd ports, many peers and opaque payloads."""

import numpy as np

from atena_models.scenarios.payloads import lan
from atena_models.scenarios.sessions import bytes_for
from atena_models.scenarios.sites import Site
from atena_models.scenarios.wire.flows import Bare, Tcp, Udp
from atena_models.scenarios.wire.record import ESP, Budget, Host


def _high_port(site: Site) -> int:
    return site.dice.between(10000, 64000)


def call(site: Site, budget: Budget) -> None:
    """Connectivity checks to every candidate address, many of them dead, then media on the best path."""
    dice, client = site.dice, site.client()
    at, port = site.start + site.duration * dice.uniform(-0.1, 0.6), client.next_port()
    relay_port = dice.pick(3478, 3478, 19302, 8801, dice.between(500, 1500), _high_port(site))
    relays = [
        Udp(client, site.remote(client), relay_port, at, dice.pick(port, None))
        for _ in range(dice.count(1, 8))
    ]
    checks = budget.part(budget.total / 4)
    for flow in relays:
        _check_path(flow, dice.pick(lan.BINDING, lan.ALLOCATE), dice.chance(0.85), checks)
    peer = site.remote(client, is_client=True)
    candidates = [peer]
    if not client.is_v6:
        candidates += [
            peer.posing_as(site.world.address_in(site.world.site_block())) for _ in range(dice.count(1, 4))
        ]
    paths = [
        Udp(client, dice.popular(candidates), _high_port(site), at + 0.3, port)
        for _ in range(dice.count(1, 12))
    ]
    for flow in paths:
        _check_path(flow, lan.BINDING, flow is paths[0], checks)
    chosen = dice.pick(paths[0], relays[0], relays[0])
    _media(
        site, chosen, budget.left, dice.pick(b"\x80\x6f", b"\x90\x60", b"\xe0", b"\xe1" + dice.randbytes(12))
    )


def _check_path(flow: Udp, kind: int, works: bool, budget: Budget) -> None:
    dice, began = flow.dice, flow.time
    pause, user = dice.scale(0.05, 2.5), dice.hex(dice.pick(8, 16, 32)).encode()
    for _ in range(max(1, min(dice.count(1, 20), budget.left // 6))):
        transaction = dice.randbytes(12)
        flow.ask(lan.stun(kind, transaction, user))
        if works:
            flow.answer(lan.stun(kind | lan.SUCCESS, transaction))
        elif dice.chance(0.05):
            flow.bounce()
        flow.wait(pause)
    flow.time = began + 0.2


def _media(site: Site, flow: Udp, packets: int, head: bytes) -> None:
    """Voice in small steady packets, or video in large bursts. Either end may be nearly silent."""
    dice, start = site.dice, max(site.start, flow.time)
    is_video, outward = dice.chance(0.55), dice.pick(0.5, 0.5, dice.uniform(0.03, 0.97))
    rate = dice.scale(120, 900) if is_video else dice.pick(33, 50, 100)
    seconds = min(max(0.5, site.end - start), packets / rate)
    for is_reply, share in ((False, outward), (True, 1 - outward)):
        count = int(packets * share)
        times = start + np.linspace(0, seconds, count) + dice.arrays.exponential(0.004, count)
        small = dice.arrays.integers(60, dice.pick(61, 120, 250), count) + dice.pick(0, 0, 112)
        large = dice.arrays.integers(dice.pick(500, 1000, 1150), 1200, count)
        flow.stream(
            is_reply, head, times, np.where(dice.arrays.random(count) < 0.75 * is_video, large, small)
        )


def game(site: Site, budget: Budget) -> None:
    """A game measures its distance to each region, then plays on one."""
    dice, client, at, port = site.dice, site.client(), site.moment(), site.dice.between(27000, 28000)
    regions = [
        Udp(client, site.remote(client), port, at)
        for _ in range(min(dice.count(1, 20), 1 + budget.total // 20))
    ]
    for flow in regions:
        flow.ask(b"", 24).answer(b"", 24)
    _media(site, regions[0], budget.left, b"\xe2")


def camera(site: Site, budget: Budget) -> None:
    """A one-way stream to a recorder or a multicast group."""
    dice, source = site.dice, site.neighbour()
    sink = site.group(f"239.1.1.{dice.between(1, 250)}") if dice.chance(0.4) else site.server(source)
    flow = Udp(source, sink, dice.pick(5004, _high_port(site)), site.start)
    times = site.beats(site.start, site.duration / budget.total, budget.total, 0.8)
    flow.stream(False, b"\x80\x21", times, dice.arrays.integers(300, 5000, budget.total).clip(max=1328))


def vpn(site: Site, budget: Budget) -> None:
    """Everything that a machine does, inside one opaque flow."""
    dice, client = site.dice, site.client()
    port = dice.pick(51820, 4500, 0, _high_port(site))
    server = site.remote(client)
    flow = Udp(client, server, port, site.start) if port else Bare(client, server, ESP, site.start)
    bursts = site.start + site.duration * dice.arrays.random(1 + budget.total // 40)
    inward = dice.uniform(0.4, 0.8)
    for is_reply, share in ((False, 1 - inward), (True, inward)):
        count = int(budget.total * share)
        flow.send(
            is_reply,
            (b"\4\0\0\0" if port == 51820 else b"\xc1") + dice.randbytes(4),
            72 + 3 * (port != 51820),
        )
        sizes = 16 * dice.arrays.integers(6, 200 if is_reply else 20, count).clip(max=88)
        site.wire.repeat_last(dice.arrays.choice(bursts, count) + dice.arrays.exponential(0.2, count), sizes)


def messenger(site: Site, budget: Budget) -> None:
    """A protocol of its own to fixed addresses, with no look-up, and often not on its own port."""
    dice, client, at = site.dice, site.client(), site.moment() - 2
    ports = dice.some((443, 443, 80, 8088, 4244, 8886, _high_port(site)), dice.between(1, 3))
    servers = [site.remote(client) for _ in range(dice.count(1, 5))]
    for _ in range(dice.count(1, min(12, 1 + budget.total // 15))):
        flow = Tcp(client, dice.popular(servers), dice.pick(*ports), at).open()
        at += dice.scale(0.001, 8)
        flow.ask(b"\xef", dice.between(60, 400)).answer(b"\xef", dice.between(80, 700))
        for _ in range(dice.count(1, 2 + budget.left // 4) - 1):
            flow.wait(dice.scale(0.005, 6)).send(dice.chance(0.55), b"\xef", dice.count(40, 2500))
        if dice.chance(0.6):
            flow.close()


def file_sharing(site: Site, budget: Budget) -> None:
    """Hundreds of peers on ports of their own. Many are gone; the rest trade data."""
    dice, client = site.dice, site.client()
    port, identity = _high_port(site), dice.randbytes(20)
    by_datagram, gone = dice.uniform(0, 0.8), dice.uniform(0.3, 0.8)
    for _ in range(budget.total):
        peer, at = site.remote(client, is_client=True), site.moment()
        peer_port = dice.pick(6881, _high_port(site), _high_port(site))
        if dice.chance(by_datagram):
            _ask_peer(Udp(client, peer, peer_port, at, port), identity)
        elif dice.chance(gone):
            flow = Tcp(client, peer, peer_port, at)
            flow.time_out(2) if dice.chance(0.7) else flow.syn().refuse()
        else:
            _trade(*((client, peer, peer_port) if dice.chance(0.7) else (peer, client, port)), at, budget)
        if not budget:
            return


def _ask_peer(flow: Udp, identity: bytes) -> None:
    flow.ask(b"d1:ad2:id20:%be1:q4:ping1:t2:aa1:y1:qe" % identity)
    if flow.dice.chance(0.6):
        flow.answer(b"d1:rd2:id20:%be1:t2:aa1:y1:re" % flow.dice.randbytes(20))
    elif flow.dice.chance(0.2):
        flow.bounce()


def _trade(caller: Host, called: Host, port: int, at: float, budget: Budget) -> None:
    flow = Tcp(caller, called, port, at).open()
    dice = flow.dice
    flow.ask(b"", dice.between(96, 600)).answer(b"", dice.between(96, 600))
    flow.send(dice.chance(0.7), b"", bytes_for(flow, dice.count(1, max(1, min(400, budget.left))))).close()

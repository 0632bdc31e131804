"""A machine that is already infected: it checks in, sends data out, or moves on to its neighbours."""

from collections.abc import Callable

from atena_models.scenarios.incidents.exploits import listener_port
from atena_models.scenarios.incidents.plot import Plot
from atena_models.scenarios.incidents.scans import Scanner
from atena_models.scenarios.logins import LOGINS, Attempt
from atena_models.scenarios.logins.login import say
from atena_models.scenarios.logins.mail import send_mail
from atena_models.scenarios.logins.shells import ftp_transfer
from atena_models.scenarios.payloads import dns, windows
from atena_models.scenarios.sessions import (
    BINARY,
    HTML,
    PLAIN,
    USER_AGENTS,
    Http,
    Tls,
    bytes_for,
    query,
    resolve,
)
from atena_models.scenarios.sites import Service
from atena_models.scenarios.wire.flows import Tcp, Udp
from atena_models.scenarios.wire.record import Host

CheckIn = Callable[[float, int], object]  # when, and the size of the task that the controller hands out
_CHECK_IN_PACKETS = {"http": 10, "tls": 16, "tcp": 9, "held": 3, "commanded": 5, "udp": 2, "dead": 3}
_FEWEST_CHECK_INS = 6


def _cast(plot: Plot, named: float) -> tuple[Host, Host, str | None]:
    """The infected machine, its controller, and the controller's name if it uses one."""
    site = plot.site
    victim = plot.insider()
    controller = site.remote(victim) if plot.dice.chance(0.88) else site.branch_host().facing(victim)
    plot.actors.append(controller)
    plot.targets.append(victim)
    return victim, controller, plot.names.host(plot.names.domain()) if plot.dice.chance(named) else None


def beaconing(plot: Plot) -> None:
    victim, controller, name = _cast(plot, named=0.4)
    channel = plot.dice.weighted(
        {"http": 6, "tls": 5, "tcp": 3, "held": 2, "commanded": 4, "udp": 3, "dead": 1}
    )
    plot.phase("check-ins")
    beacon(plot, Service(name or "", controller), victim, channel, plot.start)
    plot.conclude(channel != "dead")


def beacon(plot: Plot, controller: Service, victim: Host, channel: str, start: float) -> None:
    dice, site = plot.dice, plot.site
    count = max(_FEWEST_CHECK_INS, min(plot.budget.left // _CHECK_IN_PACKETS[channel], int(plot.span * 2)))
    period = min(dice.scale(2, 900), max(0.5, (site.end - start) / count))
    if controller.name:
        start = resolve(site, victim, controller, start)
    check_in = _channel(plot, channel, victim, controller, start)
    tasks = dice.pick(0, 0.03, 0.1)
    for at in site.beats(start + 0.2, period, count, dice.pick(0.002, 0.01, 0.05, 0.1, 0.2, 0.35)).tolist():
        check_in(at, dice.count(200, 8000) if dice.chance(tasks) else 0)


def _channel(plot: Plot, channel: str, victim: Host, controller: Service, start: float) -> CheckIn:
    dice, server, name = plot.dice, controller.host, controller.name or None
    asked, answered, spread = dice.count(16, 600), dice.count(2, 400), dice.pick(0, 0, 0, 4, 16, 300)
    port, path, agent = listener_port(plot), plot.names.path(), dice.pick(*USER_AGENTS)
    posts, is_usual_port = dice.chance(0.45), dice.chance(0.7)
    content, orders = dice.pick(PLAIN, HTML, BINARY), dice.pick(0.03, 0.1, 0.3)
    lasting = (Udp if channel == "udp" else Tcp)(victim, server, port + 10000 * (channel == "udp"), start)
    if isinstance(lasting, Tcp) and channel in ("held", "commanded"):
        lasting.open().ask(b"", asked)

    def over_http(at: float, task: int) -> None:
        web = Http(Tcp(victim, server, 80 if is_usual_port else 8080, at), name, agent)
        if posts or task:
            web.post(path, "", asked + dice.between(0, spread))
        else:
            web.get(path, f"Cookie: {dice.hex(asked + dice.between(0, spread))}\r\n")
        web.reply(200, task or answered, BINARY if task else content).flow.close()

    def over_tls(at: float, task: int) -> None:
        flow = Tcp(victim, server, 443 if is_usual_port else port, at).open()
        Tls(flow, name).exchange(asked + dice.between(0, spread), task or answered).flow.finish()

    def over_tcp(at: float, task: int) -> None:
        flow = Tcp(victim, server, port, at).open()
        flow.ask(b"", asked + dice.between(0, spread)).answer(b"", task or answered).finish()

    def over_one_flow(at: float, task: int) -> None:
        lasting.time = max(lasting.time, at)
        lasting.ask(b"", asked + dice.between(0, spread)).answer(b"", min(task, 1200) or answered)

    def on_command(at: float, task: int) -> None:
        """A remote-access tool waits to be asked, and then hands over a listing or a screenshot."""
        lasting.time = max(lasting.time, at)
        is_order = task or dice.chance(orders)
        lasting.answer(b"", dice.count(8, 120) if is_order else answered)
        lasting.ask(b"", dice.count(40, 20_000) if is_order else answered)

    def unanswered(at: float, _: int) -> None:
        Tcp(victim, server, port, at).time_out(2)

    channels = {
        "http": over_http,
        "tls": over_tls,
        "tcp": over_tcp,
        "commanded": on_command,
        "dead": unanswered,
    }
    return channels.get(channel, over_one_flow)


def exfiltration(plot: Plot) -> None:
    dice, site = plot.dice, plot.site
    victim, drop, name = _cast(plot, named=0.25)
    at = plot.start
    if dice.chance(0.2):
        plot.phase("collection")
        flow = Tcp(victim, site.server(victim), 445, at)
        smb = windows.Smb(flow)
        smb.log_in(plot.names.user(), True)
        smb.mount(plot.names.word())
        smb.transfer(f"{plot.names.word()}.zip", bytes_for(flow, plot.budget.total * 0.3), writes=False)
        at = flow.close().time + plot.pause()
    plot.phase("upload")
    if name:
        at = resolve(site, victim, Service(name, drop), at)
    method = dice.pick("raw", "raw", "http", "http", "tls", "tls", "ftp", "ssh")
    port = {"http": dice.pick(80, 8080), "tls": dice.pick(443, 8443), "ftp": 21, "ssh": 22}.get(method)
    port, path = port or listener_port(plot), plot.names.path()
    pieces = dice.pick(1, 1, dice.count(1, 1 + plot.budget.left // 80))
    packets, pause = max(30, plot.budget.left // pieces - 12), dice.scale(0.01, 1 + plot.span / pieces)
    for _ in range(pieces):
        flow = Tcp(victim, drop, port, at)
        _upload(plot, method, flow, packets, name, path)
        at = flow.close().time + pause
    plot.conclude(True)


def _upload(plot: Plot, method: str, flow: Tcp, packets: int, name: str | None, path: str) -> None:
    if method in LOGINS:
        LOGINS[method].talk(plot.site, flow, [Attempt(plot.names.user(), plot.names.password(), True)])
    if method == "ftp":
        ftp_transfer(plot.site, flow, packets, uploads=True)
    elif method == "http":
        Http(flow, name).post(path, "", bytes_for(flow, packets)).reply(200, 2, PLAIN)
    elif method == "tls":
        Tls(flow.open(), name).exchange(bytes_for(flow, packets), 150)
    else:
        (flow if method == "ssh" else flow.open()).ask(b"", bytes_for(flow, packets))


def lateral_movement(plot: Plot) -> None:
    """One workstation logs in to one peer after another, as an administrator, and starts a program."""
    dice, site = plot.dice, plot.site
    attacker = plot.attacker(inside=1)
    method = dice.pick("smb", "smb", "smb", "winrm", "rdp", "ssh")
    port = LOGINS[method].port if method in LOGINS else 5985
    peers = [host for host in dice.some(site.clients, 6) if host.mac != attacker.mac]
    count = dice.between(3, max(3, min(25, plot.budget.total // 45)))
    peers = [host.facing(attacker) for host in (*peers, *(site.newcomer() for _ in range(count)))][:count]
    plot.targets += peers
    at, user, works = plot.start, plot.names.user(), dice.chance(0.8)
    if dice.chance(0.6):
        plot.phase("discovery")
        scanner = Scanner(attacker, connects=True)
        for peer in peers:
            at += dice.scale(0.001, 0.1)
            scanner.find_open(scanner.flow(peer, port, at))
        at += plot.pause()
    for number, peer in enumerate(peers):
        plot.phase("remote logins")
        flow, share = Tcp(attacker, peer, port, at), plot.budget.left // (count - number)
        admitted = works and (number == 0 or dice.chance(0.7))
        if method == "smb":
            _run_as_service(plot, flow, user, admitted, share)
        elif method == "winrm":
            web = Http(flow, agent="Microsoft WinRM Client")
            for _ in range(max(1, share // 7) if admitted else 2):
                web.post("/wsman", "", dice.count(900, 3000)).reply(
                    200 if admitted else 401, 1400 * admitted, BINARY
                )
        else:
            use = LOGINS[method].talk(site, flow, [Attempt(user, "", admitted)])
            if admitted:
                use(plot.budget.part(share - 24))
        flow.close()
        at += dice.scale(0.2, 1 + plot.span / count)
    if method in ("smb", "winrm"):
        plot.conclude(works)


def _run_as_service(plot: Plot, flow: Tcp, user: str, admitted: bool, packets: int) -> None:
    smb = windows.Smb(flow)
    smb.log_in(user, True)
    smb.mount("ADMIN$", 0 if admitted else windows.ACCESS_DENIED)
    if admitted:
        plot.phase("program copied")
        smb.transfer(f"{plot.names.coined()}.exe", bytes_for(flow, max(2, packets - 40)), writes=True)
        plot.phase("service started")
        smb.mount("IPC$")
        smb.open("svcctl")


def spam(plot: Plot) -> None:
    """A workstation delivers mail straight to one foreign server after another."""
    dice, site, names = plot.dice, plot.site, plot.names
    bot, is_blocked = plot.attacker(inside=1), dice.chance(0.25)
    plot.phase("mailing")
    plot.conclude(False)
    for at in plot.moments(max(10, plot.budget.total // (6 if is_blocked else 17)), 0.02, 5):
        domain = names.domain()
        exchanger = dns.MX, b"\0\x0a" + dns.encode_name(f"mail.{domain}")
        flow = Tcp(bot, site.remote(bot), 25, query(site, bot, at, domain, dns.MX, [exchanger]))
        if is_blocked or dice.chance(0.2):
            flow.time_out(3)
            continue
        flow.open().answer(f"220 mail.{domain} ESMTP\r\n".encode())
        is_listed = dice.chance(0.5)
        say(flow, f"HELO {names.machine()}", "554 5.7.1 Client host blocked" if is_listed else "250 Hello")
        if not is_listed:
            send_mail(site, flow, names.domain(), 2)
            plot.conclude(True)
        flow.close()

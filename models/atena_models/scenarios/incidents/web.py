"""Attacks over HTTP, on a server or on a browser."""

from collections.abc import Callable
from urllib.parse import quote

from atena_models.scenarios.incidents.exploits import fetch_program
from atena_models.scenarios.incidents.implants import beacon
from atena_models.scenarios.incidents.plot import Plot
from atena_models.scenarios.names import BASE36, BASE64
from atena_models.scenarios.sessions import APPLETS, BROWSERS, USER_AGENTS, Http, resolve
from atena_models.scenarios.sites import Service
from atena_models.scenarios.wire.flows import Tcp

# The textbook probes that any scanner sends, by family. {} is a number.
_PROBES = (
    (
        "1' OR '{0}'='{0}",
        "1 UNION SELECT NULL,NULL,{}--",
        "1' AND SLEEP({})--",
        "1 ORDER BY {}--",
        "1') AND {0}={0}--",
    ),
    ("<script>alert({})</script>", '"><img src=x onerror=alert({})>', "'><svg onload=alert({})>"),
    (
        "../../../../etc/passwd",
        "..\\..\\..\\windows\\win.ini",
        "....//....//etc/hosts",
        "../../{}/../etc/group",
    ),
    (";id;echo {}", "|whoami", "$(sleep {})", "&& uname -a", "`echo {}`"),
)
_WELL_KNOWN_PATHS = (".git/HEAD", ".env", "phpmyadmin/", "wp-admin/", "server-status", "cgi-bin/")


def _hammer(plot: Plot, request: Callable[[Http], object], reply_packets: int) -> Callable[[], Http]:
    """Make requests until the budget is spent. Returns a way to connect once more afterwards."""
    dice, site = plot.dice, plot.site
    attacker = plot.attacker(inside=0.35)
    victim, agent, port = plot.victim(attacker), dice.pick(*USER_AGENTS), dice.pick(80, 80, 80, 8080)
    name = dice.pick(None, site.domain)
    per_connection = dice.pick(1, 1, dice.count(2, max(2, min(100, plot.budget.total // 12))))
    cost = 7 + per_connection * (1.5 + reply_packets)
    pause = dice.scale(5e-4, 0.2)
    for at in plot.moments(max(-(-8 // per_connection), int(plot.budget.total * 0.92 / cost)), 0.003, 3):
        web = Http(Tcp(attacker, victim, port, at), name, agent)
        for _ in range(per_connection):
            request(web)
            web.flow.wait(pause)
        web.flow.close()
    return lambda: Http(Tcp(attacker, victim, port, web.flow.time + plot.pause()), name, agent)


def injection(plot: Plot) -> None:
    dice, names = plot.dice, plot.names
    probes = dice.pick(_PROBES[0], _PROBES[0], dice.pick(*_PROBES), sum(_PROBES, ()))
    pages = [
        (f"/{names.word()}.{dice.pick('php', 'aspx', 'jsp')}", names.word()) for _ in range(dice.count(1, 5))
    ]
    posts, works, size = dice.chance(0.2), dice.chance(0.5), dice.count(300, 2500)
    statuses = (200, 200, 500) if works else dice.pick((403,), (400, 403, 404), (403, 406))

    def request(web: Http, status: int | None = None, reply: int = 0) -> None:
        page, field = dice.popular(pages)
        form = f"{field}={quote(dice.pick(*probes).format(dice.count(1, 9999)))}"
        status = status or dice.pick(*statuses)
        (web.post(page, form) if posts else web.get(f"{page}?{form}")).reply(
            status, reply or (size if status == 200 else 280)
        )

    plot.phase("probing")
    connect = _hammer(plot, request, 2)
    plot.conclude(works)
    if works:
        plot.turn("data returned")
        web = connect()
        request(web, 200, max(8000, 900 * plot.budget.left))
        web.flow.close()


def directory_guessing(plot: Plot) -> None:
    dice, names = plot.dice, plot.names
    endings = dice.pick(("",), ("", "/"), ("", ".php", ".bak", ".txt", ".zip"))
    method = dice.pick("GET", "GET", "GET", "HEAD")
    hits, size = dice.pick(0, 0.01, 0.04), dice.between(150, 600)
    found: list[str] = []

    def request(web: Http) -> None:
        word = dice.pick(*_WELL_KNOWN_PATHS) if dice.chance(0.06) else dice.pick(names.word, names.coined)()
        path = f"/{word}{dice.pick(*endings)}"
        status = 200 if dice.chance(hits) else 403 if dice.chance(0.02) else 404
        web.get(path, method=method).reply(status, size * (method == "GET"))
        if status == 200:
            found.append(path)

    plot.phase("guessing paths")
    connect = _hammer(plot, request, 1)
    plot.conclude(bool(found))
    if found and dice.chance(0.5):
        plot.phase("pages fetched")
        web = connect()
        for path in found[:5]:
            web.get(path).reply(200, dice.count(500, 9000))
        web.flow.close()


def redirect_chain(plot: Plot) -> None:
    """A browser is passed from site to site, to a page that tries to plant a program."""
    dice, site, names = plot.dice, plot.site, plot.names
    victim, agent = plot.insider(), dice.pick(*BROWSERS)
    hops = [Service(names.host(names.domain()), site.remote(victim)) for _ in range(dice.between(1, 4))]
    kit = Service(f"{dice.text(BASE36, dice.between(4, 14))}.{names.domain()}", site.remote(victim))
    plot.actors += [kit.host, hops[-1].host]
    plot.targets.append(victim)
    at, path = plot.start, "/"

    def fetch(service: Service, path: str, at: float) -> Http:
        flow = Tcp(victim, service.host, 80, resolve(site, victim, service, at))
        return Http(flow, service.name, agent).get(path)

    plot.phase("redirects")
    for hop, following in zip(hops, [*hops[1:], kit], strict=True):
        web = fetch(hop, path, at)
        path = f"/{dice.pick('', 'index.php')}?{dice.text(BASE64, dice.count(8, 200))}"
        if dice.chance(0.4):  # by a script or a frame in a page
            at = web.reply(200, dice.count(300, 30_000)).flow.time
        else:
            at = web.redirect(f"http://{following.name}{path}").flow.time
        web.flow.close()
    plot.phase("landing page")
    web = fetch(kit, path, at).reply(200, min(dice.count(3000, 60000), 200 * plot.budget.total))
    web.get(dice.pick(path + "1", f"/{dice.hex(16)}.{dice.pick('swf', 'jar', 'pdf', 'js')}"))
    web.reply(200, dice.count(2000, 20000), dice.pick(*APPLETS))
    at, works = web.flow.close().time, dice.chance(0.8)
    plot.conclude(works)
    if works:
        plot.phase("download")
        calls_home = plot.budget.left > 120 and dice.chance(0.7)
        size = int(plot.budget.left * dice.uniform(0.3, 0.9)) if calls_home else plot.budget.left
        at = fetch_program(plot, victim, kit.host, at + 0.5, size, kit.name)
        if calls_home:
            plot.phase("check-ins")
            plot.actors.append(controller := site.remote(victim))
            home = Service(dice.pick("", names.domain()), controller)
            beacon(plot, home, victim, dice.pick("http", "http", "tls", "tcp"), at + plot.pause())

"""Logins to a web server."""

from collections.abc import Sequence

from atena_models.scenarios.logins.login import Attempt, Use, base64
from atena_models.scenarios.sessions import Http
from atena_models.scenarios.sites import Site
from atena_models.scenarios.wire.flows import Tcp
from atena_models.scenarios.wire.record import Budget


def _pages(site: Site, web: Http) -> Use:
    def use(budget: Budget) -> None:
        for _ in range(min(30, 1 + budget.total // 8)):
            web.flow.wait(site.dice.scale(0.02, 3))
            web.get(site.names.path()).reply(200, site.dice.count(200, 8000))

    return use


def _portal(flow: Tcp) -> str:
    return ("/login", "/wp-login.php", "/admin/", "/manager/html", "/user/signin")[flow.server.index % 5]


def http_basic(site: Site, flow: Tcp, attempts: Sequence[Attempt]) -> Use:
    web = Http(flow)
    for user, password, accepted in attempts:
        web.get(_portal(flow), f"Authorization: Basic {base64(f'{user}:{password}')}\r\n")
        web.reply(
            *((200, 2200) if accepted else (401, 380)), headers="WWW-Authenticate: Basic\r\n" * (not accepted)
        )
    return _pages(site, web)


def http_form(site: Site, flow: Tcp, attempts: Sequence[Attempt]) -> Use:
    web = Http(flow, site.domain)
    for user, password, accepted in attempts:
        web.post(_portal(flow), f"username={user}&password={password}")
        if accepted:
            web.redirect("/dashboard")
        else:
            web.reply((200, 200, 403)[flow.server.index % 3], 1100, start=b"Wrong user name or password\r\n")
    return _pages(site, web)

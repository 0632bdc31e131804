"""Trying passwords: many for one account, or one for many accounts."""

from collections.abc import Callable

from atena_models.scenarios.incidents.plot import Plot
from atena_models.scenarios.logins import LOGINS, Attempt
from atena_models.scenarios.truth import UNKNOWN
from atena_models.scenarios.wire.flows import Tcp

_FEWEST_CONNECTIONS = 6


def password_guessing(plot: Plot) -> None:
    dice, names = plot.dice, plot.names
    service = dice.pick(*LOGINS, "ftp", "ftp", "ssh", "ssh", "ssh", "telnet")
    users = [names.user() for _ in range(dice.pick(1, 1, 1, 3))]
    _attack(plot, service, 1, lambda: (dice.pick(*users), names.password()))


def password_spraying(plot: Plot) -> None:
    dice, names = plot.dice, plot.names
    service = dice.pick(
        "kerberos", "kerberos", "smb", "smb", "ldap", "http form", "imap", "smtp", "ssh", "ftp"
    )
    hosts = dice.pick(1, dice.count(2, 12)) if service in ("smb", "ssh", "ftp") else 1
    password = names.password()
    _attack(plot, service, hosts, lambda: (names.coined(), password))


def _attack(plot: Plot, service: str, hosts: int, guess: Callable[[], tuple[str, str]]) -> None:
    dice, site, login = plot.dice, plot.site, LOGINS[service]
    attacker = plot.attacker(inside=0.5)
    victims = [plot.victim(attacker), *(site.newcomer().facing(attacker) for _ in range(hosts - 1))]
    tries = dice.pick(1, login.most_attempts, dice.between(1, login.most_attempts))
    tries = dice.count(4, 40) if tries > 1 and plot.budget.total > 600 and dice.chance(0.15) else tries
    cost = (login.packets + 4 * (tries - 1)) / (2 if plot.one_way else 1)
    works = dice.chance(0.4)
    connections = max(_FEWEST_CONNECTIONS, int(plot.budget.total * (0.9 if works else 1) / cost))
    plot.targets[:] = victims[:connections]
    plot.phase("guessing")
    for number, at in enumerate(plot.moments(connections, 0.005, 4)):
        flow = Tcp(attacker, victims[number % hosts], login.port, at)
        login.talk(site, flow, [Attempt(*guess(), False) for _ in range(tries)])
        flow.close()
    plot.conclude(works)
    if works:
        if login.is_readable:
            plot.turn("login")
        flow = Tcp(attacker, flow.server, login.port, flow.time + dice.scale(0.01, 2))
        use = login.talk(site, flow, [Attempt(*guess(), True)])
        if dice.chance(0.6):
            use(plot.budget.part(dice.scale(10, 200)))
        flow.close()
    if not login.is_readable:
        plot.outcome = UNKNOWN

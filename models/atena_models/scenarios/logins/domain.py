"""The services of a Windows domain."""

from collections.abc import Sequence

from atena_models.scenarios.logins.login import Attempt, Use
from atena_models.scenarios.payloads import windows
from atena_models.scenarios.sessions import Tls, bytes_for
from atena_models.scenarios.sites import Site
from atena_models.scenarios.wire.flows import Tcp
from atena_models.scenarios.wire.record import ACK, RST, Budget


def smb(site: Site, flow: Tcp, attempts: Sequence[Attempt]) -> Use:
    dice, smb = site.dice, windows.Smb(flow)
    for attempt in attempts:
        smb.log_in(attempt.user, attempt.accepted)

    def use(budget: Budget) -> None:
        smb.mount(dice.pick("IPC$", "SYSVOL", site.names.word(), site.names.word()))
        for _ in range(1 + budget.total // 6):
            name = (
                f"{site.names.word()}\\{site.names.word()}.{dice.pick('docx', 'xlsx', 'ini', 'pdf', 'dll')}"
            )
            flow.wait(dice.scale(0.001, 1))
            if dice.chance(0.3):
                smb.open(name, windows.NOT_FOUND)
            else:
                smb.transfer(name, bytes_for(flow, dice.count(1, budget.left)), writes=dice.chance(0.3))
            if not budget:
                return

    return use


def rdp(site: Site, flow: Tcp, attempts: Sequence[Attempt]) -> Use:
    dice = site.dice
    session = Tls(flow.open().ask(windows.RDP_REQUEST).answer(windows.RDP_CONFIRM), None, 0x0303)
    session.exchange(57, 230).exchange(600, 320 if attempts[-1].accepted else 15)

    def use(budget: Budget) -> None:
        for _ in range(1 + budget.total // 3):
            flow.wait(dice.scale(0.01, 0.4))
            session.exchange(dice.between(30, 70), dice.count(30, 9000))
            if not budget:
                return

    return use


def kerberos(site: Site, flow: Tcp, attempts: Sequence[Attempt]) -> Use:
    dice, realm, (user, _, accepted) = site.dice, site.domain.upper(), attempts[-1]

    def exchange(connection: Tcp, request: bytes, reply: bytes) -> Tcp:
        return (
            connection.open().ask(len(request).to_bytes(4) + request).answer(len(reply).to_bytes(4) + reply)
        )

    ask = windows.kerberos_request
    if flow.client.stack.ttl == 128:  # Windows first asks without proof, and is told to bring some
        demand = windows.kerberos_error(realm, windows.PREAUTH_REQUIRED)
        first = Tcp(flow.client, flow.server, 88, flow.time)
        flow.time = (
            exchange(first, ask(dice, windows.AS, realm, user, False), demand).segment(True, RST | ACK).time
        )
    refusal = windows.kerberos_error(
        realm, windows.PREAUTH_FAILED if len(user) % 4 else windows.PRINCIPAL_UNKNOWN
    )
    verdict = windows.kerberos_ticket(dice, windows.AS, realm, user) if accepted else refusal
    exchange(flow, ask(dice, windows.AS, realm, user, True), verdict)

    def use(budget: Budget) -> None:
        for _ in range(min(4, budget.total // 12)):
            ticket = windows.kerberos_ticket(dice, windows.TGS, realm, user)
            connection = Tcp(flow.client, flow.server, 88, flow.time + dice.scale(0.005, 2))
            exchange(connection, ask(dice, windows.TGS, realm, user, True), ticket).close()

    return use


def ldap(site: Site, flow: Tcp, attempts: Sequence[Attempt]) -> Use:
    base = ",".join(f"dc={label}" for label in site.domain.split("."))
    flow.open()
    for user, password, accepted in attempts:
        flow.ask(windows.ldap_bind(f"cn={user},{base}", password)).answer(
            windows.ldap_result(1, 49 * (not accepted))
        )

    def use(budget: Budget) -> None:
        for number in range(2, 3 + min(20, budget.total // 4)):
            entry = windows.ldap_entry(number, f"cn={site.names.user()},{base}", site.names.word())
            flow.ask(windows.ldap_search(number, base)).answer(entry + windows.ldap_result(number, 0))

    return use

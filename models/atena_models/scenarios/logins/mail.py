"""SMTP, POP and IMAP."""

from collections.abc import Sequence

from atena_models.scenarios.logins.login import Attempt, Use, base64, penalty, say
from atena_models.scenarios.sessions import bytes_for
from atena_models.scenarios.sites import Site
from atena_models.scenarios.wire.flows import Tcp
from atena_models.scenarios.wire.record import Budget, Filler


def smtp(site: Site, flow: Tcp, attempts: Sequence[Attempt]) -> Use:
    flow.open().answer(f"220 mail.{site.domain} ESMTP\r\n".encode())
    say(flow, "EHLO localhost", f"250-mail.{site.domain}\r\n250-8BITMIME\r\n250 AUTH LOGIN PLAIN")
    for attempt in attempts:
        say(flow, "AUTH LOGIN", "334 VXNlcm5hbWU6")
        say(flow, base64(attempt.user), "334 UGFzc3dvcmQ6")
        verdict = (
            "235 2.7.0 Authentication successful" if attempt.accepted else "535 5.7.8 Authentication failed"
        )
        say(flow, base64(attempt.password), verdict, penalty(flow, attempt))

    return lambda budget: send_mail(site, flow, site.domain, site.dice.count(1, budget.total))


def send_mail(site: Site, flow: Tcp, sender_domain: str, packets: int) -> None:
    say(flow, f"MAIL FROM:<{site.names.user()}@{sender_domain}>", "250 2.1.0 Ok")
    say(flow, f"RCPT TO:<{site.names.user()}@{site.names.domain()}>", "250 2.1.5 Ok")
    say(flow, "DATA", "354 Go ahead")
    flow.ask(b"Subject: notes\r\n\r\n", bytes_for(flow, packets), Filler.TEXT)
    say(flow, "\r\n.", "250 2.0.0 Ok: queued")
    say(flow, "QUIT", "221 2.0.0 Bye")


def pop(site: Site, flow: Tcp, attempts: Sequence[Attempt]) -> Use:
    flow.open().answer(b"+OK POP3 ready\r\n")
    for attempt in attempts:
        say(flow, f"USER {attempt.user}", "+OK")
        verdict = "+OK Logged in." if attempt.accepted else "-ERR Authentication failed."
        say(flow, f"PASS {attempt.password}", verdict, penalty(flow, attempt))

    def use(_: Budget) -> None:
        say(flow, "STAT", f"+OK {site.dice.between(0, 30)} {site.dice.between(0, 90000)}")
        say(flow, "QUIT", "+OK Logging out.")

    return use


def imap(site: Site, flow: Tcp, attempts: Sequence[Attempt]) -> Use:
    flow.open().answer(b"* OK IMAP4rev1 ready\r\n")
    for number, attempt in enumerate(attempts):
        verdict = "OK Logged in" if attempt.accepted else "NO [AUTHENTICATIONFAILED] Authentication failed."
        say(
            flow,
            f"a{number} LOGIN {attempt.user} {attempt.password}",
            f"a{number} {verdict}",
            penalty(flow, attempt),
        )

    def use(_: Budget) -> None:
        say(flow, "b1 SELECT INBOX", f"* {site.dice.between(0, 900)} EXISTS\r\nb1 OK [READ-WRITE] Done")
        say(flow, "b2 LOGOUT", "* BYE\r\nb2 OK Done")

    return use

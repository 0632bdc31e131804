"""MySQL and PostgreSQL."""

from collections.abc import Sequence

from atena_models.scenarios.logins.login import Attempt, Use
from atena_models.scenarios.sites import Site
from atena_models.scenarios.wire.flows import Tcp
from atena_models.scenarios.wire.record import Budget


def _mysql_packet(number: int, body: bytes) -> bytes:
    return len(body).to_bytes(3, "little") + number.to_bytes() + body


def mysql(site: Site, flow: Tcp, attempts: Sequence[Attempt]) -> Use:
    dice, (user, _, accepted) = site.dice, attempts[-1]
    greeting = b"\n8.0.32\0\1\0\0\0%b\0\x0f\xa2\x21\2\0\0\0\0%b%b\0" % (
        b"s" * 8,
        bytes(10),
        dice.hex(12).encode(),
    )
    flow.open().answer(_mysql_packet(0, greeting))
    flow.ask(
        _mysql_packet(
            1, b"\5\xa2\0\0\0\0\0\1\x21%b%b\0\x14%b" % (bytes(23), user.encode(), dice.randbytes(20))
        )
    )
    done = b"\0\0\0\2\0\0\0"
    flow.answer(
        _mysql_packet(2, done if accepted else b"\xff\x15\4#28000Access denied for user " + user.encode())
    )

    def use(budget: Budget) -> None:
        for _ in range(1 + budget.total // 3):
            statement = f"UPDATE {site.names.word()} SET seen = NOW() WHERE id = {dice.between(1, 99999)}"
            flow.wait(dice.scale(0.001, 0.3)).ask(_mysql_packet(0, b"\3" + statement.encode()))
            flow.answer(_mysql_packet(1, done))

    return use


def _postgres_message(kind: bytes, body: bytes) -> bytes:
    return kind + (len(body) + 4).to_bytes(4) + body


def postgres(site: Site, flow: Tcp, attempts: Sequence[Attempt]) -> Use:
    dice, (user, _, accepted) = site.dice, attempts[-1]
    ready = _postgres_message(b"Z", b"I")
    flow.open().ask(_postgres_message(b"", b"\0\3\0\0user\0%b\0\0" % user.encode()))
    flow.answer(_postgres_message(b"R", b"\0\0\0\5" + dice.randbytes(4)))
    flow.ask(_postgres_message(b"p", b"md5%b\0" % dice.hex(32).encode()))
    refusal = _postgres_message(b"E", b"SFATAL\0C28P01\0Mpassword authentication failed\0\0")
    flow.answer(_postgres_message(b"R", bytes(4)) + ready if accepted else refusal)

    def use(budget: Budget) -> None:
        for _ in range(1 + budget.total // 3):
            statement = f"SELECT * FROM {site.names.word()} WHERE id = {dice.between(1, 99999)}\0"
            row = dice.hex(dice.count(8, 1200)).encode()
            reply = _postgres_message(b"D", b"\0\1" + len(row).to_bytes(4) + row)
            flow.wait(dice.scale(0.001, 0.3)).ask(_postgres_message(b"Q", statement.encode()))
            flow.answer(reply + _postgres_message(b"C", b"SELECT 1\0") + ready)

    return use

"""What every login has in common."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from atena_models.scenarios.sites import Site
from atena_models.scenarios.wire.flows import Tcp
from atena_models.scenarios.wire.record import Budget


class Attempt(NamedTuple):
    user: str
    password: str
    accepted: bool


Use = Callable[[Budget], None]  # what a user does once in


@dataclass(frozen=True)
class Login:
    port: int
    talk: Callable[[Site, Tcp, Sequence[Attempt]], Use]  # one connection, left open
    most_attempts: int  # on one connection
    packets: int  # for a connection with one attempt
    is_readable: bool = True  # whether an observer can tell success from failure


def say(flow: Tcp, command: str, reply: str, delay: float = 0) -> None:
    flow.ask(f"{command}\r\n".encode()).wait(delay).answer(f"{reply}\r\n".encode())


def penalty(flow: Tcp, attempt: Attempt) -> float:
    """Some servers make a failed login wait."""
    return 0 if attempt.accepted else (0.002, 0.02, 0.3, 1, 2.5)[flow.server.index % 5]


def base64(text: str) -> str:
    return b64encode(text.encode()).decode()

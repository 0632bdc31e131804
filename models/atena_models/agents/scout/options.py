"""The options that the policy chooses among, each described without its name, value or position."""

from dataclasses import dataclass

from atena_models.rewards.network_rules import HOSTS, MACS, SENDERS, SERVICES
from atena_parsers.table import Table

Features = list[float]
_ROLES = (HOSTS, SENDERS, SERVICES, MACS, {"outcome"}, {"event"}, {"protocol", "transport"}, {"length"})
ROLE_FEATURES = len(_ROLES)


@dataclass(frozen=True)
class Slots:
    """The shape of one head's observation."""

    options: int
    features: int


def role(table: Table, attr: str) -> Features:
    """What an attribute means in network traffic; nothing in any other table."""
    return [table.is_network and attr in attrs for attrs in _ROLES]

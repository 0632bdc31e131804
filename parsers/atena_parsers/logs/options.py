"""What a user can tell the log reader."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class LogOptions:
    mapping: Mapping[str, str] = field(default_factory=dict)  # attribute -> column; "" maps none
    date_order: DateOrder | None = None  # for dates that leave it open, such as 01/02/2024

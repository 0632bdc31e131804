"""A log's fields by role, and the account of how they were read."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from atena_parsers.column import Column, Kind, Mask
from atena_parsers.logs.column_tools import by_value, first_of
from atena_parsers.logs.fields import Field, Roles, merged
from atena_parsers.logs.mapping.aliases import is_wireshark_field, key
from atena_parsers.logs.records import Records
from atena_parsers.logs.wireshark.info import Info
from atena_parsers.schema import ATTRIBUTES

_EXCHANGE_ROLES = {"state", "packets_back", "dns_code", "http_status", "login", "reply_code", "cipher"}
_NEVER_ZERO = (
    "src_ip",
    "dst_ip",
    "name",
    "http_method",
    "http_status",
    "reply_code",
    "command",
    "arp_operation",
)
_ZEROS = ("0", "0.0")


class MappedLog:
    def __init__(self, records: Records, roles: Roles) -> None:
        self.size = records.size
        self.roles = roles
        self.fields = {role: merged(fields) for role, fields in roles.items() if role != "application"}
        self.mapping = {role: field.name for role, field in self.fields.items()}
        self.warnings: list[str] = []
        self.lossy: set[str] = set()  # attributes that do not hold all that their columns do
        self.is_packets = any(map(is_wireshark_field, records.columns))
        # A row of Zeek or Suricata holds a question together with its answer.
        self.is_exchanges = not self.is_packets and bool(_EXCHANGE_ROLES & self.fields.keys())
        self.names_originator = "origh" in key(self.mapping.get("src_ip", ""))  # as Zeek does
        self._drop_fillers()

    def _drop_fillers(self) -> None:
        """Data sets for machine learning have 0 where a row has no value."""
        fields = self.fields
        for role in _NEVER_ZERO:
            if role in fields and set(_ZEROS) & set(fields[role].sample):
                fields[role] = fields[role].without(fields[role].texts.holds(*_ZEROS))
        # 0 is also the code for success, but only beside a name that was asked for.
        if "dns_code" in fields and key(self.mapping.get("name", "")).startswith("dnsquery"):
            code = fields["dns_code"]
            fields["dns_code"] = code.without(code.texts.holds(*_ZEROS) & ~fields["name"].is_filled)

    @cached_property
    def has_info(self) -> bool:
        return "info" in self.fields and bool(self.fields["info"].sample)

    @cached_property
    def info(self) -> Info:
        return Info(self.fields["info"].texts)

    def read(self, role: str, read: Callable[[str], str | None]) -> list[Column]:
        """The role's values as `read` gives them, or no column if no field has the role."""
        return [by_value(self.fields[role].texts, read)] if role in self.fields else []

    def first(self, columns: Iterable[Column], kind: Kind = Kind.LABEL) -> Column:
        """In each row, the first value that is not null."""
        found = list(columns)
        return first_of(found) if found else Column.coded(np.zeros(self.size, np.int32), [], kind)

    def check(self, role: str, is_read: Mask, wanted: str) -> None:
        """Report the cells that the attribute could not take, and keep their column."""
        if complaint := self.fields[role].complaint(is_read, wanted):
            self.warnings.append(f"{complaint}; {role} is empty there")
            self.lossy.add(role)

    def absorbed(self) -> set[Field]:
        """The fields that need not stay under their own names, as an attribute has all their values."""
        absorbed = set()
        for role in (self.roles.keys() & ATTRIBUTES.keys()) - self.lossy:
            fields = self.roles[role]
            for place, field in enumerate(fields):
                if not any((field.is_filled & better.is_filled).any() for better in fields[:place]):
                    absorbed.add(field)
        return absorbed

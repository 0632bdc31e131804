"""A log's fields by role, and the account of how they were read."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from atena_parsers.column import Column, Kind, Mask
from atena_parsers.logs.fields import Field, by_value, first_of, merged
from atena_parsers.logs.mapping import Roles
from atena_parsers.logs.summaries import Summaries
from atena_parsers.schema import ATTRIBUTES


class MappedLog:
    def __init__(self, size: int, roles: Roles) -> None:
        self.size = size
        self.roles = roles
        self.fields = {role: merged(fields) for role, fields in roles.items() if role != "application"}
        self.mapping = {role: field.name for role, field in self.fields.items()}
        self.warnings: list[str] = []
        self.lossy: set[str] = set()  # attributes that do not hold all that their columns do

    @cached_property
    def has_summaries(self) -> bool:
        return "info" in self.fields and bool(self.fields["info"].sample)

    @cached_property
    def summaries(self) -> Summaries:
        return Summaries(self.fields["info"].texts)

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

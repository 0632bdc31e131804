"""What a team already knows: hosts and names that are harmless, and what its assets are called."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from atena_models.engine.operations import Filter
from atena_models.engine.terms import subnet
from atena_models.storage import read_small, user_config_folder
from atena_parsers.addresses import MAC_PATTERN, spelled
from atena_parsers.errors import AtenaError
from atena_parsers.table import Table

DEFAULT_FILE = "known.toml"


@dataclass(frozen=True)
class Known:
    good: tuple[str, ...] = ()  # addresses, subnets, MACs and DNS names
    names: Mapping[str, str] = field(default_factory=dict)  # address -> asset name

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        """Read the given file, or the user's own if there is one."""
        if path is None:
            path = user_config_folder() / DEFAULT_FILE
            if not path.exists():
                return cls()
        try:
            stored = tomllib.loads(read_small(path).decode("utf-8-sig"))
        except (ValueError, RecursionError) as error:
            raise AtenaError(f"{path} is not valid TOML: {error}") from None
        good, names = stored.pop("good", []), stored.pop("names", {})
        is_well_formed = isinstance(good, list) and isinstance(names, dict) and not stored
        if not is_well_formed or not all(isinstance(text, str) for text in (*good, *names.values())):
            raise AtenaError(
                f'{path}: expected only good = ["ADDRESS", ...] and, under [names], "ADDRESS" = "NAME"'
            )
        return cls(tuple(good), {spelled(address).lower(): name for address, name in names.items()})

    def exclusions(self, table: Table) -> tuple[Filter, ...]:
        if not table.is_network:
            return ()
        return tuple(Filter(_attribute_of(value), "!=", value) for value in self.good)


def _attribute_of(value: str) -> str:
    if subnet(value if "/" in value else f"{value}/0"):
        return "host"
    if re.fullmatch(MAC_PATTERN, value):
        return "mac"
    return "domain" if value.count(".") == 1 else "name"

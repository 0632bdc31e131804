"""Operations are immutable values. `str(operation)` is the one text form, which `syntax.parse` reads."""

import json
import re
from dataclasses import dataclass
from typing import ClassVar

from atena_parsers.text import printable

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "contains", "!contains", "in")
ORDERINGS = ("<", "<=", ">", ">=")
AGGREGATES = ("count", "sum", "avg", "min", "max", "distinct")
NULL_TERM = "null"
BARE_NAME = r"""[^\s"',=!<>]+"""


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=printable(text) != text).replace("\x7f", "\\u007f")


def name_text(name: str) -> str:
    return name if re.fullmatch(BARE_NAME, name) and printable(name) == name else _quoted(name)


def term_text(term: str | None) -> str:
    if term is None:
        return NULL_TERM
    is_plain = term not in ("", NULL_TERM) and term[0] not in "\"'" and term == printable(term).strip()
    return term if is_plain else _quoted(term)


@dataclass(frozen=True)
class Filter:
    """Keep the rows that match. `!=` and `!contains` keep exactly the rows that their opposites drop."""

    verb: ClassVar[str] = "filter"
    attr: str
    cmp: str
    term: str | None

    @property
    def predicate(self) -> str:
        return f"{name_text(self.attr)} {self.cmp} {term_text(self.term)}"

    def __str__(self) -> str:
        return f"filter {self.predicate}"


@dataclass(frozen=True)
class Where:
    """Keep the rows that match an expression in Wireshark's filter syntax."""

    verb: ClassVar[str] = "where"
    expression: str

    def __str__(self) -> str:
        return f"where {self.expression}"


@dataclass(frozen=True)
class Group:
    verb: ClassVar[str] = "group"
    attr: str
    agg: str = "count"
    of: str | None = None

    def __str__(self) -> str:
        aggregate = "" if self.of is None else f" {self.agg} {name_text(self.of)}"
        return f"group {name_text(self.attr)}{aggregate}"


@dataclass(frozen=True)
class Back:
    verb: ClassVar[str] = "back"

    def __str__(self) -> str:
        return "back"


@dataclass(frozen=True)
class Facet:
    verb: ClassVar[str] = "facet"
    attrs: tuple[str, ...]

    def __str__(self) -> str:
        return f"facet {','.join(map(name_text, self.attrs))}"


@dataclass(frozen=True)
class Superset:
    verb: ClassVar[str] = "superset"
    k: int = 3

    def __str__(self) -> str:
        return f"superset {self.k}"


@dataclass(frozen=True)
class Neighbors:
    verb: ClassVar[str] = "neighbors"
    attr: str

    def __str__(self) -> str:
        return f"neighbors {name_text(self.attr)}"


@dataclass(frozen=True)
class Distribution:
    verb: ClassVar[str] = "distribution"

    def __str__(self) -> str:
        return "distribution"


@dataclass(frozen=True)
class Open:
    """Make one of the sets on display, counted from 1, the current display."""

    verb: ClassVar[str] = "open"
    index: int

    def __str__(self) -> str:
        return f"open {self.index}"


SetOperation = Facet | Superset | Neighbors | Distribution
Operation = Filter | Where | Group | Back | SetOperation | Open

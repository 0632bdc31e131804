"""Read an operation from its text form."""

import json
import re
from collections.abc import Callable

from atena_models.engine.operations import (
    AGGREGATES,
    BARE_NAME,
    COMPARISONS,
    NULL_TERM,
    Back,
    Distribution,
    Facet,
    Filter,
    Group,
    Neighbors,
    Open,
    Operation,
    Superset,
    Where,
)
from atena_parsers.errors import AtenaError

_QUOTED = r"""(?:"(?:[^"\\]|\\.)*"|'[^']*')"""
_NAME = rf"(?:{_QUOTED}|{BARE_NAME})"
_COMPARISON = r"==|!=|<=|>=|<|>|(?<![^\s\"'])(?:!?contains|in)(?=\s)"
_COUNT = r"[1-9][0-9]{0,8}"


def _unquoted(text: str) -> str:
    if not re.fullmatch(_QUOTED, text):
        return text
    if text[0] == "'":
        return text[1:-1]
    try:
        return str(json.loads(text, strict=False))
    except ValueError:
        raise AtenaError(f"bad escape in {text}; write a backslash twice, or use single quotes") from None


def _filter(attr: str, cmp: str, term: str) -> Filter:
    return Filter(_unquoted(attr), cmp.lower(), None if term == NULL_TERM else _unquoted(term))


def _group(attr: str, agg: str | None, of: str | None) -> Group:
    if agg is None or agg.lower() == "count":
        return Group(_unquoted(attr))
    if of is None:
        raise AtenaError(f"{agg} needs an attribute, as in: group {attr} {agg} length")
    return Group(_unquoted(attr), agg.lower(), _unquoted(of))


def _facet(names: str) -> Facet:
    return Facet(tuple(map(_unquoted, re.findall(_NAME, names))))


# For each verb: its usage, the pattern of what follows it, and what builds it from the pattern's groups.
GRAMMAR: dict[str, tuple[str, str, Callable[..., Operation]]] = {
    "filter": (
        f"filter ATTR {'|'.join(COMPARISONS)} TERM",
        rf"({_NAME})\s*({_COMPARISON})\s*([^\s=].*|(?<=\s)=.*)",
        _filter,
    ),
    "group": (
        f"group ATTR [{'|'.join(AGGREGATES)} ATTR]",
        rf"({_NAME})(?:\s+({'|'.join(AGGREGATES)})(?:\s+({_NAME}))?)?",
        _group,
    ),
    "back": ("back", "", Back),
    "where": ("where WIRESHARK-FILTER", "(.+)", Where),
    "facet": ("facet ATTR[,ATTR...]", rf"({_NAME}(?:\s*,\s*{_NAME})*)", _facet),
    "superset": ("superset [K]", f"({_COUNT})?", lambda k: Superset(int(k)) if k else Superset()),
    "neighbors": ("neighbors ATTR", f"({_NAME})", lambda attr: Neighbors(_unquoted(attr))),
    "distribution": ("distribution", "", Distribution),
    "open": ("open N", f"({_COUNT})", lambda index: Open(int(index))),
}


def parse(text: str) -> Operation:
    verb, *rest = text.strip().split(maxsplit=1) or [""]
    if verb.lower() not in GRAMMAR:
        raise AtenaError(f"unknown operation {verb!r}; choose from {', '.join(GRAMMAR)}")
    usage, pattern, build = GRAMMAR[verb.lower()]
    found = re.fullmatch(pattern, "".join(rest), re.IGNORECASE | re.DOTALL)
    if found is None:
        raise AtenaError(f"cannot read {text.strip()!r}; expected: {usage}")
    return build(*found.groups())

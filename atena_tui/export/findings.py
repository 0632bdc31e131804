"""What every form of a session says about its findings."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from atena_models.agents.agent import Agent, Finding
from atena_models.engine.conditions import AllOf, AnyOf, Condition
from atena_models.engine.operations import Filter
from atena_models.engine.terms import split_list
from atena_models.exploration.exploration import Exploration
from atena_models.words.phrases import Names, counted
from atena_tui.clock import Clock
from atena_tui.export.subject import Statement
from atena_tui.export.wireshark import WiresharkFilter, wireshark_filter

_MOST_PARTIES = 8


def alarming(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity != "low"]


def verdict(exploration: Exploration, findings: Sequence[Finding]) -> str:
    """An agent that never looks for findings must not sound like an all-clear."""
    if count := len(alarming(findings)):
        return f"{count} finding{' needs' if count == 1 else 's need'} a look."
    if type(exploration.agent).findings is Agent.findings or not exploration.table.is_network:
        return "This session did not look for incidents."
    return "Nothing stands out."


def hidden_words(exploration: Exploration) -> str:
    count = exploration.hidden_rows
    return f"{counted(count, 'row')} hidden as known-good" if count else ""


def filter_of(exploration: Exploration, finding: Finding) -> WiresharkFilter | None:
    if not exploration.table.is_network:
        return None
    own = tuple(condition for condition in finding.conditions if condition not in exploration.exclusions)
    return wireshark_filter(exploration.table, own, exploration.exclusions)


def when(finding: Finding, clock: Clock) -> str:
    return clock.span(finding.first, finding.last) if finding.first and finding.last else ""


def parties(addresses: Sequence[str], names: Names, most: int = _MOST_PARTIES) -> str:
    shown = [f"{a} ({names[a]})" if a in names else a for a in addresses[:most]]
    return ", ".join(shown) + f" and {len(addresses) - most:,} more" * (len(addresses) > most)


def facts(exploration: Exploration, finding: Finding, clock: Clock) -> list[tuple[str, str]]:
    step = "" if finding.step is None else f", step {finding.step}"
    pairs = [
        ("Actors", parties(finding.actors, exploration.names)),
        ("Targets", parties(finding.targets, exploration.names)),
        ("When", when(finding, clock)),
        ("Outcome", finding.outcome),
        ("Evidence", counted(finding.rows, "row") + step),
    ]
    return [(name, value) for name, value in pairs if value]


def indicators(findings: Sequence[Finding]) -> Statement:
    """The actors and names of the findings of medium or high severity, one a line. Victims are left out."""
    found = [text for f in alarming(findings) for text in (*f.actors, *_names(AllOf(f.conditions)))]
    # A list like this is fed to shells, firewalls and spreadsheets, so it holds nothing that they obey.
    safe = (re.sub("^-", "%2D", quote(text, ":/", errors="replace")).replace("~", "%7E") for text in found)
    text = "\n".join(dict.fromkeys(filter(None, safe)))
    return Statement(text, note="" if text else "No finding of medium or high severity, so no indicators.")


def _names(condition: Condition) -> Iterator[str]:
    match condition:
        case AllOf(parts) | AnyOf(parts):
            for part in parts:
                yield from _names(part)
        case Filter("name" | "domain", "==" | "in" as cmp, str(term)):
            yield from split_list(term) if cmp == "in" else [term]

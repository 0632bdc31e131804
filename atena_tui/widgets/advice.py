"""What the agent has to say: its findings and its suggestions."""

from collections.abc import Sequence

from rich.text import Text

from atena_models.agents.agent import Finding, Proposal
from atena_tui.clock import Clock
from atena_tui.widgets.text import BAD, NOTED, QUIET, STRONG, hanging, plain, spread, wrapped

_SEVERITY_STYLES = {"high": f"{STRONG} {BAD}", "medium": f"{STRONG} {NOTED}", "low": QUIET}
_SEVERITY_WORDS = {"high": "HIGH", "medium": "MED", "low": "low"}
_TARGETS_NAMED = 4


def finding(found: Finding, clock: Clock, width: int, *, in_full: bool) -> list[Text]:
    severity = _SEVERITY_WORDS.get(found.severity, found.severity)
    lead = plain(f"{severity:<4} ", _SEVERITY_STYLES.get(found.severity, ""))
    if not in_full:
        return hanging(lead, plain(found.summary), width, 3)
    more = len(found.targets) - _TARGETS_NAMED
    facts = {
        "actor": ", ".join(found.actors),
        "target": ", ".join(found.targets[:_TARGETS_NAMED]) + (f" and {more:,} more" if more > 0 else ""),
        "when": clock.span(found.first, found.last) if found.first and found.last else "",
        "result": "" if found.outcome in found.summary else found.outcome,
    }
    lines = [*hanging(lead, plain(found.kind, STRONG), width), *wrapped(plain(found.summary), width, 8)]
    for name, fact in facts.items():
        lines += hanging(plain(f"{name:<7}", QUIET), plain(fact), width, 4) if fact else []
    return [*lines, Text()]


def proposals(offered: Sequence[Proposal], width: int) -> list[list[Text]]:
    entries = []
    for proposal in offered:
        chance = plain("" if proposal.probability is None else f"{proposal.probability:.0%}", QUIET)
        first, *rest = wrapped(plain(str(proposal.operation)), width - chance.cell_len - 1, 3)
        entries.append([spread(first, chance, width), *rest])
    return entries

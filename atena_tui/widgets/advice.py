"""What the agent has to say: its findings and its suggestions."""

import re
from collections.abc import Sequence

from rich.text import Text

from atena_models.agents.agent import Finding, Proposal
from atena_tui.desk.view import View
from atena_tui.export.findings import parties, when
from atena_tui.widgets.text import BAD, KEY, NOTED, QUIET, STRONG, flowing, plain, spread, wrapped

_SEVERITY_STYLES = {"high": f"{STRONG} {BAD}", "medium": f"{STRONG} {NOTED}", "low": QUIET}
_SEVERITY_WORDS = {"high": "HIGH", "medium": "MED", "low": "low"}
_PARTIES_NAMED = 4
_LONGEST_HEDGE = len("Looks like an ")


def finding(found: Finding, view: View, width: int, *, in_full: bool) -> list[Text]:
    """What it looks like and when; in full, who and whom; then what was done and how it went."""
    severity = _SEVERITY_WORDS.get(found.severity, found.severity)
    lead = plain(f"{severity:<4} ", _SEVERITY_STYLES.get(found.severity, ""))
    room = width - lead.cell_len
    title, _, deed = found.summary.partition(": ")
    if not deed or len(title) > len(found.kind) + _LONGEST_HEDGE:
        title, deed = found.kind, found.summary
    heading, time = plain(title, STRONG), plain(when(found, view.clock))
    if heading.cell_len + time.cell_len + 2 <= room:
        lines = [spread(heading, time, room)]
    else:
        lines = [*wrapped(heading, room, 2), *(wrapped(time, room) if time and in_full else [])]
    if in_full:
        roles = {"actor": found.actors, "target": found.targets}
        named = [(role, parties(hosts, view.names, _PARTIES_NAMED)) for role, hosts in roles.items() if hosts]
        lines += flowing(named, room, KEY)
    for sentence in re.split(r"(?<=\.) ", deed, maxsplit=2) if in_full else [deed]:
        lines += wrapped(plain(sentence), room, 6 if in_full else 2)
    if in_full and not all(part in found.summary for part in found.outcome.split("; ")):
        lines += flowing([("result", found.outcome)], room)
    return [lead + lines[0], *(Text(" " * lead.cell_len) + line for line in lines[1:])]


def chance_of(proposal: Proposal) -> str:
    if proposal.probability is None:
        return ""
    return "<1%" if proposal.probability < 0.005 else f"{proposal.probability:.0%}"


def proposals(offered: Sequence[Proposal], width: int) -> list[list[Text]]:
    entries = []
    for proposal in offered:
        chance = plain(chance_of(proposal), QUIET)
        first, *rest = wrapped(plain(str(proposal.operation)), width - chance.cell_len - 1, 3)
        entries.append([spread(first, chance, width), *rest])
    return entries

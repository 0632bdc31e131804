"""What an incident report says, as blocks that Markdown, HTML and notebooks each set in their own way.

Blocks hold raw text from the input. Escaping it is the setter's job.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np

from atena_models.agents.agent import Finding
from atena_models.engine.display import Display
from atena_models.engine.selection import Selection
from atena_models.engine.sheet import Sheet
from atena_models.exploration.exploration import ANALYST, Exploration, Step
from atena_models.words.phrases import counted
from atena_parsers.column import Kind
from atena_tui.activity import TimeScale, time_attribute
from atena_tui.clock import Clock
from atena_tui.export.findings import facts, filter_of, hidden_words, indicators, verdict
from atena_tui.export.session import preview
from atena_tui.export.subject import Subject
from atena_tui.export.tables import clipped

TIMELINE_BINS = 64
_SHOWN_ROWS, _SHOWN_GROUPS = 5, 8
_LONGEST_SENTENCE = 2000
# A report travels further than the capture, and nobody chose the rows that it quotes.
_LOGIN = r"(?:PASS:?|AUTH \S+|\S+ LOGIN \S+) "
_PARAMETER = r"((?:pass|passwd|password|pwd|secret|token|api_?key|community)=)[^&\s]+"
_SASL_LINE = r"(^C: )(?!STARTTLS$)[a-z0-9+/]{6,}={0,2}$"
_SECRET_IN_CELL = re.compile(rf"((?:^|: ){_LOGIN})\S.*|{_SASL_LINE}|{_PARAMETER}", re.IGNORECASE)
_SECRET_IN_SENTENCE = re.compile(rf"(\b(?:Request|C): {_LOGIN})\S.*|{_PARAMETER}", re.IGNORECASE)


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    severity: str | None = None


@dataclass(frozen=True)
class Paragraph:
    text: str
    role: str = "plain"  # or verdict, warning, note, aside


@dataclass(frozen=True)
class Facts:
    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Code:
    lines: Sequence[str]


@dataclass(frozen=True)
class Grid:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[bool]
    bars: Sequence[float] = ()  # a share of the largest, for each row


@dataclass(frozen=True)
class Lane:
    label: str
    counts: Sequence[int]
    severity: str | None = None


@dataclass(frozen=True)
class Timeline:
    first: str
    last: str
    lanes: Sequence[Lane]


@dataclass(frozen=True)
class Shown:
    """A display's first rows. A notebook computes the display instead."""

    display: Display
    grid: Grid
    more: str


Block = Heading | Paragraph | Facts | Code | Grid | Timeline | Shown


def report_of(subject: Subject) -> list[Block]:
    exploration, clock = subject.exploration, subject.request.clock
    findings = exploration.findings()
    blocks: list[Block] = [
        Heading(1, f"Incident report: {PurePath(exploration.table.provenance.name).name}"),
        Paragraph(verdict(exploration, findings), "verdict"),
        *(Paragraph(f"Warning: {text}", "warning") for text in exploration.table.provenance.warnings),
    ]
    sections = {
        "Findings": _findings(exploration, findings, clock),
        "Timeline": _timeline(exploration, findings, clock),
        "Indicators": [Code(listed.splitlines())] if (listed := indicators(findings).text) else [],
        "Marked rows": _marks(exploration, clock),
        "Steps": _steps(exploration, clock),
        "Input": _inputs(subject),
    }
    for title, section in sections.items():
        if content := list(section):
            blocks += [Heading(2, title), *content]
    return blocks


def _findings(exploration: Exploration, findings: Sequence[Finding], clock: Clock) -> Iterator[Block]:
    for number, finding in enumerate(findings, 1):
        yield Heading(3, f"Finding {number}: {finding.kind}", finding.severity)
        yield Paragraph(_sentence(finding.summary))
        told = facts(exploration, finding, clock)
        yield Facts([(name, _sentence(value)) for name, value in told])
        if found := filter_of(exploration, finding):
            is_printed = found.exact and len(found.text) <= _LONGEST_SENTENCE
            if is_printed:
                yield from (Paragraph("Wireshark filter, exact for this file:", "aside"), Code([found.text]))
            if found.gist and not (is_printed and found.gist == found.text):
                yield from (Paragraph("Wireshark filter, approximate:", "aside"), Code([found.gist]))


def _timeline(exploration: Exploration, findings: Sequence[Finding], clock: Clock) -> Iterator[Block]:
    attribute, whole = time_attribute(exploration.table), exploration.session.root.display.selection
    if attribute is None:
        return
    scale = TimeScale(exploration.table, attribute)
    if (everything := scale.activity(Selection.of(exploration.table))) is None:
        return
    lanes, moments = [Lane("All rows", everything.resampled(TIMELINE_BINS))], []
    for number, finding in enumerate(findings, 1):
        if activity := scale.activity(whole.where(*finding.conditions)):
            lanes.append(Lane(f"Finding {number}", activity.resampled(TIMELINE_BINS), finding.severity))
            moments.append((activity, f"Finding {number}: {finding.kind}"))
    yield Timeline(str(clock.read(everything.first)), str(clock.read(everything.last)), lanes)
    if moments:
        moments.sort(key=lambda moment: moment[0].start)
        rows = [(str(clock.read(when.first)), str(clock.read(when.last)), what) for when, what in moments]
        yield Grid(("From", "To", "What"), rows, [False] * 3)


def _without(secret: re.Pattern[str], text: str) -> str:
    """A match keeps its one group, which leads up to the secret."""
    return secret.sub(lambda found: f"{found[found.lastindex or 0]}(hidden)", text)


def _sentence(text: str) -> str:
    return clipped(_without(_SECRET_IN_SENTENCE, text), _LONGEST_SENTENCE)


def _cell(text: str | None, kind: Kind, clock: Clock) -> str:
    if text and kind is Kind.TIME:
        return str(clock.read(text, "milliseconds"))
    return clipped(_without(_SECRET_IN_CELL, text or ""))


def _grid(sheet: Sheet, most: int, clock: Clock) -> Grid:
    columns = [sheet.column(name, 0, most) for name in sheet.columns]
    cells = [[_cell(text, column.kind, clock) for text in column.texts().to_pylist()] for column in columns]
    numeric = [column.kind is Kind.NUMBER for column in columns]
    return Grid(list(map(clipped, sheet.columns)), list(zip(*cells, strict=True)), numeric)


def _shown(display: Display, sheet: Sheet, clock: Clock) -> Shown:
    groups = display.groups
    is_rows = groups is None and display.sets is None
    grid = _grid(sheet, _SHOWN_ROWS if is_rows else _SHOWN_GROUPS, clock)
    if not is_rows and len(sheet):
        name = groups.count_name if groups and display.sets is None else "count"
        sizes = sheet.column(name, 0, len(grid.rows)).to_arrow().to_pylist()
        grid = replace(grid, bars=[size / max(*sizes, 1) for size in sizes])
    rest = len(sheet) - len(grid.rows)
    return Shown(display, grid, f"And {rest:,} more." if rest else "")


def _marks(exploration: Exploration, clock: Clock) -> Iterator[Block]:
    if rows := sorted(exploration.marks):
        table = exploration.table
        columns = (
            ("number", "time", "src_ip", "dst_ip", "protocol", "info") if table.is_network else table.shown
        )
        grid = _grid(Sheet(table, np.array(rows), columns), len(rows), clock)
        noted = [(*cells, exploration.marks[row]) for cells, row in zip(grid.rows, rows, strict=True)]
        yield Grid([*grid.columns, "note"], noted, [*grid.numeric, False])


def _steps(exploration: Exploration, clock: Clock) -> Iterator[Block]:
    notes = dict(exploration.notes)  # each is told once, where its display first appears
    if note := notes.pop(exploration.session.root.id, None):
        yield Paragraph(f"Note: {note}", "note")
    last = exploration.session.root
    for step in exploration.steps:
        yield Heading(3, clipped(_sentence(f"Step {step.number}: {step.operation}")))
        yield Paragraph(_sentence(clock.reworded(step.caption)))
        yield Paragraph(_origin(step, exploration.steps, jumped=step.source is not last), "aside")
        if note := notes.pop(step.node.id, None):
            yield Paragraph(f"Note: {note}", "note")
        if step.operation.verb != "back":
            yield _shown(step.node.display, preview(exploration, step), clock)
        last = step.node


def _origin(step: Step, steps: Sequence[Step], *, jumped: bool) -> str:
    earlier = next((f"step {s.number}" for s in steps if s.node is step.source and s.node.parent), "all rows")
    taker = "the analyst" if step.by == ANALYST else f"the {step.by} agent"
    return f"Taken by {taker}{f', from {earlier}' * jumped}."


def _inputs(subject: Subject) -> Iterator[Block]:
    exploration, table = subject.exploration, subject.exploration.table
    pairs = [("Format", table.provenance.format), ("Rows", f"{len(table):,}")]
    if left_out := table.provenance.left_out:
        pairs.append(("Not read", f"{counted(left_out, 'row')}; read only {subject.request.reading.part}"))
    if mapping := table.provenance.mapping:
        pairs.append(("Columns", ", ".join(f"{attribute} from {column}" for attribute, column in mapping)))
    if hidden := hidden_words(exploration):
        pairs.append(("Left out", f"{hidden}: {', '.join(str(f.term) for f in exploration.exclusions)}"))
    pairs.append(("Agent", f"{exploration.agent.name}, seed {exploration.seed}"))
    for file in subject.inputs:
        pairs += [("File", file.path), ("SHA-256", file.sha256)]
    if not subject.inputs:
        pairs.append(("SHA-256", "not known, because the input was not a file"))
    yield Facts(pairs)

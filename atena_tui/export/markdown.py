"""A report as Markdown. Any word that a renderer could obey or turn into a link is set as code."""

import re
from collections.abc import Iterable, Sequence

from atena_parsers.text import printable
from atena_tui.export.report import Block, Code, Facts, Grid, Heading, Paragraph, Shown, Timeline

_PLAIN_WORD = re.compile(r"[^\W_](?:[^\W_]|[%',/-]|(?<=\d)\.(?=\d+%?$)|_(?=[^\W_]))*")
_TIME_OF_DAY = re.compile(r"\d\d:\d\d:\d\d(\.\d+)?")
_WORD = re.compile(r"(\(?)([^\s(]*\(\S*\)|\S+?)([),.;:?]*)(?=\s|$)")
_HARMLESS_ALONE = ("/", "==", "!=")
_LEVELS = "▁▂▃▄▅▆▇█"
_BAR_WIDTH = 20


def _fence(text: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", text)), default=0))


def _word(found: re.Match[str]) -> str:
    before, word, after = found.groups()
    if _PLAIN_WORD.fullmatch(word) or _TIME_OF_DAY.fullmatch(word) or word in _HARMLESS_ALONE:
        return found[0]
    gap, fence = " " * ("`" in word), _fence(word, 1)
    return f"{before}{fence}{gap}{word}{gap}{fence}{after}"


def inline(text: str) -> str:
    return _WORD.sub(_word, printable(text).strip())


def _row(cells: Iterable[str]) -> str:
    # Renderers disagree on an escaped bar inside code, so none is written.
    return "| " + " | ".join(inline(cell.replace("|", "\\x7c")) for cell in cells) + " |"


def _grid(grid: Grid) -> str:
    rules = ["--:" if numeric else "---" for numeric in grid.numeric] + ["---"] * bool(grid.bars)
    bars = [f" {'█' * max(round(share * _BAR_WIDTH), 1)} |" for share in grid.bars] or [""] * len(grid.rows)
    lines = [_row(grid.columns) + " |" * bool(grid.bars), f"|{'|'.join(rules)}|"]
    return "\n".join(lines + [_row(row) + bar for row, bar in zip(grid.rows, bars, strict=True)])


def _code(lines: Sequence[str]) -> str:
    text = "\n".join(map(printable, lines))
    return f"{_fence(text, 3)}\n{text}\n{_fence(text, 3)}"


def _timeline(timeline: Timeline) -> str:
    lines = [f"{timeline.first} to {timeline.last}; each line has its own scale"]
    for lane in timeline.lanes:
        peak = max(lane.counts)
        chart = "".join(_LEVELS[(n * len(_LEVELS) - 1) // peak] if n else " " for n in lane.counts)
        lines.append(f"{lane.label:<11}|{chart}| peak {peak:,}")
    return _code(lines)


def markdown_of(block: Block) -> str:
    match block:
        case Heading(level, text, severity):
            return f"{'#' * level} {inline(text)}" + (f" ({inline(severity)})" if severity else "")
        case Paragraph(text, role):
            forms = {"verdict": "**{}**", "warning": "> {}", "note": "> {}"}
            return forms.get(role, "{}").format(inline(text))
        case Facts(pairs):
            return "\n".join(f"- **{name}:** {inline(value)}" for name, value in pairs)
        case Code(lines):
            return _code(lines)
        case Grid():
            return _grid(block)
        case Timeline():
            return _timeline(block)
        case Shown(_, grid, more):
            return f"{_grid(grid)}\n\n{more}".rstrip()


def markdown_report(blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(markdown_of, blocks)) + "\n"

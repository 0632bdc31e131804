"""A report as one HTML file that runs no script and loads nothing."""

import html
from collections.abc import Sequence
from pathlib import Path

from atena_parsers.text import printable
from atena_tui.export.report import Block, Code, Facts, Grid, Heading, Paragraph, Shown, Timeline

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
_LONGEST_PHRASE, _LONGEST_WORD = 16, 45  # an IPv6 address is never broken
_CHART_LEFT, _CHART_WIDTH, _CHART_RIGHT, _LANE_HEIGHT, _LANE_GAP = 80, 800, 90, 36, 12
_BAR_WIDTH = 200


def _text(text: str) -> str:
    return html.escape(printable(text))


def _cell(tag: str, text: str, numeric: bool) -> str:
    wraps = len(text) > (_LONGEST_PHRASE if " " in text else _LONGEST_WORD)
    style = ' class="number"' if numeric else ' class="long"' * wraps
    return f"<{tag}{style}>{_text(text)}</{tag}>"


def _bar(share: float) -> str:
    shape = f'<rect width="{max(share * _BAR_WIDTH, 1):.0f}" height="10"/>'
    return f'<td><svg class="all" width="{_BAR_WIDTH}" height="10" aria-hidden="true">{shape}</svg></td>'


def _grid(grid: Grid) -> str:
    def row(tag: str, cells: Sequence[str], bar: str) -> str:
        return f"<tr>{''.join(_cell(tag, *pair) for pair in zip(cells, grid.numeric, strict=True))}{bar}</tr>"

    bars = list(map(_bar, grid.bars)) or [""] * len(grid.rows)
    body = "\n".join(row("td", cells, bar) for cells, bar in zip(grid.rows, bars, strict=True))
    head = row("th", grid.columns, "<th></th>" * bool(grid.bars))
    return f'<div class="scroll"><table>\n{head}\n{body}\n</table></div>'


def _timeline(timeline: Timeline) -> str:
    parts, base, right = [], 0, _CHART_LEFT + _CHART_WIDTH
    for lane in timeline.lanes:
        base += _LANE_GAP + _LANE_HEIGHT
        peak, step = max(lane.counts), _CHART_WIDTH / len(lane.counts)
        heights = {place: max(n / peak * _LANE_HEIGHT, 2) for place, n in enumerate(lane.counts) if n}
        bars = "".join(
            f'<rect x="{_CHART_LEFT + place * step:.1f}" y="{base - height:.1f}" '
            f'width="{step - 1.5:.1f}" height="{height:.1f}"/>'
            for place, height in heights.items()
        )
        parts += [
            f'<text x="0" y="{base}">{_text(lane.label)}</text>',
            f'<line x1="{_CHART_LEFT}" x2="{right}" y1="{base}" y2="{base}"/>',
            f'<g class="{_text(lane.severity or "all")}">{bars}</g>',
            f'<text x="{right + 10}" y="{base}">peak {peak:,}</text>',
        ]
    parts += [
        f'<text x="{_CHART_LEFT}" y="{base + 20}">{_text(timeline.first)}</text>',
        f'<text x="{right}" y="{base + 20}" text-anchor="end">{_text(timeline.last)}</text>',
    ]
    frame = f'viewBox="0 0 {right + _CHART_RIGHT} {base + 28}" role="img" aria-label="Rows over time"'
    return "\n".join([f'<svg class="timeline" {frame}>', *parts, "</svg>"])


def _html_of(block: Block) -> str:
    match block:
        case Heading(level, text, severity):
            badge = f' <span class="badge {_text(severity)}">{_text(severity)}</span>' if severity else ""
            return f"<h{level}>{_text(text)}{badge}</h{level}>"
        case Paragraph(text, role):
            return f'<p class="{role}">{_text(text)}</p>'
        case Facts(pairs):
            items = "".join(f"<dt>{_text(name)}</dt><dd>{_text(value)}</dd>" for name, value in pairs)
            return f"<dl>{items}</dl>"
        case Code(lines):
            return "<pre>" + "\n".join(map(_text, lines)) + "</pre>"
        case Grid():
            return _grid(block)
        case Timeline():
            return _timeline(block)
        case Shown(_, grid, more):
            return _grid(grid) + f'<p class="aside">{more}</p>' * bool(more)


def html_report(blocks: Sequence[Block]) -> str:
    title = next(block.text for block in blocks if isinstance(block, Heading))
    lines = [
        "<!DOCTYPE html>",
        '<html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(title)}</title>",
        f"<style>\n{Path(__file__).with_name('report.css').read_text('utf-8')}</style>",
        "</head><body>",
        *map(_html_of, blocks),
        "</body></html>\n",
    ]
    return "\n".join(lines)

"""Styled lines that fit a width. Text is never parsed as markup, and an address is never cut."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from atena_parsers.text import printable

ACCENT, QUIET, STRONG, GOOD, BAD, NOTED = "cyan", "dim", "bold", "green", "red", "magenta"
KEY = f"{STRONG} {ACCENT}"
_ADDRESS = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}|(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{0,4}", re.IGNORECASE)
_LONGEST_ADDRESS = 45
_WRAPPER = Console(width=80)


def plain(text: str, style: str = "") -> Text:
    """Text from anywhere, made harmless."""
    return Text.assemble((printable(text), style))


def shortened(text: str, width: int) -> str:
    """At most `width` cells. Half an address would read as another host, so it goes whole."""
    if cell_len(text) <= width:
        return text
    kept = len(set_cell_size(text, max(width - 1, 0)).rstrip())
    for address in _ADDRESS.finditer(text, 0, kept + _LONGEST_ADDRESS):
        if address.start() < kept < address.end():
            kept = address.start()
    return text[:kept] + "…" * (width > 0)


def fitted(line: Text, width: int) -> Text:
    if line.cell_len <= width:
        return line
    return line[: max(len(shortened(line.plain, width)) - 1, 0)] + "…" * (width > 0)


def padded(line: Text, width: int) -> Text:
    line = fitted(line, width)
    return line + " " * (width - line.cell_len)


def wrapped(text: Text, width: int, most: int | None = None) -> list[Text]:
    width = max(width, 2)
    if text.cell_len <= width:
        return [text]
    lines = list((text if most is None else text[: width * (most + 1)]).wrap(_WRAPPER, width))
    for line in lines:
        line.rstrip()
    if most is not None and len(lines) > most:
        lines[most - 1 :] = [fitted(lines[most - 1] + " …", width)]
    return lines


def hanging(lead: Text, body: Text, width: int, most: int | None = None) -> list[Text]:
    """`body` wrapped beside `lead`."""
    first, *rest = wrapped(body, width - lead.cell_len, most)
    return [Text.assemble(lead, first), *(Text.assemble(" " * lead.cell_len, line) for line in rest)]


def flowing(fields: Iterable[tuple[str, str]], width: int, style: str = "") -> list[Text]:
    """Named values side by side, as many to a line as fit."""
    lines: list[Text] = []
    for name, value in fields:
        pair = Text.assemble(plain(name, QUIET), " ", plain(value, style))
        if lines and lines[-1].cell_len + pair.cell_len + 3 <= width:
            lines[-1] += Text.assemble("   ", pair)
        else:
            lines += wrapped(pair, width, 6)
    return lines


def spread(left: Text, right: Text, width: int) -> Text:
    """One line with `right` at its far end."""
    return Text.assemble(padded(left, max(width - right.cell_len - 1, 0)), " ", right)


def rule(title: Text | str, note: Text | str, width: int, *, focused: bool = False) -> Text:
    """A pane's heading. The line is heavier, as well as coloured, where the keys go."""
    stroke, style = ("━", ACCENT) if focused else ("─", QUIET)
    right = Text.assemble(" ", note, " ") if note else Text()
    title = plain(title, STRONG) if isinstance(title, str) else title
    left = Text.assemble(" ", fitted(title, max(width - right.cell_len - 4, 1)), " ")
    fill = stroke * (width - left.cell_len - right.cell_len - 2)
    return Text.assemble((stroke, style), left, (fill, style), right, (stroke, style))


def hints(pairs: Iterable[tuple[str, str]], width: int) -> Text:
    """Keys and what they do: as many as fit, and always the last."""
    parts = [Text.assemble((key, KEY), " ", (meaning, QUIET)) for key, meaning in pairs]
    while len(parts) > 1 and sum(part.cell_len + 2 for part in parts) - 2 > width:
        del parts[-2]
    return Text("  ").join(parts)


def side_by_side(columns: Sequence[Sequence[Text]], width: int, gap: int = 3) -> list[Text]:
    rows = zip_longest(*columns, fillvalue=Text())
    return [Text(" " * gap).join(padded(cell, width) for cell in row) for row in rows]

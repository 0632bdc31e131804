"""The help page: every key by topic, then the operations."""

from collections.abc import Sequence
from itertools import groupby

from rich.text import Text

from atena_models.engine.syntax import GRAMMAR
from atena_tui.widgets.text import KEY, QUIET, STRONG, hanging, plain, side_by_side

_COLUMN, _GAP = 38, 2
_EXAMPLES = (
    ": filter dst_port in 22,3389",
    ": group src_ip distinct dst_port",
    "/ ip.addr == 10.0.0.0/8 && !(tcp.port == 443 || dns)",
)


def help_page(keys: Sequence[tuple[str, str, str]], width: int) -> list[Text]:
    """`keys` are a topic, the keys as they are written, and what they do."""
    count = min(max((width + _GAP) // (_COLUMN + _GAP), 1), 3)
    room = (width + _GAP) // count - _GAP
    blocks = []
    for topic, grouped in groupby(keys, lambda row: row[0]):
        rows = list(grouped)
        widest = max(len(key) for _, key, _ in rows) + 1
        lines = [
            line
            for _, key, title in rows
            for line in hanging(plain(key.ljust(widest), KEY), plain(title), room)
        ]
        blocks.append([plain(topic, f"{STRONG} underline"), *lines, Text()])
    columns: list[list[Text]] = [[] for _ in range(count)]
    for block in blocks:
        min(columns, key=len).extend(block)
    usages = [line for usage, _, _ in GRAMMAR.values() for line in hanging(Text(), plain(usage), width)]
    examples = [plain(example, QUIET) for example in _EXAMPLES]
    return [
        *side_by_side(columns, room, _GAP),
        plain("Operations", f"{STRONG} underline"),
        *usages,
        Text(),
        *examples,
    ]

"""Bars and sparklines made of block characters."""

import math
from collections.abc import Sequence

_EIGHTHS_HIGH = " ▁▂▃▄▅▆▇█"


def meter(share: float, width: int) -> str:
    """A bar that stays apart from the ones above and below it. Anything above nothing is visible."""
    return ("■" * math.ceil(min(max(share, 0.0), 1.0) * width)).ljust(width)


def columns(values: Sequence[float], height: int = 1) -> list[str]:
    """One column a value, scaled to the largest; the top line first."""
    peak = max(values, default=0) or 1
    eighths = [math.ceil(value / peak * height * 8) for value in values]
    levels = range(height - 1, -1, -1)
    return ["".join(_EIGHTHS_HIGH[min(max(n - 8 * level, 0), 8)] for n in eighths) for level in levels]

"""Compaction gain for groupings and deviation for filters, each scaled into 0..1."""

import math
from collections.abc import Collection

import numpy as np

from atena_models.engine.selection import Selection
from atena_models.engine.vector import Floats, core_attributes, spread
from atena_parsers.column import Codes, Kind

HALF_SUPPORT_ROWS = 20
HALF_DEVIATION_BITS = 1.0


def support(rows: int) -> float:
    """Discounts tiny results, which deviate by chance: 0 for one row, a half for about twenty."""
    return max(rows - 1, 0) / (rows - 1 + HALF_SUPPORT_ROWS)


def compaction(rows: int, groups: int) -> float:
    """Rows per group on a log scale. Nil for one group or one group a row, greatest for a few."""
    if not 1 < groups < rows:
        return 0.0
    return math.log(rows / groups) / math.log(rows) * (1 - groups**-2) * support(rows)


def deviation(selection: Selection, filtered: Collection[str]) -> float:
    """Mean KL divergence from the whole table, over the attributes that were not filtered on."""
    bits = [kl for attr, kl in divergences(selection).items() if attr not in filtered]
    mean = sum(bits) / len(bits) if bits else 0.0
    return mean / (mean + HALF_DEVIATION_BITS) * support(len(selection))


def divergences(selection: Selection) -> dict[str, float]:
    """KL divergence in bits of each attribute's distribution here from that in the whole."""
    return selection.remembered(_divergences)


def _divergences(selection: Selection) -> dict[str, float]:
    found = {}
    for attr, (codes, surprise) in selection.whole.remembered(_surprises).items():
        bits = surprise.take(codes.take(selection.sample))
        cross_entropy = float(bits.sum()) / max(len(bits), 1)
        found[attr] = max(cross_entropy - spread(selection, attr).entropy, 0.0)
    return found


def _surprises(whole: Selection) -> dict[str, tuple[Codes, Floats]]:
    """-log2 of each value's share. Times, prose and unique columns deviate in any subset, so have none."""
    found = {}
    for attr in core_attributes(whole.table):
        if whole.table.kind(attr) in (Kind.TIME, Kind.PROSE) or spread(whole, attr).is_unique:
            continue
        shares = np.maximum(whole.counts(attr), 1) / max(len(whole), 1)
        found[attr] = whole.table.column(attr).codes, -np.log2(shares)
    return found

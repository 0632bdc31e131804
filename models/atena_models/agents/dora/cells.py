"""A table's attributes cut into cells that share one numbering, so that one count covers them all."""

import numpy as np

from atena_models.engine.selection import Selection
from atena_models.engine.sets.distribution import compared, overall_bins
from atena_models.engine.vector import Floats, core_attributes, spread
from atena_parsers.arrays import Ids
from atena_parsers.column import Kind, Rows

_NETWORK_ATTRIBUTES = (
    *("host", "src_ip", "dst_ip", "src_mac", "service_port", "dst_port"),
    *("protocol", "event", "outcome", "domain", "length", "time"),
)
_KINDS = (Kind.ADDRESS, Kind.LABEL, Kind.NUMBER, Kind.TIME)
KIND_FEATURES = len(_KINDS) + 1


def facetable(whole: Selection) -> tuple[str, ...]:
    """The attributes that the agent may split by. Free text and identifiers give one set a row."""
    table = whole.table
    if table.is_network:
        return tuple(attr for attr in _NETWORK_ATTRIBUTES if spread(whole, attr).varies)
    varying = [attr for attr in core_attributes(table) if spread(whole, attr).varies]
    is_binned = {attr: table.kind(attr) in (Kind.NUMBER, Kind.TIME, Kind.ADDRESS) for attr in varying}
    return tuple(attr for attr in varying if is_binned[attr] or not spread(whole, attr).is_unique)


class Cells:
    def __init__(self, whole: Selection, slots: int) -> None:
        table = whole.table
        self.whole, self.attributes = whole, whole.remembered(facetable)[:slots]
        bins = [overall_bins(whole, attr) for attr in self.attributes]
        self.starts = np.cumsum([0, *(each.count for each in bins)])
        self._ends = [
            (attr, (each.of_code + start).astype(np.int32), end.codes)
            for attr, each, start in zip(self.attributes, bins, self.starts, strict=False)
            for end in table.ends(attr)
        ]
        self.kinds = np.array(
            [[*(table.kind(a) is kind for kind in _KINDS), a in table.either_end] for a in self.attributes]
        ).reshape(-1, KIND_FEATURES)
        self.overall = self.counts(whole.rows)
        self._behaviour = [end for end in self._ends if end[0] in compared(whole)] or self._ends

    def of(self, rows: Rows) -> Ids:
        """[end, row]: an attribute with two ends has two lines."""
        cells = [of_code.take(codes.take(rows)) for _, of_code, codes in self._ends]
        return np.array(cells, np.int32).reshape(len(cells), len(rows))

    def counts(self, rows: Rows) -> Ids:
        return self.tally(self.of(rows)).astype(np.intp)

    def tally(self, cells: Ids, weights: Floats | None = None) -> Floats:
        repeated = None if weights is None else np.tile(weights, len(cells))
        return np.bincount(cells.ravel(), repeated, self.starts[-1]).astype(np.float64)

    def summed(self, values: Floats) -> Floats:
        """By attribute, of a number for each cell."""
        return np.add.reduceat(values, self.starts[:-1], axis=-1)

    def largest(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.starts[:-1], axis=-1)

    def row_means(self, values: Floats, rows: Rows) -> Floats:
        """For each row, the mean of a number for each cell, over the attributes that say how it behaves."""
        total = np.zeros(len(rows))
        for _, of_code, codes in self._behaviour:
            total += values.take(of_code).take(codes.take(rows))
        return total / max(len(self._behaviour), 1)


def cells_of(whole: Selection, slots: int) -> Cells:
    return whole.remembered(Cells, slots)

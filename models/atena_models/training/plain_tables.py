"""Generated tables that are no network logs, so that the default agent learns to explore those too."""

import numpy as np

from atena_parsers.column import Column, Kind
from atena_parsers.table import Source, Table


def plain_table(seed: int) -> Table:
    """A row id, and skewed labels and numbers that partly depend on one another."""
    rng = np.random.default_rng(seed)
    size = int(np.exp(rng.uniform(np.log(200), np.log(15_000))))
    drawn = [np.arange(size)]
    for _ in range(rng.integers(3, 14)):
        values = int(np.exp(rng.uniform(np.log(1.5), np.log(rng.choice([12, 60, 2000])))))
        weights = np.arange(1, values + 1) ** -rng.uniform(0, 2)
        own = rng.choice(values, size, p=weights / weights.sum())
        follows = rng.random(size) < rng.choice([0, rng.random()])
        drawn.append(np.where(follows, drawn[rng.integers(len(drawn))] % values, own))
    columns: dict[str, Source] = {}
    for index, codes in enumerate(drawn):
        distinct = np.arange(codes.max() + 1)
        present = rng.random(size) >= (rng.random() if index and rng.random() < 0.15 else 0)
        kind = Kind.NUMBER if index == 0 or rng.random() < 0.3 else Kind.LABEL
        labels = distinct if kind is Kind.NUMBER else [f"value {number}" for number in distinct]
        columns[f"column{index}"] = Column.coded((codes + 1) * present, labels, kind)
    return Table(size, columns, list(columns), is_network=False)

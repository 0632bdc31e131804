"""Records, from rows that each name their own cells."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from atena_parsers.logs.limits import check_shape
from atena_parsers.logs.records import Records, distinct_names, text_array
from atena_parsers.logs.sparse import scattered

Row = dict[str, str | None]

_PIECE_ROWS = 50_000


def records_in_pieces(rows: Iterator[Row], format: str) -> Iterator[Records]:
    while (records := records_of_rows(islice(rows, _PIECE_ROWS), format)).size:
        yield records


def records_of_rows(rows: Iterable[Row], format: str) -> Records:
    filled: dict[str, tuple[list[int], list[str | None]]] = {}  # for each name, its rows and their cells
    size = 0
    for row in rows:
        for name, text in row.items():
            if name not in filled:
                check_shape(0, len(filled) + 1)
                filled[name] = [], []
            places, texts = filled[name]
            places.append(size)
            texts.append(text)
        size += 1
    check_shape(size, len(filled))
    names = distinct_names(name.encode(errors="replace").decode() for name in filled)
    columns = (scattered(text_array(texts), np.array(places), size) for places, texts in filled.values())
    return Records(size, dict(zip(names, columns, strict=True)), format)

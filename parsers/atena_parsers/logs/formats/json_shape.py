"""The quick way through JSON lines.

Arrow parses them many times faster than Python, but is only told of the keys and types that Python has seen
and checked against the limits.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pyarrow as pa
from pyarrow import json as arrow_json

from atena_parsers.logs.formats.nested import flat_records
from atena_parsers.logs.limits import check_nesting, check_shape
from atena_parsers.logs.records import Records
from atena_parsers.logs.sparse import packed

JSON_LINES = "JSON lines"
_MOST_KEYS = 2_000  # with more, nearly all are rare, and Python is quicker
_BLOCK_CELLS = 30_000_000
_SCALARS = {bool: pa.bool_(), int: pa.int64(), float: pa.float64(), str: pa.string(), type(None): pa.null()}


class Shape:
    """The keys and types seen so far, as nested dicts and one-item lists with Python types for leaves."""

    def __init__(self) -> None:
        self.keys: dict[str, Any] = {}
        self.key_count = 0

    @property
    def is_wide(self) -> bool:
        return self.key_count > _MOST_KEYS

    def learn(self, records: Iterable[dict[str, Any]]) -> None:
        if self.is_wide:
            return
        for record in records:
            self._merged(self.keys, record, 1)

    def parse(self, block: bytes) -> Records | None:
        """The block's records, if they all have this shape."""
        block = block.lstrip(b"\n")
        # Arrow takes a bare `null` for a row, and can crash on it.
        if not self.keys or self.is_wide or not block.startswith(b"{") or b"\nnull" in block:
            return None
        if block.count(b"{") * self.key_count > _BLOCK_CELLS:  # Arrow would fill in every key for every row
            return None
        with suppress(pa.ArrowException, UnicodeEncodeError):
            table = arrow_json.read_json(
                pa.BufferReader(block),
                arrow_json.ReadOptions(use_threads=False, block_size=len(block) + 1),
                arrow_json.ParseOptions(pa.schema(_arrow_type(self.keys)), unexpected_field_behavior="error"),
            )
            table.validate(full=True)
            records = flat_records(table, JSON_LINES)
            return replace(records, columns={name: packed(cells) for name, cells in records.columns.items()})
        return None

    def _merged(self, known: Any, value: Any, depth: int) -> Any:
        kind = type(value)
        if known is kind or value is None:
            return known
        check_nesting(depth)
        if kind is dict:
            known = known if isinstance(known, dict) else {}
            for key, item in value.items():
                if key not in known:
                    self.key_count += 1
                    check_shape(0, self.key_count)
                known[key] = self._merged(known.get(key, type(None)), item, depth + 1)
            return known
        if kind is list:
            known = known if isinstance(known, list) else [type(None)]
            for item in value:
                known[0] = self._merged(known[0], item, depth + 1)
            return known
        return kind if known is type(None) or (known is int and kind is float) else known


def _arrow_type(shape: Any) -> pa.DataType:
    if isinstance(shape, dict):
        return pa.struct([(key, _arrow_type(item)) for key, item in shape.items()])
    return pa.list_(_arrow_type(shape[0])) if isinstance(shape, list) else _SCALARS[shape]

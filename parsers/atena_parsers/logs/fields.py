"""One column of a log, with the readings of its cells that several attributes need."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers.column import Column, Kind, Mask
from atena_parsers.logs.records import NULL_TEXTS, quoted
from atena_parsers.logs.sparse import common_type, unpacked, values_of
from atena_parsers.logs.values.numbers import NO_VALUE, Comma, counts

_PADDING = " \t\n\0\u00a0\u3000"
_UNFILLED = (None, *NULL_TEXTS, *(f" {text}" for text in NULL_TEXTS))  # a space may follow each separator
_WINDOWS, _WINDOW_ROWS = 8, 12
_LONGEST_SAMPLE = 300


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    stored: pa.ChunkedArray
    comma: Comma = Comma.LIST

    @cached_property
    def cells(self) -> pa.ChunkedArray:
        return unpacked(self.stored)

    @cached_property
    def sample(self) -> list[str]:
        """Some values from all over the column."""
        cells = values_of(self.stored)
        step = max(_WINDOW_ROWS, len(cells) // _WINDOWS)
        windows = [
            chunk for start in range(0, len(cells), step) for chunk in cells[start:][:_WINDOW_ROWS].chunks
        ]
        texts = pa.chunked_array(windows, cells.type).cast(pa.string()).drop_null().to_pylist()
        return [
            short for text in texts if (short := text.strip(_PADDING)[:_LONGEST_SAMPLE]) not in NULL_TEXTS
        ]

    def looks(self, test: Callable[[str], bool], share: float = 0.5) -> bool:
        """Whether that share of the values pass the test. A column with no values could be anything."""
        spare = (1 - share) * len(self.sample)
        failures = (text for text in self.sample if not test(text))
        return next(islice(failures, int(spare + 1e-9), None), None) is None

    @cached_property
    def is_filled(self) -> Mask:
        if self.cells.type != pa.string():
            return np.asarray(self.cells.is_valid())
        return ~np.asarray(pc.is_in(self.cells, pa.array(_UNFILLED)))

    @cached_property
    def texts(self) -> Column:
        """The cells as trimmed text, with null for each way to write "nothing"."""
        column = Column.of(self.cells, Kind.LABEL)
        typed = column.dictionary.values
        texts = _composed(pc.utf8_trim(typed.cast(pa.string()), _PADDING))
        texts = pc.if_else(pc.is_in(texts, pa.array(NULL_TEXTS)), None, texts)
        return column if texts.equals(typed) else column.mapped(texts, Kind.LABEL)

    @cached_property
    def counts(self) -> Column:
        if self.is_plain_digits:
            return Column.of(self.cells.cast(pa.int64()), Kind.NUMBER)
        return self.texts.mapped(counts(self.texts.dictionary.values, self.comma), Kind.NUMBER)

    @cached_property
    def is_plain_digits(self) -> bool:
        """A quick way to know that `counts` will lose nothing."""
        texts = self.cells.cast(pa.string())
        longest = pc.max(pc.binary_length(texts)).as_py() or 0
        return longest < 16 and pc.all(pc.ascii_is_decimal(texts)).as_py() is not False

    def without(self, rows: Mask) -> "Field":
        """The field with null in those rows."""
        return replace(self, stored=pc.if_else(rows, None, self.cells))

    def complaint(self, is_read: Mask, wanted: str) -> str | None:
        """A warning about the filled cells that could not be read, if there are any."""
        rows = np.flatnonzero(np.asarray(self.cells.is_valid()) & ~is_read)
        if len(rows):
            texts = pc.utf8_trim(self.cells.take(rows).cast(pa.string()), _PADDING)
            says_none = pc.or_(
                pc.is_in(texts, pa.array(NULL_TEXTS)), pc.match_substring_regex(texts, NO_VALUE)
            )
            rows = rows[~np.asarray(says_none)]
        if not len(rows):
            return None
        count = "1 value is" if len(rows) == 1 else f"{len(rows):,} values are"
        first = f"{quoted(str(self.cells[int(rows[0])].as_py()))} in row {rows[0] + 1}"
        return f"column {quoted(self.name)}: {count} not {wanted}, first {first}"


def _composed(texts: pa.Array) -> pa.Array:
    """Equal words made equal: a separate accent joins its letter, and a no-break space is a space."""
    if pc.all(pc.string_is_ascii(texts)).as_py() is not False:
        return texts
    texts = pc.replace_substring(texts, "\xa0", " ")
    has_marks = pc.match_substring_regex(texts, r"\p{M}").fill_null(False)
    composed = [unicodedata.normalize("NFC", text) for text in texts.filter(has_marks).to_pylist()]
    return pc.replace_with_mask(texts, has_marks, pa.array(composed, pa.string()))


Roles = dict[str, list[Field]]  # best first; a later field fills the rows that the earlier leave empty


def merged(fields: Sequence[Field]) -> Field:
    """In each row, the first of the fields that is filled."""
    if len(fields) == 1:
        return fields[0]
    type = common_type(field.cells for field in fields)
    cells = pc.coalesce(*(pc.if_else(field.is_filled, field.cells, None).cast(type) for field in fields))
    return Field(" or ".join(field.name for field in fields), cells, fields[0].comma)

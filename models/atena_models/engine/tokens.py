"""The terms that a filter could use in a display, with how often each appears."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from atena_models.engine.selection import Selection
from atena_parsers.column import NULL, Column, Dictionary, Kind

_BETWEEN_WORDS = r"[^\pL\pN._/-]+"
_WORD = r"^[\pL/].{1,39}$"  # a bare number would match inside too many others


@dataclass(frozen=True)
class Tokens:
    """Most frequent first. A token that every row has is left out: filtering by it tells nothing."""

    dictionary: Dictionary
    codes: NDArray[np.intp]
    counts: NDArray[np.intp]
    total: int

    def __len__(self) -> int:
        return len(self.codes)

    def text(self, index: int) -> str:
        return self.dictionary.text(int(self.codes[index])) or ""

    def nearest(self, frequency: float) -> int:
        """The token whose frequency is closest, on a log scale from 0 (one row) to 1 (every row)."""
        wanted = self.total ** min(max(frequency, 0.0), 1.0)
        rarer = min(int(np.searchsorted(-self.counts, -wanted)), len(self) - 1)
        commoner = max(rarer - 1, 0)
        return rarer if wanted * wanted < self.counts[rarer] * self.counts[commoner] else commoner


def tokens(selection: Selection, attr: str, *, words: bool = False) -> Tokens:
    """An attribute's whole values, or the words inside them."""
    return selection.remembered(_tokens, attr, words)


def _tokens(selection: Selection, attr: str, words: bool) -> Tokens:
    column = selection.sampled(attr)
    dictionary, counts = column.dictionary, column.counts
    if words:
        if len(dictionary) > 50_000:
            column = column.compacted()
        owners, found = _words_of(column.dictionary)
        dictionary = found.dictionary
        counts = np.bincount(found.codes, column.counts.take(owners), len(dictionary)).astype(np.intp)
    total = len(selection.sample_for(attr))
    codes = np.flatnonzero((counts > 0) & (counts < total))
    codes = codes[codes != NULL]
    codes = codes[np.argsort(-counts[codes], kind="stable")]
    return Tokens(dictionary, codes, counts[codes], total)


_word_indexes: WeakKeyDictionary[Dictionary, tuple[NDArray[np.intp], Column]] = WeakKeyDictionary()


def _words_of(dictionary: Dictionary) -> tuple[NDArray[np.intp], Column]:
    """Each distinct pair of a value's code and a word in that value."""
    if dictionary not in _word_indexes:
        split = pc.split_pattern_regex(dictionary.values.cast(pa.string()), _BETWEEN_WORDS)
        pairs = pa.table({"owner": pc.list_parent_indices(split), "word": split.flatten()})
        pairs = pairs.filter(pc.match_substring_regex(pairs["word"], _WORD))
        pairs = pairs.group_by(["owner", "word"], use_threads=False).aggregate([])
        _word_indexes[dictionary] = np.asarray(pairs["owner"], np.intp), Column.of(pairs["word"], Kind.LABEL)
    return _word_indexes[dictionary]

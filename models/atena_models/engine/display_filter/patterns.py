"""What `contains` and `matches` look for in bytes. RE2 does the looking, so no pattern can hang."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_models.engine.display_filter import literals
from atena_models.engine.display_filter.comparisons import matched
from atena_models.engine.display_filter.grammar import MAX_CHARACTERS, Test
from atena_models.engine.display_filter.wire import in_pieces
from atena_parsers.column import Mask, Rows

Found = Iterable[tuple[int, bytes]]  # rows, each with some bytes to search
_LONGEST_HELD = 4 << 20
_OVERLAP = 4 * MAX_CHARACTERS  # no `contains` is longer
_ANY_BYTE = "(?s:.)"


@dataclass(frozen=True)
class Pattern:
    regex: str
    ignores_case: bool = False

    @classmethod
    def of(cls, test: Test) -> Self:
        """With no relation, any bytes will do."""
        if test.relation is None:
            return cls("")
        (value,) = test.values
        if test.relation == "contains":
            pattern = cls("".join(map(_escaped, literals.byte_string(value))))
        else:
            pattern = cls("".join(chr(b) if b < 0x80 else _escaped(b) for b in value.octets), True)
        for form in pattern.regex, f"(?:{pattern.regex})":  # refuse a faulty one, also as a Scan uses it
            matched(pa.array([b""]), replace(value, text=form))
        return pattern

    def finds(self, texts: Sequence[bytes]) -> Mask:
        if "$" in self.regex:  # in Wireshark it also matches before a last newline
            return self._finds(texts) | self._finds([text.removesuffix(b"\n") for text in texts])
        return self._finds(texts)

    def _finds(self, texts: Sequence[bytes]) -> Mask:
        found = pc.match_substring_regex(
            pa.array(texts, pa.binary()), self.regex, ignore_case=self.ignores_case
        )
        return np.array(found, np.bool_)

    def rows_in(self, found: Found) -> Rows:
        kept = [np.arange(0)]
        for piece in in_pieces(found):
            rows, texts = zip(*piece, strict=True)
            kept.append(np.array(rows)[self.finds(texts)])
        return np.concatenate(kept)


def _escaped(byte: int) -> str:
    return f"\\x{byte:02x}"


class Scan(bytearray):
    """A message under way. A long one is searched as it comes, and only its end is held."""

    def __init__(self, pattern: Pattern) -> None:
        self._pattern = pattern
        self.is_cut = self._was_found = False

    def extend(self, more: Any, /) -> None:
        super().extend(more)
        if len(self) > _LONGEST_HELD:
            self._was_found = self.is_found(goes_on=True)
            del self[:-_OVERLAP]
            self.is_cut = True

    def is_found(self, *, goes_on: bool = False) -> bool:
        # A byte to spare at a cut keeps ^ and $ from matching there.
        regex = f"{_ANY_BYTE * self.is_cut}(?:{self._pattern.regex}){_ANY_BYTE * goes_on}"
        return self._was_found or bool(Pattern(regex, self._pattern.ignores_case).finds([bytes(self)])[0])

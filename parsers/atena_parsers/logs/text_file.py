"""A text file, read as UTF-8 a few megabytes of whole lines at a time."""

import codecs
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from atena_parsers.errors import AtenaError
from atena_parsers.inputs import Progress
from atena_parsers.logs.content import as_utf8, count_of
from atena_parsers.logs.limits import MAX_LINE_BYTES, check_lines

PIECE_BYTES = 8 << 20
LISTED_LINES = 10
_LOOK_AHEADS = (1 << 12, MAX_LINE_BYTES + (1 << 16))
_MOST_LINES_IN_A_CELL = 2_000
_WIDE_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


class TextFile:
    """It ends with the line that was being written when it was opened, however it grows."""

    def __init__(self, file: BinaryIO, size: int, progress: Progress) -> None:
        self._file, self._size, self._progress = file, size, progress
        start = file.read(4)
        wide = (name for name in _WIDE_ENCODINGS if start.startswith("\ufeff".encode(name)))
        self._encoding = next(wide, "utf-8")  # only to find line ends
        self._position = 0
        self._skipped_lines: dict[str, list[int]] = defaultdict(list)
        self._skipped: Counter[str] = Counter()
        self.notes: list[str] = []
        self._lines_above = 0  # the present piece
        self.first = self._next(PIECE_BYTES) if size else b""

    @property
    def is_at_end(self) -> bool:
        return self._position >= self._size

    def pieces(self, *, quoted: bool = False, limits_lines: bool = True) -> Iterator[bytes]:
        """From the first on. With `quoted`, none ends between a pair of quotes."""
        piece = self.first
        while True:
            if limits_lines:
                check_lines(piece, self._lines_above)
            if quoted and not self.is_at_end and b'"' in piece and count_of(b'"', piece) % 2:
                piece = b"".join([piece, *self._rest_of_cell()])
            yield piece
            self._progress(self._position / self._size)
            if self.is_at_end:
                return
            self._lines_above += count_of(b"\n", piece)
            piece = self._next(PIECE_BYTES)

    def skip(self, cause: str, lines: Sequence[int], count: int | None = None) -> None:
        """Note malformed rows, by their line numbers in the present piece, or the first of those."""
        self._skipped[cause] += len(lines) if count is None else count
        listed = self._skipped_lines[cause]
        listed += [self._lines_above + line for line in lines[: LISTED_LINES - len(listed)]]

    def warnings(self) -> tuple[str, ...]:
        told = []
        for cause, count in (+self._skipped).items():
            lines = ", ".join(map(str, self._skipped_lines[cause])) + (
                ", ..." if count > LISTED_LINES else ""
            )
            plural = "s" if count > 1 else ""
            told.append(f"skipped {count:,} malformed row{plural} ({cause}) at line{plural} {lines}")
        return (*told, *dict.fromkeys(self.notes))

    def _rest_of_cell(self) -> Iterator[bytes]:
        for _ in range(_MOST_LINES_IN_A_CELL):
            yield (line := self._next(0))
            if line.count(b'"') % 2 or self.is_at_end:
                return

    def _next(self, least: int) -> bytes:
        start = self._position
        # A short rest is taken along, so that a footer is never split.
        is_last = start + least + least // 8 >= self._size
        self._position = self._line_end(self._last_character() if is_last else start + least)
        self._file.seek(start)
        raw = self._file.read(self._position - start)
        if start + len(raw) < (self._size if is_last else self._position) or not raw:
            raise AtenaError("it was cut short while it was being read; open it again")
        has_mark = start == 0 or self._encoding == "utf-8"
        return as_utf8(raw if has_mark else codecs.encode("\ufeff", self._encoding) + raw)

    def _last_character(self) -> int:
        width = len("\n".encode(self._encoding))
        return (self._size - 1) // width * width

    def _line_end(self, start: int) -> int:
        """The place after the next line feed or, in a text with none, after some other whole character."""
        for size in _LOOK_AHEADS:
            self._file.seek(start)
            ahead = self._file.read(size)
            if end := self._after("\n", ahead, 0):
                return start + end
            if len(ahead) < size:
                return start + len(ahead)
        near_end = len(ahead) - (1 << 15)
        return start + (self._after("\r", ahead, near_end) or self._after("}", ahead, near_end) or len(ahead))

    def _after(self, character: str, data: bytes, start: int) -> int:
        """The place after its first occurrence, or 0."""
        wanted = character.encode(self._encoding)
        place = data.find(wanted, start)
        while place > 0 and place % len(wanted):
            place = data.find(wanted, place + 1)
        return place + len(wanted) if place >= 0 else 0

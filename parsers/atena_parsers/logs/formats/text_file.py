"""A text file, as pieces of whole lines in UTF-8, and the account of the rows that were skipped."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import BinaryIO

import numpy as np
from bs4.dammit import UnicodeDammit

from atena_parsers.errors import AtenaError
from atena_parsers.inputs import Progress
from atena_parsers.logs.limits import MAX_LINE_BYTES

_COUNTING_BYTES = 1 << 18
_BLOCK_BYTES = 1 << 18  # decoded at a time; a small block stays in the processor's cache
PIECE_BYTES = 8 << 20
LISTED_LINES = 10
_MOST_LINES_IN_A_CELL = 2_000


class TextFile:
    """Lines end in LF. A file that grows is read only to about the size that it had when it was opened."""

    def __init__(self, file: BinaryIO, size: int, progress: Progress) -> None:
        self._file, self._size, self._progress = file, size, progress
        self._encoding = ""  # as the first block showed
        self._newlines = io.IncrementalNewlineDecoder(None, translate=True)
        self._is_decoded = not size  # to the end of the file
        self._held = b""  # decoded, and not yet handed out
        self._lines_above = 0  # the present piece
        self._skipped: Counter[str] = Counter()
        self._skipped_lines: dict[str, list[int]] = defaultdict(list)
        self.notes: list[str] = []
        self.first = self._next(PIECE_BYTES)

    @property
    def is_at_end(self) -> bool:
        return self._is_decoded and not self._held

    def pieces(self, *, quoted: bool = False, limits_lines: bool = True) -> Iterator[bytes]:
        """From the first on. With `quoted`, none ends between a pair of quotes."""
        piece = self.first
        while True:
            if limits_lines:
                self.check_lines(piece)
            if quoted and not self.is_at_end and b'"' in piece and count_of(b'"', piece) % 2:
                piece = b"".join([piece, *self._rest_of_cell()])
            if piece:
                yield piece
            self._progress(self._file.tell() / self._size)
            if self.is_at_end:
                return
            self._lines_above += count_of(b"\n", piece)
            piece = self._next(PIECE_BYTES)

    def check_lines(self, piece: bytes) -> None:
        start = 0
        while start + MAX_LINE_BYTES < len(piece):
            end = piece.rfind(b"\n", start, start + MAX_LINE_BYTES + 1)
            if end < 0:
                line = self._lines_above + count_of(b"\n", piece, 0, start) + 1
                raise AtenaError(f"line {line} is longer than the limit of {MAX_LINE_BYTES >> 20} MiB")
            start = end + 1

    def skip(self, cause: str, lines: Sequence[int], count: int | None = None) -> None:
        """Note malformed rows, by their line numbers in the present piece, or the first of those."""
        self._skipped[cause] += len(lines) if count is None else count
        listed = self._skipped_lines[cause]
        listed += [self._lines_above + line for line in lines[: LISTED_LINES - len(listed)]]

    def warnings(self) -> tuple[str, ...]:
        told = []
        for cause, count in (+self._skipped).items():
            lines = ", ".join(map(str, self._skipped_lines[cause]))
            plural, more = "s" if count > 1 else "", ", ..." if count > LISTED_LINES else ""
            told.append(f"skipped {count:,} malformed row{plural} ({cause}) at line{plural} {lines}{more}")
        return (*told, *dict.fromkeys(self.notes))

    def _rest_of_cell(self) -> Iterator[bytes]:
        for _ in range(_MOST_LINES_IN_A_CELL):
            yield (line := self._next(0))
            if line.count(b'"') % 2 or self.is_at_end or not line.endswith(b"\n"):
                return

    def _next(self, wanted: int) -> bytes:
        """That many bytes and the rest of their last line, unless that line passes the limit."""
        if len(self._held) + self._size - self._file.tell() <= wanted + wanted // 8:
            wanted *= 4  # a short rest is taken along, so that a footer is never split
        blocks, block = [], self._held
        while not (end := block.find(b"\n", max(wanted, 0)) + 1) and not self._is_decoded:
            if (wanted := wanted - len(block)) < -MAX_LINE_BYTES:
                break
            blocks.append(block)
            block = self._next_block()
        end = end or len(block)
        self._held = block[end:]
        return b"".join([*blocks, block[:end]])

    def _next_block(self) -> bytes:
        raw = self._read_characters()
        decoded = UnicodeDammit(raw, user_encodings=[self._encoding or "utf-8", "windows-1252", "latin-1"])
        self._encoding = self._encoding or decoded.original_encoding or ""
        text = self._newlines.decode(decoded.unicode_markup or "", final=self._is_decoded)
        # `cat` leaves byte-order marks between files. Windows Firewall, and writers that crash, leave NULs.
        text = text.replace("\ufeff", "")
        if "\0" in text:
            text = re.sub(r"(?m)^\0+", "", text.rstrip("\0"))
        if self._file.tell() > self._size:  # the last line is still being written
            text = text[: text.rfind("\n") + 1] or text
        return text.encode()

    def _read_characters(self) -> bytes:
        start = self._file.tell()
        raw = self._file.read(_BLOCK_BYTES)
        if len(raw) < min(_BLOCK_BYTES, self._size - start):
            raise AtenaError("it was cut short while it was being read; open it again")
        if start + len(raw) != self._size:
            # After four ASCII bytes, a character ends in any encoding.
            ends = (end for end in range(len(raw) // 4 * 4, 0, -4) if raw[end - 4 : end].isascii())
            raw = raw[: next(ends, len(raw))]
        self._is_decoded = self._file.seek(start + len(raw)) >= self._size
        return raw


def count_of(character: bytes, data: bytes, start: int = 0, end: int | None = None) -> int:
    """As `bytes.count`, several times faster."""
    characters = np.frombuffer(data, np.uint8)[start:end]
    steps = range(0, len(characters), _COUNTING_BYTES)
    return sum(int(np.count_nonzero(characters[at : at + _COUNTING_BYTES] == ord(character))) for at in steps)

"""Text as UTF-8 bytes. Copies of a large log cost more than parsing it, so none is made needlessly."""

import re

import numpy as np
import pyarrow as pa

_HEAD_BYTES = 8192
_COUNTING_BYTES = 1 << 18
_NEEDS_REWRITING = re.compile(rb"\xef\xbb\xbf|\r[^\n]")


def as_utf8(raw: bytes) -> bytes:
    """Lines end in LF or CRLF."""
    if b"\0" not in raw and not _NEEDS_REWRITING.search(raw[:_HEAD_BYTES]) and _is_utf8(raw):
        return raw
    from bs4.dammit import UnicodeDammit  # slow to import

    text = UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""
    # `cat` leaves byte-order marks between files. Windows Firewall, and any writer that crashes, leave NULs.
    lines = with_line_feeds(text.replace("\ufeff", "").rstrip("\0").encode())
    return re.sub(rb"\n\0+", b"\n", lines)


def _is_utf8(raw: bytes) -> bool:
    offsets = pa.py_buffer(np.array([0, len(raw)], np.int64))
    try:
        pa.Array.from_buffers(pa.large_string(), 1, [None, offsets, pa.py_buffer(raw)]).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def with_line_feeds(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def count_of(character: bytes, data: bytes, start: int = 0, end: int | None = None) -> int:
    """As `bytes.count`, several times faster."""
    characters = np.frombuffer(data, np.uint8)[start:end]
    steps = range(0, len(characters), _COUNTING_BYTES)
    return sum(int(np.count_nonzero(characters[at : at + _COUNTING_BYTES] == ord(character))) for at in steps)

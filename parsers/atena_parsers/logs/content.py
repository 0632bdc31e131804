"""A text file as UTF-8 bytes. Copies of a large log cost more than parsing it, so none is made needlessly."""

import mmap
import re
from contextlib import suppress
from typing import BinaryIO

import numpy as np
import pyarrow as pa

Content = bytes | mmap.mmap

_HEAD_BYTES = 8192
_MAPPED_BYTES = 1 << 20
_COUNTING_BYTES = 1 << 18
_NEEDS_REWRITING = re.compile(rb"\xef\xbb\xbf|\0|\r[^\n]")


def utf8_content(file: BinaryIO, size: int) -> Content:
    """Lines end in LF or CRLF."""
    if size >= _MAPPED_BYTES:
        with suppress(OSError, ValueError):  # not every file can be mapped
            return as_utf8(mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ))
    return as_utf8(file.read(size))


def as_utf8(raw: Content) -> Content:
    if _is_utf8(raw) and not _NEEDS_REWRITING.search(raw[:_HEAD_BYTES] + b"\n" + raw[-1:]):
        return raw
    from bs4.dammit import UnicodeDammit  # slow to import

    text = UnicodeDammit(raw[:], user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""
    # `cat` leaves byte-order marks between files, and Windows Firewall pads its log with NULs.
    return with_line_feeds(text.replace("\ufeff", "").rstrip("\0").encode())


def _is_utf8(raw: Content) -> bool:
    offsets = pa.py_buffer(np.array([0, len(raw)], np.int64))
    try:
        pa.Array.from_buffers(pa.large_string(), 1, [None, offsets, pa.py_buffer(raw)]).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def with_line_feeds(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def count_line_ends(data: Content, start: int, end: int) -> int:
    characters = np.frombuffer(data, np.uint8)[:end]
    steps = range(start, end, _COUNTING_BYTES)
    return sum(int(np.count_nonzero(characters[at : at + _COUNTING_BYTES] == ord("\n"))) for at in steps)

"""Paths, folders and pipes, opened as plain seekable bytes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

# Told the share of the reading that is done, from 0 to 1. It may raise to cancel.
Progress = Callable[[float], None]


@dataclass(frozen=True)
class Input:
    name: str
    file: BinaryIO  # uncompressed and seekable

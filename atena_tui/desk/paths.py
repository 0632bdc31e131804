"""Paths as they are typed at a prompt. The picker uses this before anything heavy is loaded."""

import os
from dataclasses import dataclass
from pathlib import Path

from atena_parsers.errors import AtenaError

_MOST = 200


@dataclass(frozen=True)
class Completion:
    line: str  # the whole line, once this is chosen
    label: str
    hint: str = ""


def typed_path(text: str) -> Path:
    try:
        return Path(text.strip()).expanduser()
    except RuntimeError:
        raise AtenaError(f"{text.strip()} names no user's home") from None


def complete_path(typed: str) -> list[Completion]:
    folder, stem = typed[: typed.rfind("/") + 1], typed[typed.rfind("/") + 1 :]
    try:
        with os.scandir(typed_path(folder)) as entries:
            names = [entry.name + "/" * entry.is_dir() for entry in entries if entry.name.startswith(stem)]
    except (OSError, AtenaError):
        return []
    visible = sorted(name for name in names if stem or not name.startswith("."))
    return [Completion(folder + name, name) for name in visible[:_MOST]]

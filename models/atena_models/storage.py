"""Files that users keep: written whole or not at all, private, and marked with a format version."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import platformdirs

from atena_parsers.errors import AtenaError

APP_NAME = "atena-tui"
LARGEST_DOCUMENT_BYTES = 64 * 2**20


def user_data_folder() -> Path:
    return platformdirs.user_data_path(APP_NAME)


def user_state_folder() -> Path:
    return platformdirs.user_state_path(APP_NAME)


def user_config_folder() -> Path:
    return platformdirs.user_config_path(APP_NAME)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, and that takes `path`'s place once it is complete."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name[:50]}.")
        try:
            with os.fdopen(handle, "wb") as file:
                yield file
                file.flush()
                os.fsync(handle)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise AtenaError(f"cannot write {path}: {error.strerror}") from None


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def write_document(path: Path, kind: str, version: int, content: dict[str, Any]) -> None:
    text = json.dumps({"format": kind, "version": version, **content}, indent=1)
    write_atomically(path, text.encode() + b"\n")


def read_small(path: Path, largest: int = LARGEST_DOCUMENT_BYTES) -> bytes:
    """A file that is read whole. A capture given in its place is refused at once."""
    try:
        with path.open("rb") as file:
            data = file.read(largest + 1)
    except OSError as error:
        raise AtenaError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > largest:
        raise AtenaError(f"{path} is too large: the limit for such a file is {largest >> 20} MiB")
    return data


def read_document(path: Path, kind: str, newest_version: int) -> dict[str, Any]:
    try:
        document = json.loads(read_small(path))
    except (ValueError, RecursionError) as error:
        raise AtenaError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(document, dict) or document.get("format") != kind:
        raise AtenaError(f"{path} is not an {kind} file")
    if document.get("version") not in range(1, newest_version + 1):
        raise AtenaError(
            f"{path} has format version {document.get('version')!r}; upgrade atena-tui to open it"
        )
    return document

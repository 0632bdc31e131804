"""The SQLite file that a drill's users share: its format, and how it is opened."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from atena_parsers.errors import AtenaError

APPLICATION_ID, VERSION = 0x4154_4E44, 1
WAIT_SECONDS = 60
_LARGEST_UNPACKED = 64 * 2**20
_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE drill (
    id TEXT NOT NULL,
    is_practice INTEGER NOT NULL,
    agent TEXT,                    -- null for the default
    limit_seconds REAL
);
CREATE TABLE scenarios (
    number INTEGER PRIMARY KEY AUTOINCREMENT,  -- a cohort's round
    is_generated INTEGER NOT NULL,
    content BLOB NOT NULL          -- packed: files and their SHA-256, brief, log options, key
);
CREATE TABLE attempts (
    trainee TEXT NOT NULL,
    scenario INTEGER NOT NULL REFERENCES scenarios,
    mode TEXT NOT NULL CHECK (mode IN ('manual', 'assisted')),
    sittings INTEGER NOT NULL DEFAULT 0,
    seconds REAL NOT NULL DEFAULT 0,
    started TEXT,                  -- UTC
    finished TEXT,
    score REAL CHECK (score BETWEEN 0 AND 100),
    answer BLOB,                   -- packed, as are the rest
    marks BLOB,
    trail BLOB,
    agent_run BLOB,
    PRIMARY KEY (trainee, scenario)
);
"""


def create(path: Path) -> None:
    with _connected(path, "rwc") as connection:
        connection.executescript(f"BEGIN; {_SCHEMA} COMMIT;")


@contextmanager
def transaction(path: Path, *, writes: bool = False) -> Iterator[sqlite3.Connection]:
    """A writer takes its lock first: one that waits until it has read can be refused without a wait.

    The rollback journal stays, because a write-ahead log needs shared memory, which NFS lacks.
    """
    with _connected(path, "rw") as connection:
        connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
        if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise AtenaError(f"{path} is not a drill's file")
        if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
            raise AtenaError(f"{path} has format version {version}; upgrade atena-tui to open it")
        yield connection
        connection.execute("COMMIT")


@contextmanager
def _connected(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    try:
        address = f"{path.absolute().as_uri()}?mode={mode}"
        with closing(
            sqlite3.connect(address, timeout=WAIT_SECONDS, isolation_level=None, uri=True)
        ) as connection:
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA trusted_schema = OFF")  # other users can write to the file
            yield connection
    except sqlite3.Error as error:
        raise AtenaError(f"cannot use {path}: {error}") from None


def packed(value: Any) -> bytes:
    """Deflated JSON. It keeps an answer from a stray `grep`, and from nobody who looks for it."""
    return zlib.compress(json.dumps(value).encode())


def unpacked(data: bytes) -> Any:
    return json.loads(zlib.decompressobj().decompress(data, _LARGEST_UNPACKED))


@contextmanager
def decoding(what: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError, zlib.error) as error:
        raise AtenaError(f"{what} is damaged: {error!r}") from None

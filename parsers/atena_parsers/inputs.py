"""Paths, folders and pipes, opened as plain seekable bytes."""

import bz2
import io
import lzma
import re
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
from zlib_ng import zlib_ng

from atena_parsers.errors import AtenaError
from atena_parsers.text import printable

# Told the share of the reading that is done, from 0 to 1. It may raise to cancel.
Progress = Callable[[float], None]

STANDARD_INPUT = "-"
MAX_SPOOLED_BYTES = 64 << 30
# Real captures and logs stay far below this ratio. Below the floor, any ratio is harmless.
MAX_EXPANSION = 500
EXPANSION_FLOOR = 1 << 30
_BLOCK = 1 << 16
_MAX_NESTING = 3
_GZIP_BLOCK = 1 << 14  # small, so that the allocator reuses the room for what comes out
_GZIP_FRAMING = 16 + zlib_ng.MAX_WBITS

_DECOMPRESSORS: dict[bytes, Callable[[BinaryIO], Iterator[bytes]]] = {
    rb"\x1f\x8b\x08": lambda file: _gzip_blocks(file),
    rb"BZh[1-9](1AY&SY|\x17rE8P\x90)": lambda file: _blocks(bz2.BZ2File(file).read1),
    rb"\xfd7zXZ\x00": lambda file: _blocks(lzma.LZMAFile(file).read1),  # noqa: SIM115
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": lambda file: _arrow_blocks(file, "zstd"),
    rb"\x04\x22\x4d\x18": lambda file: _arrow_blocks(file, "lz4"),
}


@dataclass(frozen=True)
class Input:
    name: str
    file: BinaryIO  # uncompressed and seekable
    warnings: tuple[str, ...] = ()  # what went wrong in unpacking it

    def head(self, size: int) -> bytes:
        """The first bytes. The file is left at its start."""
        self.file.seek(0)
        data = self.file.read(size)
        self.file.seek(0)
        return data

    @property
    def size(self) -> int:
        """The length in bytes. The file is left at its start."""
        size = self.file.seek(0, io.SEEK_END)
        self.file.seek(0)
        return size


def no_progress(_: float) -> None:
    """The `Progress` of a caller that does not watch."""


@contextmanager
def read_errors(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        name = printable(str(error.filename or name))
        raise AtenaError(f"cannot read {name}: {error.strerror or error}") from error


def open_inputs(paths: Sequence[str | Path], progress: Progress = no_progress) -> list[Input]:
    """Open files, the files in folders, and `-`. Each closes when its `Input` is dropped."""
    if not paths:
        raise AtenaError("no file to read")
    inputs = []
    for path in paths:
        with read_errors(str(path)):
            if str(path) != STANDARD_INPUT and Path(path).is_dir():
                inputs += [_open(file, progress) for file in files_in(Path(path))]
            else:
                inputs.append(_open(path, progress))
    if not any(opened.size for opened in inputs):
        raise AtenaError(f"{printable(str(paths[0]))} is empty")
    return inputs


def files_in(folder: Path) -> list[Path]:
    files = [path for path in folder.iterdir() if path.is_file() and not path.name.startswith(".")]
    if not files:
        raise AtenaError(f"{printable(str(folder))} holds no files")
    _allow_open_files(len(files))
    return sorted(files, key=_natural_order)


def _natural_order(path: Path) -> list[str]:
    """Rotated files are numbered without padding: trace2 comes before trace10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", path.name)]


def _allow_open_files(count: int) -> None:
    """Every capture stays open, and a folder of rotated ones can pass the usual soft limit."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 < soft < 2 * count + 128:
            wanted = soft + 2 * count
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard) if hard > 0 else wanted, hard))


def _open(path: str | Path, progress: Progress) -> Input:
    if str(path) == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise AtenaError("nothing is piped to standard input")
        opened = _spool("standard input", _blocks(sys.stdin.buffer.read), MAX_SPOOLED_BYTES, progress)
    else:
        opened = _owning(printable(str(path)), Path(path).open("rb"))  # noqa: SIM115
        if not opened.file.seekable():
            opened = _spool(opened.name, _blocks(opened.file.read), MAX_SPOOLED_BYTES, progress)
    limit = min(MAX_SPOOLED_BYTES, max(EXPANSION_FLOOR, MAX_EXPANSION * opened.size))
    for _ in range(_MAX_NESTING):
        opened = _unpacked(opened, limit, progress)
    return opened


def _owning(name: str, file: BinaryIO, warnings: Sequence[str] = ()) -> Input:
    opened = Input(name, file, tuple(warnings))
    weakref.finalize(opened, file.close)
    return opened


def _blocks(read: Callable[[int], bytes], size: int = _BLOCK) -> Iterator[bytes]:
    return iter(lambda: read(size), b"")


def _gzip_blocks(file: BinaryIO) -> Iterator[bytes]:
    """Not zlib-ng's `GzipFile`, which drops the last block of a file that is cut off."""
    member = zlib_ng.decompressobj(_GZIP_FRAMING)
    for data in _blocks(file.read, _GZIP_BLOCK):
        while data := data.lstrip(b"\0") if member.eof else data:  # zeros may pad a member
            if member.eof:
                member = zlib_ng.decompressobj(_GZIP_FRAMING)
            yield member.decompress(data)
            data = member.unused_data
    if not member.eof:
        raise EOFError("it ends early")


def _arrow_blocks(file: BinaryIO, codec: str) -> Iterator[bytes]:
    # Arrow drops the whole of a read that meets damage, so reads are kept small.
    return _blocks(pa.CompressedInputStream(pa.PythonFile(file, mode="r"), codec).read, 4096)


def _unpacked(packed: Input, limit: int, progress: Progress) -> Input:
    head = packed.head(10)
    unpack = next((unpack for magic, unpack in _DECOMPRESSORS.items() if re.match(magic, head)), None)
    if unpack is None:
        return packed
    warnings = list(packed.warnings)

    def until_damage() -> Iterator[bytes]:
        try:
            yield from unpack(packed.file)
        except (EOFError, OSError, zlib_ng.error, lzma.LZMAError) as error:  # type: ignore[misc]
            warnings.append(f"{packed.name}: the compressed data is cut off or damaged ({error})")

    opened = _spool(packed.name, until_damage(), limit, progress, warnings)
    if warnings and not opened.size:
        raise AtenaError(warnings[-1])
    return opened


def _spool(
    name: str, blocks: Iterator[bytes], limit: int, progress: Progress, warnings: Sequence[str] = ()
) -> Input:
    """Copy to a temporary file that has no name, so that nothing is left behind."""
    size = 0
    with ExitStack() as on_failure:
        with _spool_errors(name):
            spool = on_failure.enter_context(tempfile.TemporaryFile(buffering=0))
        for count, block in enumerate(blocks):
            if (size := size + len(block)) > limit:
                raise AtenaError(
                    f"{name} passes the limit of {limit >> 20:,} MiB unpacked; save it as a plain file"
                )
            with _spool_errors(name):
                while block := block[spool.write(block) :]:  # a disk that fills up takes only a part
                    pass
            if count % 64 == 0:
                progress(0.0)  # the size is unknown, but the caller may want to cancel
        spool.seek(0)
        on_failure.pop_all()
    return _owning(name, io.BufferedReader(spool), warnings)


@contextmanager
def _spool_errors(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AtenaError(
            f"cannot keep a temporary copy of {name}: {error.strerror}; set TMPDIR to a folder with room"
        ) from error

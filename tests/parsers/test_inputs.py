import bz2
import gzip
import io
import lzma
import os
import random
import sys
import threading
import zlib

import pyarrow as pa
import pytest

from atena_parsers import inputs
from atena_parsers.errors import AtenaError
from atena_parsers.inputs import open_inputs

DATA = random.Random(1).randbytes(150_000).hex().encode()
COMPRESSORS = {
    "gzip": gzip.compress,
    "bz2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": lambda data: pa.compress(data, "zstd", asbytes=True),
    "lz4": lambda data: pa.compress(data, "lz4", asbytes=True),
}


@pytest.fixture
def opened(tmp_path):
    def open_bytes(data):
        (tmp_path / "misnamed.txt").write_bytes(data)
        (source,) = open_inputs([tmp_path / "misnamed.txt"])
        return source.file.read(), source.warnings

    return open_bytes


@pytest.mark.parametrize("compress", COMPRESSORS.values(), ids=COMPRESSORS)
def test_compression_is_known_by_content_and_members_join(opened, compress):
    assert opened(compress(DATA) + compress(b"more")) == (DATA + b"more", ())


@pytest.mark.parametrize("compress", COMPRESSORS.values(), ids=COMPRESSORS)
def test_a_cut_off_archive_gives_what_was_there_and_says_so(opened, compress):
    data, (warning,) = opened(compress(DATA)[:-1000])
    assert len(data) > len(DATA) / 2
    assert DATA.startswith(data)
    assert "cut off" in warning


def test_a_cut_off_gzip_file_loses_nothing_before_the_cut(opened):
    cut = gzip.compress(DATA)[:-1000]
    assert opened(cut)[0] == zlib.decompressobj(31).decompress(cut)


def test_zeros_after_gzip_are_padding_and_other_bytes_are_told_of(opened):
    assert opened(gzip.compress(DATA) + bytes(100_000)) == (DATA, ())
    data, (warning,) = opened(gzip.compress(DATA) + b"junk")
    assert data == DATA
    assert "damaged" in warning


def test_an_archive_with_nothing_readable_is_an_error(opened):
    with pytest.raises(AtenaError, match="cut off or damaged"):
        opened(gzip.compress(DATA)[:10] + b"\xff" * 50)


def test_a_bomb_is_refused(opened, monkeypatch):
    monkeypatch.setattr(inputs, "EXPANSION_FLOOR", 1 << 20)
    with pytest.raises(AtenaError, match="limit of 1 MiB"):
        opened(bz2.compress(bytes(2 << 20)))


def test_standard_input_may_be_compressed(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(DATA))))
    (source,) = open_inputs(["-"])
    assert (source.name, source.file.read()) == ("standard input", DATA)


def test_a_named_pipe_becomes_seekable(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[DATA]).start()
    (source,) = open_inputs([pipe])
    assert (source.size, source.file.read()) == (len(DATA), DATA)


def test_a_folder_gives_its_visible_files_in_natural_order(tmp_path):
    for name in "trace10", "trace2", ".hidden":
        (tmp_path / name).write_text(name)
    assert [source.file.read() for source in open_inputs([tmp_path])] == [b"trace2", b"trace10"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("missing\n", r"missing\\n: No such file"), ("empty", "is empty"), ("folder", "no files")],
)
def test_nothing_to_read_is_one_clear_line(tmp_path, name, cause):
    (tmp_path / "empty").touch()
    (tmp_path / "folder").mkdir()
    with pytest.raises(AtenaError, match=cause):
        open_inputs([tmp_path / name])


def test_an_archive_in_an_archive_has_the_limit_of_the_outer(opened, monkeypatch):
    monkeypatch.setattr(inputs, "EXPANSION_FLOOR", 1 << 20)
    with pytest.raises(AtenaError, match="limit of 1 MiB"):
        opened(bz2.compress(gzip.compress(b"ab" * 500) * 2100))


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_a_full_disk_names_the_way_out(opened, monkeypatch):
    monkeypatch.setattr(inputs.tempfile, "TemporaryFile", lambda **_: io.FileIO("/dev/full", "r+"))
    with pytest.raises(AtenaError, match="No space left on device; set TMPDIR"):
        opened(gzip.compress(DATA))

import os

import pytest

from atena_parsers.captures import store
from atena_parsers.errors import AtenaError
from atena_parsers.reading import read_table
from tests.parsers.captures.craft import datagram, pcap, values

OURS, THEIRS = (bytes(datagram(text, 514)) for text in (b"ours", b"them"))


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "capture"
    path.write_bytes(pcap([OURS] * 2))
    os.utime(path, (0, 0))
    return path


@pytest.fixture
def large(monkeypatch, path):
    monkeypatch.setattr(store, "_HELD_IN_MEMORY", 0)
    return read_table([path])


def test_a_small_capture_outlives_its_file(path):
    table = read_table([path])
    path.write_bytes(pcap([THEIRS] * 2))
    assert values(table, "info") == ["ours"] * 2


def test_a_large_capture_may_be_replaced_by_name(large, path):
    path.unlink()
    path.write_bytes(pcap([THEIRS] * 2))
    assert large.provenance.frame(1).data == OURS


def test_a_large_capture_may_grow(large, path):
    with path.open("ab") as file:
        file.write(pcap([THEIRS])[24:])
    assert values(large, "info") == ["ours"] * 2


@pytest.mark.parametrize("count", [0, 2, 3])
def test_a_large_capture_that_is_overwritten_gives_no_bytes(large, path, count):
    path.write_bytes(pcap([THEIRS] * count))
    with pytest.raises(AtenaError, match="has changed"):
        large.provenance.frame(1)
    assert values(large, "dst_port") == ["514"] * 2

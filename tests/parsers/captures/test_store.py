import os

import pytest

from atena_parsers.captures import loading, store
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


@pytest.fixture
def changed_midway(monkeypatch, path):
    """Reads a large capture, with something done to its file once half is read."""
    monkeypatch.setattr(store, "_HELD_IN_MEMORY", 0)
    monkeypatch.setattr(loading, "_SMALLEST_CHUNK", 500)
    monkeypatch.setattr(loading, "_LARGEST_CHUNK", 500)

    def read(data, change):
        path.write_bytes(data)
        os.utime(path, (0, 0))
        pending = [change]
        return read_table([path], progress=lambda share: share > 0.4 and pending and pending.pop()())

    return read


def test_a_capture_that_is_being_written_is_read_as_it_was_when_opened(changed_midway, path):
    whole = pcap([OURS] * 50 + [THEIRS] * 50)
    cut = len(pcap([OURS] * 50)) + 20
    with path.open("ab", buffering=0) as file:
        table = changed_midway(whole[:cut], lambda: file.write(whole[cut:]))
    assert values(table, "info") == ["ours"] * 50
    assert "cut off" in table.provenance.warnings[0]


def test_a_capture_that_is_rotated_while_it_is_read_is_read_whole(changed_midway, path):
    (new := path.with_name("new")).write_bytes(pcap([THEIRS] * 50))
    assert values(changed_midway(pcap([OURS] * 50), lambda: new.replace(path)), "info") == ["ours"] * 50


@pytest.mark.parametrize("count", [0, 50, 80])
def test_a_capture_that_is_overwritten_while_it_is_read_is_refused(changed_midway, path, count):
    with pytest.raises(AtenaError, match="has changed"):
        changed_midway(pcap([OURS] * 50), lambda: path.write_bytes(pcap([THEIRS] * count)))


@pytest.mark.parametrize("count", [0, 2, 3])
def test_a_large_capture_that_is_overwritten_gives_no_bytes(large, path, count):
    path.write_bytes(pcap([THEIRS] * count))
    with pytest.raises(AtenaError, match="has changed"):
        large.provenance.frame(1)
    assert values(large, "dst_port") == ["514"] * 2

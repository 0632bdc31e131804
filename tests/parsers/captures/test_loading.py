import struct
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atena_parsers.captures import loading, read_captures
from atena_parsers.captures.detail import layers
from atena_parsers.errors import AtenaError
from atena_parsers.inputs import open_inputs
from atena_parsers.text import printable
from tests.parsers.captures import craft
from tests.parsers.captures.craft import EPOCH, block, enhanced, interface, pcap, read, rows, section, values
from tests.parsers.captures.messages import MESSAGES
from tests.parsers.captures.stacks import FRAME, IPV4_STACKS, IPV6_STACKS, OTHER_FRAMES, V4

SAMPLES = [(link, bytes(frame)) for link, frame in (IPV4_STACKS | IPV6_STACKS | OTHER_FRAMES).values()]
SAMPLES = [sample for sample in SAMPLES if len(sample[1]) < 2000]
SAMPLES += [(1, bytes(frame)) for frame, *_ in MESSAGES.values()]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(("magic", "fraction"), [(0xA1B2C3D4, "123456"), (0xA1B23C4D, "000123456")])
def test_pcap_byte_orders_and_resolutions(order, magic, fraction):
    table = read(pcap([FRAME], order=order, magic=magic, times=[(EPOCH, 123456)]))
    assert values(table, "time") == [f"2023-11-14T22:13:20.{fraction}Z"]
    assert values(table, "dst_port") == ["8443"]
    assert (table.provenance.format, table.provenance.warnings) == ("pcap", ())


def test_pcapng_sections_have_their_own_order_interfaces_and_clocks():
    nanoseconds_late = [(9, b"\x09"), (14, struct.pack(">q", 60))]
    table = read(
        section() + interface(1) + interface(101, options=[(9, b"\x82")])
        + enhanced(FRAME) + block(0xBAD, b"custom") + enhanced(V4, EPOCH * 4 + 1, 1)
        + section(">") + interface(101, ">", options=nanoseconds_late)
        + enhanced(V4, EPOCH * 10**9 + 5, 0, ">")
        + block(2, struct.pack(">HH4I", 0, 7, 0, 0, len(V4), len(V4)) + V4, ">")
    )  # fmt: skip
    assert values(table, "time") == [
        "2023-11-14T22:13:20.000000000Z",
        "2023-11-14T22:13:20.250000000Z",
        "2023-11-14T22:14:20.000000005Z",
        "1970-01-01T00:01:00.000000000Z",
    ]
    assert values(table, "dst_port") == ["8443"] * 4
    assert [table.provenance.frame(row).link_type for row in range(4)] == [1, 101, 101, 101]


def test_a_simple_packet_has_no_time_and_obeys_the_snap_length():
    table = read(section() + interface(snap=38) + block(3, struct.pack("<I", len(FRAME)) + FRAME[:38]))
    assert (values(table, "time"), values(table, "length")) == ([None], ["54"])
    assert table.provenance.frame(0).data == FRAME[:38]


def test_files_merge_by_time_and_keep_their_own_order():
    def at(*seconds):
        return pcap([FRAME + bytes(second) for second in seconds], times=[(EPOCH + s, 0) for s in seconds])

    table = read(
        at(1, 5, 3), section() + interface() + enhanced(FRAME + bytes(2), (EPOCH + 2) * 10**6), at(6)
    )
    assert values(table, "length") == ["55", "56", "59", "57", "60"]
    assert [len(table.provenance.frame(row).data) for row in range(5)] == [55, 56, 59, 57, 60]
    assert values(table, "stream") == ["0"] * 5


def test_files_joined_end_to_end_are_read_whole():
    parts = pcap([FRAME] * 2), pcap([]), pcap([V4], 101, ">", 0xA1B23C4D, times=[(EPOCH, 5)]), pcap([FRAME])
    table = read(b"".join(parts))
    assert (values(table, "dst_port"), table.provenance.warnings) == (["8443"] * 4, ())
    assert values(table, "time")[2] == "2023-11-14T22:13:20.000000005Z"


def test_a_link_type_that_is_not_read_is_told_of():
    (warning,) = read(craft.pcapng([(1, FRAME), (252, FRAME)])).provenance.warnings
    assert warning == "1 of 2 packets have only a time and a length: link types such as 252 are not read"


def test_endless_joined_files_are_refused(monkeypatch):
    monkeypatch.setattr("atena_parsers.captures.pcap.MAX_JOINED_FILES", 3)
    with pytest.raises(AtenaError, match="limit of 3 files"):
        read(pcap([FRAME]) * 4)


PCAP, PCAPNG = pcap([FRAME] * 2), section() + interface() + enhanced(FRAME) * 2


@pytest.mark.parametrize(
    ("good", "rest", "cause"),
    [
        (PCAP, PCAP[24:30], "cut off"),
        (PCAP, PCAP[24:60], "cut off"),
        (PCAP, PCAP[:20], "cut off"),
        (PCAP, b"\xff" * 16 + PCAP[24:], "impossible length"),
        (PCAP, bytes(4096), "zeros"),
        (PCAPNG, enhanced(FRAME)[:8], "cut off"),
        (PCAPNG, enhanced(FRAME)[:-1], "cut off"),
        (PCAPNG, bytes(4096), "impossible length"),
        (PCAPNG, enhanced(FRAME)[:-4] + bytes(4) + enhanced(FRAME), "impossible length"),
        (PCAPNG, enhanced(FRAME, interface_id=3) + enhanced(FRAME), "no known interface"),
    ],
    ids=range(10),
)
def test_damage_keeps_the_packets_before_it_and_says_why(good, rest, cause):
    table = read(good + rest)
    (warning,) = table.provenance.warnings
    assert len(table) == 2
    assert cause in warning
    assert f"at byte {len(good)} " in warning
    assert "read 2 packets" in warning


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pcap([]), "holds no packets"),
        (section(), "holds no packets"),
        (PCAP[:10], "cut off"),
        (b"text", "not a pcap"),
    ],
)
def test_a_file_with_nothing_to_show_is_an_error(data, cause):
    with pytest.raises(AtenaError, match=cause):
        read(data)


@pytest.mark.parametrize(
    "data", [craft.pcapng(SAMPLES), pcap([f for link, f in SAMPLES if link == 1])], ids=[0, 1]
)
def test_chunk_size_does_not_change_the_table(monkeypatch, data):
    whole = rows(read(data))
    monkeypatch.setattr(loading, "_SMALLEST_CHUNK", 100)
    monkeypatch.setattr(loading, "_LARGEST_CHUNK", 700)
    assert rows(read(data)) == whole


def test_progress_rises_to_one_and_can_cancel(monkeypatch, tmp_path):
    monkeypatch.setattr(loading, "_SMALLEST_CHUNK", 200)
    monkeypatch.setattr(loading, "_LARGEST_CHUNK", 200)
    (tmp_path / "a").write_bytes(pcap([FRAME] * 20))
    shares = []
    read_captures(open_inputs([tmp_path / "a"]), shares.append)
    assert len(shares) > 5
    assert shares == sorted(shares)
    assert shares[-1] == 1

    def cancel(share):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        read_captures(open_inputs([tmp_path / "a"]), cancel)


def mutated(data, edits):
    data = bytearray(data)
    for place, byte in edits:
        data[place % len(data)] = byte
    return bytes(data)


edits = st.lists(st.tuples(st.integers(0, 5000), st.integers(0, 255)), max_size=6)


@given(st.sampled_from([PCAP, PCAPNG]), edits, st.integers(0, 250), st.binary(max_size=60))
def test_any_bytes_give_a_table_or_the_one_error(data, changes, cut, tail):
    with suppress(AtenaError):
        table = read(mutated(data, changes)[:cut] + tail)
        assert len(rows(table)) == len(table) > 0


@settings(max_examples=15)
@given(edits, st.integers(1, 200))
def test_any_frame_gives_a_printable_row_and_layers(changes, cut):
    frames = [(link, mutated(data, changes)[:size]) for link, data in SAMPLES for size in (None, cut)]
    table = read(craft.pcapng(frames))
    assert len(table) == len(frames)
    for row in rows(table):
        assert row["info"]
        assert all(printable(value) == value for value in row.values() if value)
    assert all(layers(table.provenance.frame(row)) for row in range(cut % 10, len(table), 10))


def test_common_stacks_load_no_scapy_and_scapy_leaves_no_trace(tmp_path):
    (tmp_path / "a").write_bytes(craft.pcapng(s for s in SAMPLES if s[0] in (0, 1, 9, 101, 105, 113, 127)))
    (home := tmp_path / "home").mkdir()
    script = """
import os, sys
from atena_parsers.captures.detail import layers
from atena_parsers.reading import read_table
table = read_table(sys.argv[1:])
for name in table.sources:
    table.column(name)
assert "scapy" not in sys.modules
assert layers(table.provenance.frame(0))[0].name == "Ethernet"
assert "XDG_CACHE_HOME" not in os.environ
"""
    done = subprocess.run(
        [sys.executable, "-Bc", script, tmp_path / "a"], env={"HOME": home}, capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert not list(home.iterdir())

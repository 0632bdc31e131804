import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from scapy.layers.inet import UDP
from scapy.layers.inet6 import IPv6

import atena_samples
from atena_parsers.captures import loading, sieve
from atena_parsers.errors import AtenaError
from atena_parsers.logs.formats import text_file
from atena_parsers.reading import read_table
from atena_parsers.window import Window
from tests.parsers.captures.craft import EPOCH, Connection, datagram, ether, pcap, values

SAMPLES = Path(atena_samples.__file__).parent
OF_ONE_ROW = ("number", "time", "src_ip", "dst_ip", "protocol", "length", "name", "event")


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(loading, "_SMALLEST_CHUNK", 8192)
    monkeypatch.setattr(loading, "_LARGEST_CHUNK", 8192)
    monkeypatch.setattr(sieve, "_PIECE_PACKETS", 20)
    monkeypatch.setattr(text_file, "PIECE_BYTES", 8192)


def having(attribute, *texts):
    return Window(keep=lambda table: np.isin(np.array(values(table, attribute), object), texts))


def saved(folder, *contents):
    paths = [folder / f"file{number}" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return paths


def assert_part_of(whole, part, is_kept, attributes=OF_ONE_ROW):
    assert 0 < len(part) < len(whole)
    assert part.provenance.left_out == len(whole) - len(part)
    for name in attributes:
        assert values(part, name) == np.array(values(whole, name), object)[is_kept].tolist(), name


@pytest.mark.parametrize("name", ["dns-tunnel.pcap", "dns-tunnel.csv"])
def test_a_stretch_of_time_has_the_rows_of_the_whole(name):
    whole = read_table([SAMPLES / name])
    times = values(whole, "time")
    part = read_table([SAMPLES / name], window=Window(times[200], times[700]))
    keys = whole.column("time").sort_keys()
    assert_part_of(whole, part, (keys >= keys[200]) & (keys < keys[700]), OF_ONE_ROW[:4] + OF_ONE_ROW[5:])


@pytest.mark.parametrize("name", ["dns-tunnel.pcap", "dns-tunnel.csv"])
def test_a_filter_keeps_the_rows_that_it_would_show(name):
    whole, window = read_table([SAMPLES / name]), having("protocol", "DNS", "ARP")
    part = read_table([SAMPLES / name], window=window)
    assert_part_of(whole, part, window.keep(whole), (*OF_ONE_ROW[:3], *OF_ONE_ROW[4:], "info"))
    if whole.provenance.frame:
        assert part.provenance.frame(9) == whole.provenance.frame(int(values(part, "number")[9]) - 1)


def test_a_protocol_shown_long_before_still_counts(tmp_path):
    web = Connection(8123)
    frames = [*web.handshake(), web.server(b"HTTP/1.1 200 OK\r\n\r\n")]
    frames += [web.server(b"x" * 1000) for _ in range(60)]
    paths = saved(tmp_path, pcap(frames))
    assert len(read_table(paths, window=having("protocol", "HTTP"))) == 61
    assert set(values(read_table(paths, window=having("length", "1054")), "protocol")) == {"HTTP"}


def test_ipv6_addresses_survive(tmp_path):
    frames = [ether() / IPv6(src=f"2001:db8::{n % 7 + 1}", dst="2001:db8::ff") / UDP() for n in range(300)]
    part = read_table(saved(tmp_path, pcap(frames)), window=having("src_ip", "2001:db8::3"))
    assert values(part, "number") == [str(n + 1) for n in range(2, 300, 7)]
    assert set(values(part, "dst_ip")) == {"2001:db8::ff"}


@pytest.mark.parametrize("starts", [(0, 200, 400), (400, 0, 200), (0, 0, 50)])
def test_merged_files_keep_their_numbers(tmp_path, starts):
    frames = [bytes(datagram(b"x" * size, 9999)) for size in range(1, 4)] * 50
    paths = saved(
        tmp_path, *(pcap(frames, times=[(EPOCH + start + n, 0) for n in range(150)]) for start in starts)
    )
    whole, window = read_table(paths), having("length", "44")
    assert_part_of(whole, read_table(paths, window=window), window.keep(whole))


def test_the_order_of_day_and_month_comes_from_rows_that_are_not_kept(tmp_path):
    days = [f"03/{day:02}/2024 10:00:00,10.0.0.1,10.0.0.2\n" for day in range(1, 14) for _ in range(300)]
    paths = saved(tmp_path, "time,src_ip,dst_ip\n" + "".join(days))
    part = read_table(paths, window=Window("2024-03-02", "2024-03-03"))
    assert set(values(part, "second")) == {"2024-03-02T10:00:00.000000"}
    assert values(part, "number")[0] == "301"


def test_a_key_that_comes_late_can_be_filtered_on(tmp_path):
    rows = [{"event_type": "stats", "uptime": n} for n in range(2000)]
    rows += [{"src_ip": "10.0.0.1", "dest_ip": "10.0.0.2", "alert": {"severity": n}} for n in (1, 2)]
    part = read_table(saved(tmp_path, "\n".join(map(json.dumps, rows))), window=having("alert.severity", "2"))
    assert (values(part, "number"), values(part, "src_ip")) == (["2002"], ["10.0.0.1"])


def test_any_table_goes_by_its_times_and_tells_of_rows_without(tmp_path):
    text = io.StringIO()
    csv.writer(text).writerows(
        [("user", "at"), ("ann", "2024-01-01 09:00"), ("bo", "2024-01-02"), ("cy", "")]
    )
    part = read_table(saved(tmp_path, text.getvalue()), window=Window(since="2024-01-01T12:00"))
    assert values(part, "user") == ["bo"]
    assert part.provenance.warnings == ("--since and --until left out 1 row that has no time",)


@pytest.mark.parametrize(
    ("name", "window", "message"),
    [
        ("everyday.pcap", Window(since="2100-01-01"), r"keep none of the [\d,]+ rows .* which run from 20"),
        ("everyday.csv", Window(since="99999"), "keep none"),
        ("everyday.pcap", Window(since="12:00"), "--since '12:00' is not a date and time"),
        ("everyday.pcap", Window(until="soon"), "--until 'soon' is not a date"),
        ("everyday.pcap", Window("2024-01-02", "2024-01-01"), "must be earlier"),
        ("everyday.csv", Window(since="2024-01-01"), "counts seconds from its start"),
        ("everyday.pcap", having("stream", "1"), "cannot use stream"),
        ("everyday.csv", having("outcome", "refused"), "cannot use outcome"),
    ],
)
def test_a_window_that_cannot_work_says_why(name, window, message):
    with pytest.raises(AtenaError, match=message):
        read_table([SAMPLES / name], window=window)

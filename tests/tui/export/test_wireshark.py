import random

import pytest

from atena_models.engine.operations import Filter
from atena_models.engine.selection import Selection
from atena_parsers.errors import AtenaError
from atena_tui.export import wireshark
from atena_tui.export.wireshark import wireshark_filter
from tests.models.engine.test_display_filter import OURS, WIRESHARK
from tests.parsers.captures.craft import block, enhanced, ether, interface, pcap, read, section
from tests.tables import plain_table, session_after, six_packets
from tests.wireshark import awkward_frames, needs_tshark, tshark_selects


def translated(table, *operations):
    return wireshark_filter(table, session_after(table, *operations).display.selection.conditions)


@pytest.fixture(scope="module")
def table():
    return read(pcap(awkward_frames()))


@pytest.mark.parametrize(
    ("operations", "expected"),
    [
        ([], "frame"),
        (["filter src_ip == 10.0.0.2"], "ip.src == 10.0.0.2"),
        (["filter host == 10.7.0.0/16", "group protocol"], "ip.addr == 10.7.0.0/16"),
        (["filter host == 2001:db8::1"], "ipv6.addr == 2001:db8::1"),
        (["filter dst_ip == 10.0.0.2"], "(ip.dst == 10.0.0.2 || arp.dst.proto_ipv4 == 10.0.0.2) && "),
        (
            ["filter client == 10.0.0.1", "filter service_port == 443"],
            "ip.addr == 10.0.0.1 && tcp.port == 443",
        ),
        (["filter event == SYN"], "tcp.flags.syn == 1 && tcp.flags.ack == 0"),
        (["filter protocol == DNS"], "udp.port == 53 && !icmp"),
        (["where tcp.port in {22 400..443} && tcp.flags.ack == true"], "tcp.port in {22, 400..443} && "),
        (["filter length > 9999"], "!frame"),
    ],
)
def test_a_filter_is_readable_where_it_can_be(table, operations, expected):
    found = translated(table, *operations)
    assert found.exact
    assert found.text.startswith(expected) if expected.endswith(" ") else found.text == expected


def test_what_depends_on_dissection_names_frames_and_says_so(table):
    found = translated(table, "filter event in HTTP GET,TLS Client Hello,DNS query")
    assert found.exact
    assert "frame.number in" in found.text
    assert "this file only" in found.note


def random_selections(table, count):
    rng = random.Random(0)
    for _ in range(count):
        row, conditions = rng.randrange(len(table)), []
        for attr in rng.sample(table.attributes, rng.choice([1, 1, 2])):
            value = rng.choice(table.ends(attr)).texts()[row].as_py()
            orderings = ["<", ">="] * (value is not None and attr in ("length", "time", "second", "port"))
            conditions.append(Filter(attr, rng.choice(["==", "==", "!=", *orderings]), value))
        yield Selection.of(table).where(*conditions)


def assert_tshark_agrees(path, selections, numbers):
    found = [wireshark_filter(selection.table, selection.conditions) for selection in selections]
    assert all(statement.exact for statement in found)
    texts = [statement.text for statement in found]
    expected = [[numbers[row] for row in selection.rows] for selection in selections]
    assert list(zip(texts, tshark_selects(path, texts), strict=True)) == list(
        zip(texts, expected, strict=True)
    )


@needs_tshark
def test_tshark_selects_exactly_the_displays_packets(table, capture):
    typed = [session_after(table, f"where {text}").display.selection for text in WIRESHARK | OURS]
    assert_tshark_agrees(capture, [*typed, *random_selections(table, 250)], range(1, 22))


@needs_tshark
def test_blocks_that_wireshark_counts_as_frames_shift_the_numbers(tmp_path):
    custom, frames = block(0x00000BAD, b"\0\0\x7e\xd9data"), list(map(enhanced, awkward_frames()[:9]))
    data = b"".join([section(), interface(), custom, *frames[:4], custom, custom, *frames[4:], custom])
    (path := tmp_path / "custom.pcapng").write_bytes(data)
    assert_tshark_agrees(path, list(random_selections(read(data), 40)), [2, 3, 4, 5, 8, 9, 10, 11, 12])


@needs_tshark
def test_a_scan_in_tiny_fragments_is_selected_exactly(tmp_path):
    from scapy.layers.inet import IP, TCP, fragment

    probes = [fragment(IP(src="10.8.0.1", dst="10.8.0.2", id=port) / TCP(dport=port), 8) for port in (22, 23)]
    lone = awkward_frames()[18]
    data = pcap([*awkward_frames()[:3], lone, *(ether() / part for probe in probes for part in probe)])
    (path := tmp_path / "fragments.pcap").write_bytes(data)
    filters = "tcp.flags.syn == 1", "tcp.port == 22", "udp", "!udp", "ip.src == 10.8.0.1"
    selections = [session_after(read(data), f"where {text}").display.selection for text in filters]
    assert_tshark_agrees(path, selections, range(1, 11))


def test_known_good_values_appear_only_where_they_matter(table):
    hidden = Filter("host", "!=", "10.7.0.1"), Filter("host", "!=", "2001:db8::1")
    found = wireshark_filter(table, (Filter("event", "==", "SYN"),), hidden)
    assert found.text == "tcp.flags.syn == 1 && tcp.flags.ack == 0 && !(ipv6.addr == 2001:db8::1)"


def test_where_no_filter_is_exact_the_export_says_so(table, monkeypatch):
    two_files = read(pcap(awkward_frames()), pcap(awkward_frames()))
    assert translated(two_files, "filter src_ip == 10.0.0.2").exact
    inexact = [
        translated(six_packets(), "filter protocol == HTTP"),
        translated(two_files, "filter number == 4"),
    ]
    monkeypatch.setattr(wireshark, "LONGEST_FILTER", 10)
    inexact.append(translated(table, "filter info contains e"))
    assert inexact[0].text == "http"
    assert all(not found.exact and found.note.startswith("No exact equivalent") for found in inexact)


def test_a_table_that_is_not_traffic_has_no_filter():
    with pytest.raises(AtenaError, match="not network traffic"):
        translated(plain_table(a=[1]))

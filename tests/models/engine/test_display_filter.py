import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atena_models.engine.conditions import passes
from atena_models.engine.display_filter import FilterSyntaxError, field_names, narrowed
from atena_models.engine.display_filter.meaning import condition_of
from atena_models.engine.selection import Selection
from atena_parsers import events
from tests.parsers.captures.craft import pcap, read
from tests.tables import packets_table, plain_table, session_after, shown
from tests.wireshark import OUTER_MAC, awkward_capture, awkward_frames, needs_tshark, tshark_selects

EVERY = range(1, 22)


def but(*numbers):
    return [number for number in EVERY if number not in numbers]


# Filters that Wireshark reads too, with their frames in the awkward capture.
WIRESHARK = {
    "tcp": [1, 2, 3, 4, 5, 6, 7, 8, 15, 16],
    "udp": [9, 10, 11, 13, 16, 18, 20],
    "ip": but(12, 15, 21),
    "ipv6": [15, 18],
    "arp or icmp": [12, 13, 14, 17],
    "dns": [9, 10, 13],
    "http || tls": [4, 5, 7],
    "eth && frame": list(EVERY),
    "tcp.port == 80": [1, 2, 3, 4, 5, 6, 16],
    "udp.port eq 80": [11],
    "tcp.port != 80": [7, 8, 15],
    "tcp.port !== 80 && tcp.port === 80": [],
    "tcp.port in {22, 400..443}": [7, 8, 15],
    "tcp.port in {100..200}": [],
    "udp && udp.port not in {53, 80}": [16, 18, 20],
    "tcp.dstport < 0x50 || tcp.srcport == 0673": [8, 15],
    "ip.addr == 10.0.0.2": [*range(1, 12), 13, 14],
    "ip.addr != 10.0.0.2": [16, 17, 18, 19, 20],
    "!(ip.addr == 10.0.0.2)": [12, *range(15, 22)],
    "ip.src != 192.0.2.1 && ip.addr == 10.5.0.0/16": [],
    "ip.src == 192.0.2.0/24": [16, 17, 18],
    "ip.addr in {10.7.0.2, 10.0.9.0/24}": [13, 19, 20],
    "ip.dst > 10.6.0.0": [16, 17, 18, 19, 20],
    "ipv6.addr == 2001:DB8:0::1": [15, 18],
    "ip.addr == 10.0.0.0/8 && !(tcp.port == 443 || dns)": [1, 2, 3, 4, 5, 6, 11, 14, 16, 17, 19, 20],
    "dns || arp && tcp": [9, 10, 13],
    "not tcp and not udp and ip": [14, 17, 19],
    f"eth.src == {OUTER_MAC.replace(':', '-')}": [16, 17, 18],
    "arp.opcode == 1 && arp.dst.proto_ipv4 == 10.0.0.2": [12],
    "icmp.type == 8 || icmp.code == 3": [13, 14],
    "tcp.flags.syn == 1 && tcp.flags.ack == 0": [1, 15, 16],
    "tcp.flags.reset == True && tcp.flags.ack == 1": [8],
    "tcp.flags.fin == 1": [5],
    "tcp.flags.syn && ipv6": [15],
    "tcp.flags & 0x08": [4, 7],
    "tcp.flags == 0x12": [2],
    "tcp.len > 0": [4, 5, 7],
    "tcp.stream == 1": [7, 8],
    'dns.qry.name == "www.example.com" && dns.flags.response == 0': [9, 13],
    r'dns.qry.name matches "^WWW\\." && dns.flags.rcode == 3': [10],
    'dns.qry.name contains "mail" || dns.qry.name contains "WWW"': [],
    'http.host contains "example"': [4],
    'tls.handshake.extensions_server_name contains "\\x6dail"': [7],
    'http.request && http.request.method == "GET"': [4],
    'http.request.method == "get" || dns.qry.name == "WWW.example.com"': [],
    "http.response && http.response.code >= 400": [5],
    "http.response.code != 401": [],
    "frame.number in {2, 4..5} || frame.number > 20": [2, 4, 5, 21],
    "frame.len > 400": [19, 20],
    "frame.time_relative < 1.5": [1, 2],
    "frame.time_epoch >= 1700000020": [21],
    'frame.time < "2023-11-14T22:13:21Z"': [1],
    'frame contains "example"': [4, 7, 9, 10, 13],
    'frame contains "EXAMPLE" || frame matches "^hello"': [],
    'frame matches "NO NET.*r$"': [21],
    "frame contains 88:b5": [21],
    r'frame contains "\x88\265no"': [21],
    'frame contains "\u0088\u00b5"': [],
    r'frame matches "\x88\\xb5"': [21],
    "tcp contains 00:16 && !(tcp.payload contains 00:16)": [7, 15],
    'tcp contains "Host" || udp contains "hello"': [4, 11],
    'tcp.payload matches "^get .*\\r$"': [],
    'tcp.payload matches "(?s)^get .*\\r$"': [4],
    "tcp.payload": [4, 5, 7],
    "udp.payload contains 0a-05-00-01": [16],
    'udp.payload matches "^\\x00{1000}\\x00{200}$"': [20],
    'data.data contains "hell"': [11],
    'http contains "401" || dns contains "www"': [5, 9, 10, 13],
    "tls.handshake.type == 1": [7],
}
OURS = {
    "tcp.port in {22 443}": [7, 8, 15],
    "protocol == http": [4, 5],
    "event == SYN && Service_Port == 22": [15],
    "dst_port != 80 && host == 2001:db8::/32": [15, 18],
    "!src_ip": [21],
    'info contains "/admin"': [4],
    'frame.time < "Nov 14, 2023 22:13:21"': [1],
}


@pytest.fixture(scope="module")
def capture():
    return read(pcap(awkward_frames()))


def numbers(table, expression):
    return (narrowed(Selection.of(table), expression).rows + 1).tolist()


@pytest.mark.parametrize(("expression", "expected"), (WIRESHARK | OURS).items())
def test_a_filter_selects_its_frames(capture, expression, expected):
    assert numbers(capture, expression) == expected
    replayed = passes(capture, condition_of(capture, expression), np.arange(len(capture)))
    assert (np.flatnonzero(replayed) + 1).tolist() == expected


@needs_tshark
def test_tshark_agrees(tmp_path):
    selected = tshark_selects(awkward_capture(tmp_path), WIRESHARK)
    assert dict(zip(WIRESHARK, selected, strict=True)) == WIRESHARK


@pytest.mark.parametrize(
    ("marked", "reason"),
    [
        ("tcp.port ^= 80", "write =="),
        ("tcp.port == ^", "expected a value"),
        ("tcp.port == ^http", "not a whole number"),
        ("tcp.port == ^70000", "at most 65535"),
        ("dns && ^(tcp || udp", "never closed"),
        ("dns ^tcp", "expected && or"),
        ("^ip.adr == 10.0.0.1", "did you mean ip.addr"),
        ("ip.addr == ^10.0.0", "not an IPv4 address"),
        ("ip.addr == ^fe80::1", "use ipv6.addr"),
        ("eth.addr == ^02:00", "not a MAC"),
        ("length > ^big", "holds numbers"),
        ("tcp.port in ^80", "expected a set"),
        ('http.host == ^"open', "never closed"),
        ('http.host matches "a^\\.b"', "unknown escape"),
        ('http.host matches ^"("', "bad regular expression"),
        ("eth.src^[0:3] == 02:00:00", "slices"),
        ("^len(http.host) > 5", "functions"),
        ('^ssh contains "x"', "try frame contains"),
        ("frame contains ^GET", "double quotes"),
        ('frame contains ^""', "double quotes"),
        ('frame matches ^"("', "bad regular expression"),
        (r'http matches ^r"\Qopen"', "bad regular expression"),
        ("^tcp.payload == 4d:5a", "contains and matches only"),
        ("^udp.stream == 0", "tunnels"),
        ("^", "expected a field"),
        ("(" * 33 + "^" + "(" * 5000, "nest at most"),
        ("!" * 33 + "^" + "!" * 5000, "nest at most"),
        ("arp || " * 500 + "^arp", "at most 500 tests"),
    ],
)
def test_an_error_points_at_the_spot(capture, marked, reason):
    with pytest.raises(FilterSyntaxError, match=reason) as raised:
        condition_of(capture, marked.replace("^", ""))
    assert raised.value.position == marked.index("^")
    assert f"column {marked.index('^') + 1}:" in str(raised.value)
    assert len(str(raised.value)) < 200


def test_an_error_is_one_harmless_line(capture):
    with pytest.raises(FilterSyntaxError) as raised:
        condition_of(capture, 'dns &&\n"\x1b[2J"')
    assert str(raised.value).isprintable()


SYMBOLS = "( ) { } , .. ! && || == != === < contains matches in not & 1 0x10 -1 1e999 ::1 10.0.0.0/8"
WORDS = [*SYMBOLS.split(), '"a"', '""', '"\\ud800"', "9" * 30, "2023-11-14"]


@given(st.data())
def test_any_filter_is_answered_or_refused(capture, data):
    names = st.sampled_from(field_names(capture))
    for _ in range(10):
        tail = data.draw(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=2))
        relation = data.draw(
            st.sampled_from(["", "==", "!=", "===", ">", "contains", "matches", "in {", "&"])
        )
        expression = " ".join([data.draw(names), relation, *tail, "}" * ("{" in relation)])
        try:
            assert set(numbers(capture, expression)) <= set(EVERY)
        except FilterSyntaxError as error:
            assert 0 <= error.position <= len(expression)


def test_a_log_answers_flags_only_where_its_events_tell():
    log = packets_table(transport=["TCP", "TCP", "TCP", "UDP"], event=["SYN", "SYN-ACK", "RST", None])
    assert numbers(log, "tcp.flags.syn == 1") == [1, 2]
    with pytest.raises(FilterSyntaxError, match=r"does not tell tcp\.flags\.ack for rows whose event is RST"):
        numbers(log, "tcp.flags.ack == 1")


def test_a_log_may_spell_protocols_with_versions():
    log = packets_table(protocol=["TLSv1.2", "HTTP/JSON", "HTTP2", "GRE"])
    assert numbers(log, "tls || http") == [1, 2]
    with pytest.raises(FilterSyntaxError, match='try protocol == "GRE"'):
        numbers(log, "gre")


@pytest.mark.parametrize("field", ["frame", "http", "tcp.payload", "data.data"])
def test_a_log_has_no_bytes_to_search(field):
    with pytest.raises(FilterSyntaxError, match="try info contains"):
        numbers(packets_table(protocol=["HTTP"]), f'{field} contains "x"')


def test_a_log_tells_only_the_hellos_of_a_handshake():
    log = packets_table(event=[events.TLS_CLIENT_HELLO, events.TLS_SERVER_HELLO, "data"])
    assert numbers(log, "tls.handshake.type == 2") == [2]
    with pytest.raises(FilterSyntaxError, match="only the hellos"):
        numbers(log, "tls.handshake.type == 11")


def test_the_engine_loads_no_fields_until_a_filter_runs():
    script = "import sys, atena_models.engine.transitions; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "atena_models.engine.display_filter" in loaded
    assert "atena_parsers.captures" not in loaded


def test_macs_of_another_link_are_not_ethernet():
    cooked = bytes.fromhex("0000 0001 0006 020000000001 0000") + awkward_frames()[0][12:]
    with pytest.raises(FilterSyntaxError, match="not from Ethernet"):
        numbers(read(pcap([cooked], link_type=113)), "eth.src == 02:00:00:00:00:01")


def test_any_table_is_filtered_by_its_own_columns():
    table = plain_table(**{"ip.ttl": [64, 128, None], "two words": [" a", "b", "a"]})
    assert shown(table, "where ip.ttl != 64") == [(128, "b")]
    assert shown(table, 'where "two words" matches "A"') == [(64, " a"), (None, "a")]


def test_where_narrows_the_display_and_keeps_its_grouping(capture):
    operations = "filter host == 10.0.0.2", "group protocol", "where udp.port == 53"
    assert shown(capture, *operations) == [("DNS", 2)]
    assert "port == 53" in session_after(capture, *operations).display.selection.description

"""A filter finds a message where Wireshark does: on the packet that completes it."""

from contextlib import suppress
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from atena_models.engine.display_filter import FilterSyntaxError
from atena_models.exploration.reading import Reading
from atena_parsers.errors import AtenaError
from tests.models.engine.test_display_filter import numbers
from tests.parsers.captures.craft import Connection, client_hello, datagram, ether, pcap, read
from tests.tables import session_after
from tests.wireshark import needs_tshark, tshark_selects

GET = b"GET / HTTP/1.1\r\nHost: a.example:8080\r\n\r\n"
OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n"
LONG_ANSWER = OK + b"Content-Length: 6\r\n\r\nab"
QUIC_INITIAL = b"\xc0\0\0\0\1\x08" + bytes(1194)


def web():
    tcp = Connection(80)
    post = tcp.client(b"POST /login HTTP/1.1\r\nHost: b.example\r\n")
    return [
        post,  # 1
        tcp.server(flags="A"),  # 2
        tcp.client(b"Content-Length: 3\r\n\r\nabc" + GET),  # 3 ends one request and holds another
        first := tcp.server(LONG_ANSWER),  # 4
        first,  # 5
        tcp.server(b"cdefHTTP/1.1 404 Not Found\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n"),  # 6
        tcp.server(b"1\r\nc\r\n0\r\n\r\n"),  # 7
        tcp.client(b"HEAD / HTTP/1.1\r\n\r\n"),  # 8
        tcp.server(OK + b"Content-Length: 99\r\n\r\n"),  # 9 has no body
        tcp.client(GET),  # 10
        tcp.server(OK + b"\r\nto the end"),  # 11
        tcp.server(flags="FA"),  # 12
    ]


def with_a_gap():
    tcp = Connection(80)
    frames = [tcp.client(GET), tcp.server(LONG_ANSWER), tcp.server(b"cd"), tcp.server(b"ef")]
    return [*frames[:2], frames[3], tcp.client(GET), tcp.server(b"HTTP/1.1 304 Not Modified\r\n\r\n")]


def tls():
    tcp, hello = Connection(443), client_hello(b"late.example", 300)
    return [tcp.client(hello[:100]), tcp.client(hello[100:200]), tcp.client(hello[200:])]


def names():
    from scapy.layers.dns import DNS, DNSQR, DNSRR

    tcp, query = Connection(53), bytes(DNS(qd=DNSQR(qname="zone.example")))
    message = len(query).to_bytes(2) + query
    announcement = DNS(qr=1, qd=[], an=DNSRR(rrname="printer.local", rdata="10.0.0.1"))
    return [tcp.client(message[:-2]), tcp.client(message[-2:]), datagram(announcement, 5353)]


def discovery():
    lines = b"M-SEARCH * HTTP/1.1", b"NOTIFY * HTTP/1.1"
    ssh = Connection(22).client(GET)
    return [*(datagram(line + b"\r\nHOST: 239.255.255.250:1900\r\n\r\n", 1900) for line in lines), ssh]


def fragments():
    from scapy.layers.inet import IP, TCP, UDP, fragment
    from scapy.layers.inet6 import IPv6, IPv6ExtHdrFragment, fragment6

    ip, udp = IP(src="10.8.0.1", dst="10.8.0.2"), UDP(sport=4000, dport=4001) / bytes(1200)
    backwards, lone = fragment(ip / udp, 800)[::-1], fragment(IP(dst="10.8.0.3", src=ip.src) / udp, 800)[0]
    sixes = fragment6(IPv6(src="2001:db8::1", dst="2001:db8::2") / IPv6ExtHdrFragment() / udp, 900)
    return [ether() / part for part in (*backwards, lone, *fragment(ip / TCP(dport=23), 8), *sixes)]


CASES = {
    web: {
        "http": [3, 6, 7, 8, 9, 10, 12],
        "http.request": [3, 8, 10],
        'http.request.method == "POST"': [3],
        'http.request.method != "POST"': [8, 10],
        'http.host == "a.example:8080"': [3, 10],
        'http.host == "a.example"': [],
        "http.response.code == 200": [6, 9, 12],
        "http.response.code == 404": [7],
    },
    with_a_gap: {"http": [1, 4, 5], "http.response.code == 200": []},
    tls: {"tls": [1, 3], "tcp && !tls": [2]},
    names: {"dns": [2], "dns.qry.name": [2], 'dns.qry.name == "zone.example"': [2], "mdns": [3]},
    discovery: {
        "http": [],
        "http.request": [1],
        'http.request.method == "NOTIFY"': [2],
        'http.host contains ":1900"': [1, 2],
    },
    fragments: {
        "udp": [2, 8],
        "udp.dstport == 4001 && ipv6": [8],
        "tcp.flags.syn == 1 && tcp.port == 23": [6],
        "ip.src == 10.8.0.1": [1, 2, 3, 4, 5, 6],
    },
}
EACH = pytest.mark.parametrize("frames", CASES, ids=lambda frames: frames.__name__)


@cache
def data_of(frames):
    return pcap(frames())


@EACH
def test_a_message_is_found_where_it_ends(frames):
    table = read(data_of(frames))
    assert {text: numbers(table, text) for text in CASES[frames]} == CASES[frames]


@needs_tshark
@EACH
def test_tshark_agrees(frames, tmp_path):
    (path := tmp_path / "capture.pcap").write_bytes(data_of(frames))
    assert tshark_selects(path, CASES[frames]) == list(CASES[frames].values())


def test_the_rows_are_described_as_they_were_asked_for():
    session = session_after(read(data_of(web)), "where http.response.code == 200")
    assert session.display.selection.description == "http.response.code == 200"


def test_a_read_filter_keeps_the_packet_that_says_what_a_message_is(tmp_path):
    (path := tmp_path / "capture.pcap").write_bytes(data_of(web))
    table = Reading(read_filter='http.request.method == "POST"').read([str(path)])
    assert table.column("number").to_arrow().to_pylist() == [1]
    assert numbers(table, "http.request") == [1]


def test_tls_inside_quic_is_refused_only_where_it_could_matter():
    table = read(pcap([*tls(), datagram(QUIC_INITIAL, 443)]))
    for text in "tls", "!tls", "tls && !tls.handshake.extensions_server_name":
        with pytest.raises(FilterSyntaxError, match="write tcp && tls"):
            numbers(table, text)
    assert numbers(table, "tcp && tls") == [1, 3]
    assert numbers(table, "tls || quic") == [1, 3, 4]
    assert len(session_after(table, "where tcp", "where tls").display) == 2


def test_streams_are_not_numbered_among_fragments():
    with pytest.raises(FilterSyntaxError, match="use stream"):
        numbers(read(data_of(fragments)), "udp.stream == 0")


def test_an_ipv4_mapped_address_is_found():
    from scapy.layers.inet6 import IPv6

    table = read(pcap([ether() / IPv6(src="::ffff:10.0.0.1", dst="2001:db8::2")]))
    assert numbers(table, "ipv6.src == ::ffff:10.0.0.1") == [1]


@given(st.sampled_from(list(CASES)), st.lists(st.tuples(st.integers(40, 4000), st.integers(0, 255))))
def test_damaged_packets_give_rows_or_the_one_error(frames, damage):
    data = bytearray(data_of(frames))
    for place, byte in damage:
        data[place % len(data)] = byte
    with suppress(AtenaError):
        table = read(bytes(data))
        for text in CASES[frames]:
            assert set(numbers(table, text)) <= set(range(1, len(table) + 1))

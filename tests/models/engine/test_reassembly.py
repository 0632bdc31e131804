"""A filter finds a message where Wireshark does: on the packet that completes it."""

from contextlib import suppress
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from atena_models.exploration.reading import Reading
from atena_parsers.errors import AtenaError
from tests.models.engine.test_display_filter import numbers
from tests.parsers.captures.craft import Connection, client_hello, datagram, ether, pcap, read
from tests.parsers.captures.quic_packets import ACK, VERSION_2, crypto, initial
from tests.tables import session_after
from tests.wireshark import needs_tshark, tshark_selects

GET = b"GET / HTTP/1.1\r\nHost: a.example:8080\r\n\r\n"
OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n"
LONG_ANSWER = OK + b"Content-Length: 6\r\n\r\nab"
HELLO = client_hello(b"late.example", 300)[5:]
SERVER_HELLO = b"\2\0\0\x28\3\3" + bytes(33) + b"\x13\1\0\0\0"
NAMED = 'tls.handshake.extensions_server_name == "late.example"'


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


def record(body, kind=22):
    return bytes([kind, 3, 3]) + len(body).to_bytes(2) + body


def handshake():
    tcp, encrypted = Connection(443), record(b"\1", 20) + record(bytes(8) + b"x" * 32)
    return [
        tcp.client(record(HELLO[:100])),
        tcp.client(record(HELLO[100:])),
        tcp.server(record(SERVER_HELLO + b"\x0e\0\0\0")),
        tcp.client(record(b"\x10\0\0\2ab") + encrypted),
        tcp.server(encrypted),
    ]


def quic():
    def sent(frames, client_port=50000, **fields):
        return datagram(initial(frames, **fields), 443, fields.get("from_server", False), client_port)

    start, middle, end = crypto(0, HELLO[:100]), crypto(100, HELLO[100:200]), crypto(200, HELLO[200:])
    return [
        sent(start),  # 1
        sent(end + b"\1\0\0" + middle, number=1),  # 2
        sent(start, number=2),  # 3 is sent again
        sent(ACK + crypto(0, SERVER_HELLO), from_server=True, to=b"client", source=b"server"),  # 4
        sent(ACK, number=3, to=b"server"),  # 5
        sent(middle + start + end, 50001, version=VERSION_2, key_id=b"version2", source=b"second"),  # 6
        sent(end, 50002, key_id=b"has gaps", source=b"third"),  # 7
        sent(start, 50002, key_id=b"has gaps", source=b"third", number=1),  # 8
        datagram(b"\xc0\0\0\0\1\x08" + bytes(1194), 443, client_port=50003),  # 9 has no keys
        sent(crypto(0, HELLO), 50004, version=0x1A2A3A4A, key_id=b"unknown!", source=b"fifth"),  # 10
    ]


def quic_retry():
    retry = b"\xf0\0\0\0\1\6client\x08try this" + b"token" + bytes(16)
    answer = initial(crypto(0, SERVER_HELLO), key_id=b"try this", from_server=True, to=b"client")
    again = initial(crypto(0, HELLO), key_id=b"try this", number=1)
    sent = initial(crypto(0, HELLO)), retry, again, answer
    return [datagram(payload, 443, place % 2) for place, payload in enumerate(sent)]


def names():
    from scapy.layers.dns import DNS, DNSQR, DNSRR

    tcp, query = Connection(53), bytes(DNS(qd=DNSQR(qname="zone.example")))
    message = len(query).to_bytes(2) + query
    announcement = DNS(qr=1, qd=[], an=DNSRR(rrname="printer.local", rdata="10.0.0.1"))
    failure = message[:4] + b"\x81\x82" + message[6:]
    return [
        tcp.client(message[:-2]),
        tcp.client(message[-2:]),
        datagram(announcement, 5353),
        tcp.server(failure[:-2]),
        tcp.server(failure[-2:]),
    ]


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
        'http contains "abcdef"': [6],
        'http matches "^post(?s:.*)length: 3"': [3],
        'tcp contains "abcdef" || frame contains "abcdef"': [],
        'tcp.payload contains "Length: 6"': [4, 5],
    },
    with_a_gap: {"http": [1, 4, 5], "http.response.code == 200": []},
    tls: {"tls": [1, 3], "tcp && !tls": [2], NAMED: [3], "tls.handshake.type == 1": [3]},
    handshake: {
        NAMED: [2],
        "tls.handshake.type": [2, 3, 4],
        "tls.handshake.type == 14": [3],
        "tls.handshake.type != 2": [2, 4],
    },
    quic: {"tls": [1, 2, 4, 6], NAMED: [2, 6], "tls.handshake.type == 2": [4], "tls && tcp": []},
    quic_retry: {"tls": [1, 4]},
    names: {
        "dns": [2, 5],
        "dns.qry.name": [2, 5],
        'dns.qry.name == "zone.example"': [2, 5],
        "dns.flags.rcode == 2": [5],
        'dns contains "zone" || dns contains "printer"': [2, 5],
        "mdns": [3],
        "data.data": [],
    },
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
        "udp.stream == 0": [2],
        "udp.stream == 1": [8],
        "tcp.stream == 0": [6],
        "udp contains 0f:a0:0f:a1": [2, 8],
        "data.data && !udp": [1, 3, 4, 5, 7],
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


def test_a_read_filter_searches_bytes_and_handshakes(tmp_path):
    def kept(frames, text):
        (path := tmp_path / "capture.pcap").write_bytes(data_of(frames))
        return Reading(read_filter=text).read([str(path)]).column("number").to_arrow().to_pylist()

    assert kept(web, 'http contains "404" || frame matches "(?s)^.{54}head"') == [6, 8]
    assert kept(handshake, "tls.handshake.type in {1, 16}") == [1, 4]
    assert kept(quic, NAMED) == [2, 6]


def test_an_initial_packet_that_was_cut_short_is_not_tls():
    assert numbers(read(pcap(quic(), snap=600)), "tls") == []


@given(st.lists(st.binary(max_size=40) | st.builds(crypto, st.integers(0, 60), st.binary(max_size=60))))
def test_an_initial_packet_may_hold_anything(frames):
    table = read(pcap([datagram(initial(b"".join(frames)), 443)]))
    assert set(numbers(table, "tls.handshake.type")) <= set(numbers(table, "tls")) <= {1}


def test_a_long_message_is_searched_as_it_comes():
    tcp, filler = Connection(80), b"." * 60_000
    body = [b"first", *[filler] * 150, b"la", b"st"]
    head = OK + b"Content-Length: %d\r\n\r\n" % sum(map(len, body))
    table = read(pcap([tcp.server(data) for data in (head, *body)]))
    for text in 'contains "first."', 'contains ".last"', 'matches "^http"', 'matches "last$"':
        assert numbers(table, f"http {text}") == [len(table)]
    assert numbers(table, r'http matches r"^\." || http matches r"\.$"') == []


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

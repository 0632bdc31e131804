import numpy as np
import pytest

from tests.parsers.captures.craft import Connection, client_hello, datagram, pcap, read, values
from tests.parsers.captures.messages import MESSAGES, QUERY


@pytest.mark.parametrize("name", MESSAGES)
def test_protocol_event_and_info(name):
    frame, *expected = MESSAGES[name]
    table = read(pcap([frame]))
    assert [values(table, attribute)[0] for attribute in ("protocol", "event", "info")] == expected


def test_names_come_from_dns_tls_and_http():
    chosen = "dns query", "dns over tcp", "tls elsewhere", "http elsewhere", "hostile http", "ntp"
    table = read(pcap(MESSAGES[name][0] for name in chosen))
    assert values(table, "name") == [
        "www.example.com",
        "www.example.com",
        "tls.test",
        "web.test",
        r"\x1b\xff",
        None,
    ]


def test_a_server_name_in_the_second_segment_is_found():
    tls, hello = Connection(443), client_hello(b"late.test", padding=1500)
    table = read(pcap([tls.client(hello[:1400]), tls.server(flags="A"), tls.client(hello[1400:])]))
    assert values(table, "name") == ["late.test", None, None]
    assert values(table, "info")[0] == "Client Hello (SNI=late.test)"


def test_a_few_rows_read_the_same_as_the_whole():
    table = read(pcap(frame for frame, *_ in MESSAGES.values()))
    few = np.array([20, 3, 3, 0])
    for name in "info", "time", "number":
        assert table.column_at(name, few).texts().to_pylist() == [values(table, name)[row] for row in few]


@pytest.mark.parametrize("seconds", [(0, 0, 61, 62), (61, 0, 62, 0)])
def test_times_may_repeat_and_step_back(seconds):
    table = read(pcap([datagram(b"", 9)] * 4, times=[(second, 0) for second in seconds]))
    assert values(table, "time") == [f"1970-01-01T00:{s // 60:02}:{s % 60:02}.000000Z" for s in seconds]
    assert values(table, "minute") == [f"1970-01-01T00:{s // 60:02}:00.000000Z" for s in seconds]
    assert len(table.column("time").dictionary) == 1 + len(set(seconds))


def test_a_stream_keeps_its_protocol_until_another_shows():
    mail = Connection(2525)
    frames = [*mail.handshake(), mail.server(b"220 hello\r\n"), mail.client(b"EHLO me\r\n")]
    frames += [mail.client(b"STARTTLS\r\n"), mail.client(client_hello(b"mx")), mail.server(b"\x99" * 40)]
    assert values(read(pcap(frames)), "protocol") == ["TCP"] * 3 + ["SMTP"] * 3 + ["TLS"] * 2


def test_a_client_port_does_not_name_the_protocol():
    shell = Connection(4444, client_port=1433)
    assert values(read(pcap([*shell.handshake(), shell.client(b"C:\\>")])), "protocol")[-1] == "TCP"


def test_ftp_announces_its_data_connections():
    control, data, other = Connection(21), Connection(200 * 256 + 1, 50001), Connection(60000, 50002)
    frames = [
        control.server(b"227 Passive (10,0,0,2,200,1).\r\n"),
        data.server(b"file"),
        other.server(b"file"),
    ]
    assert values(read(pcap(frames)), "protocol") == ["FTP", "FTP-DATA", "TCP"]


def test_quic_short_headers_follow_a_long_one():
    short = b"\x41" + bytes(30)
    frames = [MESSAGES["quic"][0], datagram(short, 8443, True), datagram(short, 9443)]
    assert values(read(pcap(frames)), "protocol") == ["QUIC", "QUIC", "UDP"]


@pytest.mark.parametrize("port", [37008, 47808])
def test_a_client_that_picks_the_port_of_a_service_still_speaks_quic(port):
    initial = bytes(MESSAGES["quic"][0])[42:]
    frames = [datagram(payload, 443, client_port=port) for payload in (initial, b"\x41" + bytes(30))]
    assert values(read(pcap(frames)), "protocol") == ["QUIC", "QUIC"]


def test_dhcp_options_may_be_padded():
    message = b"\1" + bytes(235) + b"\x63\x82\x53\x63" + b"\0\x35\1\3\xff"
    assert values(read(pcap([datagram(message, 67)])), "event") == ["DHCP Request"]


def test_a_retransmission_is_tcp_but_still_searchable():
    web = Connection(80, seq=2**32 - 20)
    first, second = web.client(b"GET /one HTTP/1.1\r\n\r\n"), web.client(b"GET /two HTTP/1.1\r\n\r\n")
    table = read(pcap([first, second, first, datagram(QUERY, 53), datagram(QUERY, 53)]))
    assert values(table, "protocol") == ["HTTP", "HTTP", "TCP", "DNS", "DNS"]
    assert values(table, "info")[2] == "[TCP Retransmission] GET /one HTTP/1.1"


def test_sequence_numbers_are_relative():
    web = Connection(9999)
    assert values(read(pcap([*web.handshake(), web.client(b"abc"), web.server(flags="RA")])), "info") == [
        "50000 > 9999 [SYN] Seq=0 Win=8192 Len=0",
        "9999 > 50000 [SYN, ACK] Seq=0 Ack=1 Win=8192 Len=0",
        "50000 > 9999 [ACK] Seq=1 Ack=1 Len=0",
        "50000 > 9999 [PSH, ACK] Seq=1 Ack=1 Len=3",
        "9999 > 50000 [RST, ACK] Seq=1 Ack=4 Len=0",
    ]


def test_a_hello_that_the_snap_length_cut_is_not_joined_to_the_next_segment():
    tls, hello = Connection(443), client_hello(b"cut.example.test")
    first = bytes(tls.client(hello))
    table = read(pcap([first, tls.client(b"x" * 40)], snap=first.index(b"example")))
    assert values(table, "name") == [None, None]

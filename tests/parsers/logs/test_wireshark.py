import io
from importlib.resources import files

import pytest

from atena_models.engine.selection import Selection
from atena_models.engine.session import Session
from atena_parsers.reading import read_table
from atena_tui.export.tables import write_csv
from tests.parsers.logs.reading import read, rows, texts
from tests.parsers.logs.test_vendors import ZEEK_CONN

A, B = "10.0.0.1", "10.0.0.2"


def export(*packets):
    """Each packet is (source, destination, protocol, length, info)."""
    lines = [("No.", "Time", "Source", "Destination", "Protocol", "Length", "Info")]
    lines += [(number, number / 10, *packet) for number, packet in enumerate(packets, 1)]
    return read("".join(",".join(f'"{cell}"' for cell in line) + "\n" for line in lines))


def handshake(port):
    return [
        (A, B, "TCP", 74, f"{port} > 443 [SYN] Seq=0 Win=9 Len=0"),
        (B, A, "TCP", 74, f"443 > {port} [SYN, ACK] Seq=0 Ack=1 Win=9 Len=0"),
        (A, B, "TCP", 54, f"{port} > 443 [ACK] Seq=1 Ack=1 Win=9 Len=0"),
    ]


@pytest.mark.parametrize(
    ("protocol", "info", "expected"),
    [
        ("TCP", "5000 → 80 [SYN] Seq=0 Win=9 Len=0", "5000|80|SYN|"),
        ("TCP", "[TCP Retransmission] 5000  >  80 [PSH, ACK] Seq=1 Ack=1 Win=9 Len=5", "5000|80|data|"),
        ("TCP", r"5000 \342\206\222 80 [<None>] Seq=1 Win=9 Len=0", "5000|80|odd flags|"),
        ("TCP", "x11(6000) > http [RST, ACK] Seq=1 Ack=1 Win=0 Len=0", "6000|80|RST|"),
        ("UDP", "5000 → 9999 Len=3", "5000|9999|data|"),
        ("UDP", "Source port: 5000  Destination port: ntp", "5000|123|data|"),
        ("DNS", "Standard query 0x1a2b TXT a.example", "|53|DNS query|a.example"),
        ("DNS", "Standard query response 0x1a2b No such name A b.example SOA c", "53||NXDOMAIN|b.example"),
        ("TLSv1.3", "Client Hello (SNI=c.example)", "||TLS Client Hello|c.example"),
        ("HTTP", "POST /1 > 2 [SYN] HTTP/1.1", "||data|"),
        ("HTTP", "HTTP/1.1 401 Unauthorized  (text/html)", "||HTTP 401|"),
        ("FTP", "Response: 530 Login incorrect.", "||FTP 530|"),
        ("SMTP", "C: DATA fragment, 9 bytes", "||data|"),
        ("ICMP", "Echo (ping) reply    id=0x0001, seq=1/256", "||echo reply|"),
    ],
)
def test_info(protocol, info, expected):
    assert rows(export((A, B, protocol, 99, info)), "src_port dst_port event name") == [expected]


def test_arp_rows_get_their_addresses_as_in_a_capture():
    table = export(
        ("VMware_00:00:01", "Broadcast", "ARP", 42, f"Who has {B}? Tell {A}"),
        ("00:0C:29:00:00:02", "VMware_00:00:01", "ARP", 42, f"{B} is at 00:0c:29:00:00:02"),
    )
    assert rows(table, "src_ip dst_ip src_mac dst_mac") == [
        f"{A}|{B}|VMware_00:00:01|ff:ff:ff:ff:ff:ff",
        f"{B}|{A}|00:0c:29:00:00:02|VMware_00:00:01",
    ]


def test_a_row_with_no_ports_takes_those_of_the_one_open_connection():
    closing = (A, B, "TCP", 54, "5000 > 443 [RST] Seq=1 Win=0 Len=0")
    data = (B, A, "TLSv1.3", 154, "Application Data")
    table = export(*handshake(5000), data, closing, *handshake(5001), data)
    assert [rows(table, "src_port dst_port")[row] for row in (3, 8)] == ["443|5000", "443|5001"]


@pytest.mark.parametrize(("sizes", "ports"), [((100, 200), ["5001", "5000"]), ((100, 100), [None, None])])
def test_parallel_connections_are_told_apart_by_acknowledgements_or_not_at_all(sizes, ports):
    sent = [(A, B, "TLSv1.3", 54 + size, "Application Data") for size in sizes]
    acknowledged = [
        (B, A, "TCP", 54, f"443 > {port} [ACK] Seq=1 Ack={1 + size} Win=9 Len=0")
        for port, size in zip((5001, 5000), sizes, strict=True)
    ]
    table = export(*handshake(5000), *handshake(5001), *sent, *acknowledged)
    assert (texts(table, "src_port")[6:8], texts(table, "dst_port")[6:8]) == (ports, ["443", "443"])


@pytest.mark.parametrize("sample", ["port-scan", "exploit", "arp-spoofing"])
def test_an_export_agrees_with_its_capture(sample):
    capture, log = (
        read_table([str(files("atena_samples") / f"{sample}.{kind}")]) for kind in ("pcap", "csv")
    )
    assert rows(log, "number src_ip length") == rows(capture, "number src_ip length")
    for name in ("dst_ip", "src_port", "dst_port"):
        for found, true, protocol in zip(
            texts(log, name), texts(capture, name), texts(log, "protocol"), strict=True
        ):
            # Only these summaries state both ports.
            assert found == true or (found is None and protocol not in ("TCP", "UDP"))


@pytest.mark.parametrize(
    "load",
    [
        lambda: read(ZEEK_CONN),
        lambda: export((A, B, "HTTP", 60, "=1+1"), (A, "host.example", "TCP", 60, "1 > 2 [SYN] Seq=0")),
        lambda: read_table([str(files("atena_samples") / "exploit.pcap")]),
    ],
)
def test_our_own_csv_reads_back(load):
    table, out = load(), io.StringIO()
    write_csv(Session(Selection.of(table)).display.sheet, out)
    again = read(out.getvalue())
    assert (again.shown, again.provenance.warnings) == (table.shown, ())
    assert {name: texts(again, name) for name in again.shown} == {
        name: texts(table, name) for name in table.shown
    }


def test_a_reply_in_several_segments_is_one_event():
    start = (B, A, "TCP", 1514, "HTTP/1.1 200 OK  [TCP segment of a reassembled PDU]")
    table = export(start, (B, A, "HTTP", 300, "HTTP/1.1 200 OK  (text/html)"))
    assert texts(table, "event").count("HTTP 200") == 1

"""Tables that are not quite CSV, that lack a header, or whose header and rows disagree."""

import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.parsers.logs.reading import read, rows, texts

ENDS = "src_ip src_port dst_ip dst_port"
WIRESHARK = ["No.", "Time", "Source", "Destination", "Protocol", "Length", "Info"]
PACKET = ["1", "0.000000", "10.0.0.1", "10.0.0.2", "TCP", "60", "5000 > 80 [SYN, ECE] Seq=0"]
FIREWALL = "#Fields: date time action protocol src-ip dst-ip src-port dst-port path"
DROP = "2024-01-31 10:00:00 DROP TCP 10.0.0.1 10.0.0.2 5000 80 SEND"
EVENT = {"src_ip": "10.0.0.1", "src_port": 5000, "dest_ip": "10.0.0.2", "dest_port": 80}
AWS = "2 012345678901 eni-0a1b 10.0.0.1 10.0.0.2 5000 80 6 20 4249 1700000000 1700000060 ACCEPT OK"


def lines(*cells, quote='"', between=","):
    return "".join(between.join(f"{quote}{cell}{quote}" for cell in row) + "\n" for row in cells)


def in_one_cell(text):
    return "".join('"' + line.replace('"', '""') + '";;\n' for line in text.splitlines())


ONE_FLOW_TWICE = {
    "a space before each quote": lines(WIRESHARK, PACKET, PACKET, between=", "),
    "single quotes": ",".join(WIRESHARK) + "\n" + lines(PACKET, PACKET, quote="'"),
    "each line in one cell": in_one_cell(lines(WIRESHARK, PACKET, PACKET)),
    "semicolons after each line": lines(WIRESHARK, PACKET, PACKET).replace("\n", ";;\n"),
    "Wireshark with no header": lines(PACKET, PACKET),
    "tshark's listing": "    1   0.000000     10.0.0.1 → 10.0.0.2     TCP 60 5000 → 80 [SYN] Seq=0\n" * 2,
    "two columns named Port": "Source,Port,Destination,Port\n" + "10.0.0.1,5000,10.0.0.2,80\n" * 2,
    "ports by transport": "Source,Destination,TCP Source Port,TCP Dest Port,UDP Source Port,UDP Dest Port\n"
    "10.0.0.1,10.0.0.2,5000,80,,\n10.0.0.1,10.0.0.2,,,5000,80\n",
    "one name for both transports": "Source,Destination,Src Port,Dst Port,Src Port,Dst Port\n"
    "10.0.0.1,10.0.0.2,5000,80,,\n10.0.0.1,10.0.0.2,,,5000,80\n",
    "a Source Address of Ethernet": "Source Address,Source,Destination,Src Port,Dst Port\n"
    + "02:00:00:00:00:01,10.0.0.1,10.0.0.2,5000,80\n" * 2,
    "nfdump's listing": "Date first seen Duration Proto  Src IP Addr:Port  Dst IP Addr:Port Packets Bytes\n"
    + "2024-01-31 10:00:00.000  2.148 TCP   10.0.0.1:5000  ->   10.0.0.2:80    3  1.2 M\n" * 2
    + "Summary: total flows: 2, total bytes: 624\n",
    "nfdump with no header": ("2024-01-31 10:00:00," * 2 + "0.0,10.0.0.1,10.0.0.2,5000,80,TCP,....S.,0\n")
    * 2,
    "Zeek with bars": "#separator |\n#fields|id.orig_h|id.orig_p|id.resp_h|id.resp_p\n"
    + "10.0.0.1|5000|10.0.0.2|80\n" * 2,
    "Zeek with no header": "1700000000.0\tC1\t10.0.0.1\t5000\t10.0.0.2\t80\ttcp\t-\t-\t-\t-\tS0\t-\n" * 2,
    "firewall with no header": f"{DROP}\n" * 2,
    "firewall with a field more": f"{FIREWALL}\n" + f"{DROP} 44\n" * 2,
    "NULs after a crash": f"{json.dumps(EVENT)}\n{chr(0) * 900}{json.dumps(EVENT)}\n",
    "a CloudWatch subscription": json.dumps(
        dict.fromkeys("abcde", 1) | {"logEvents": [{"message": AWS}] * 2}
    ),
}


@pytest.mark.parametrize("name", ONE_FLOW_TWICE)
def test_it_opens_with_no_option_and_no_warning(name):
    table = read(ONE_FLOW_TWICE[name])
    assert (rows(table, ENDS), table.provenance.warnings) == (["10.0.0.1|5000|10.0.0.2|80"] * 2, ())


def test_nfdump_parts_an_ipv6_address_from_its_port_with_a_point():
    listing = ONE_FLOW_TWICE["nfdump's listing"].replace("10.0.0.1:", "2001:db8::1.")
    assert rows(read(listing), "src_ip src_port length")[0] == "2001:db8::1|5000|1200000"


def test_a_first_flow_record_with_no_data_is_no_header():
    table = read(f"2 012345678901 eni-0a1b - - - - - - - 1700000002 1700000060 - NODATA\n{AWS}\n")
    assert texts(table, "dst_port") == [None, "80"]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        (f"{FIREWALL} pid\n{DROP} 44\n{DROP} 44\n{DROP}\n", "pid"),
        ("src_ip,src_port,dst_ip,dst_port,n,Label\n" + "10.0.0.1,5000,10.0.0.2,80,1\n" * 3, "Label"),
    ],
)
def test_rows_that_lack_the_last_column_are_kept_with_a_word(text, last):
    table = read(text)
    assert (texts(table, "dst_port"), texts(table, last)[-1]) == (["80"] * 3, None)
    assert table.provenance.warnings == (f"log1: rows one field short were taken to lack '{last}'",)


def test_a_tunnel_does_not_lend_its_ports():
    inner = {"src_ip": "10.0.0.1", "dest_ip": "10.0.0.2", "tunnel": {"src_port": 9, "dest_port": 4789}}
    assert texts(read(f"{json.dumps(EVENT)}\n{json.dumps(inner)}\n"), "dst_port") == ["80", None]


def test_a_zero_with_decimals_is_no_protocol():
    assert texts(read("src_ip,dst_ip,wait\n10.0.0.1,10.0.0.2,0.000\n"), "protocol") == [None]


@pytest.mark.parametrize(
    "typed", ["2023/073 14:10:11", "14/03/2023 02:10:11 p. m.", "14/03/2023 02:10:11 下午"]
)
def test_further_spellings_of_time(typed):
    table = read(f"time,src_ip,dst_ip\n{typed},10.0.0.1,10.0.0.2\n")
    assert texts(table, "time") == ["2023-03-14T14:10:11.000000"]


AWKWARD = st.lists(st.sampled_from([*",;|\t\"'\n\\#=<( x", "\n```\n", '", "', "a=b"]), max_size=8).map(
    lambda parts: f"x{''.join(parts)}x"
)


@settings(max_examples=150)
@given(st.lists(st.tuples(AWKWARD, AWKWARD, AWKWARD), min_size=6, max_size=12), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_is_read_back(cells, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("one|1", "two", "three"), *cells])
    table = read(text.getvalue())
    assert list(zip(*(texts(table, name) for name in table.shown), strict=True)) == cells


@pytest.mark.parametrize("row", ["10.0.0.1:5000,x", "7,0,host1,0,25"])
def test_a_first_row_of_values_is_no_header(row):
    assert len(read(f"{row}\n" * 3)) == 3

"""tshark escapes nothing in its fields, and has two kinds of JSON."""

import json

import pytest

from tests.parsers.logs.reading import read, rows, texts

NAMES = ["ip.src", "ip.dst", "ip.proto", "udp.dstport", "_ws.col.Protocol", "_ws.col.Info"]
PACKET = {"timestamp": "1700000000000", "layers": {"ip_src": ["10.0.0.1"], "ip_dst": ["10.0.0.2"]}}
INDEX = {"index": {"_type": "doc", "_index": "packets-2023-11-14"}}
EK = f"{json.dumps(INDEX)}\n{json.dumps(PACKET)}\n" * 2


@pytest.mark.parametrize("separator", ",;|\t")
@pytest.mark.parametrize("quote", ["", '"', "'"])
@pytest.mark.parametrize("info", ['PTR a.local, "QM" question', 'say "a", then b; c | d', 'a "b"'])
def test_info_is_read_as_it_was_written(separator, quote, info):
    cells = [cell and f"{quote}{cell}{quote}" for cell in ("10.0.0.1", "10.0.0.2", "17", "", "MDNS", info)]
    table = read(separator.join(NAMES) + f"\n{separator.join(cells)}" * 2 + "\n")
    assert (rows(table, "dst_ip info"), table.provenance.warnings) == ([f"10.0.0.2|{info}"] * 2, ())


def test_an_error_inside_a_tunnel_has_three_ip_headers():
    table = read(",".join(NAMES) + "\n" + "10.0.0.1," * 3 + "10.0.0.2," * 3 + "47,1,17,53,ICMP,gone\n")
    assert rows(table, "src_ip dst_ip dst_port protocol info") == ["10.0.0.1|10.0.0.2|53|ICMP|gone"]


def test_cells_that_fit_no_grouping_are_reported():
    table = read(",".join(NAMES) + "\n10.0.0.1,10.0.0.2,17,53,DNS,a\n10.0.0.1,10.0.0.2,17,53,54,DNS,a\n")
    assert (len(table), "at line 3" in table.provenance.warnings[0]) == (1, True)


def test_a_listing_s_times_may_be_negative():
    row = "  1 %s 10.0.0.1 → 10.0.0.2 UDP 60 5000 → 6000 Len=1\n"
    assert texts(read(row % "0.000000" + row % "-1.500000"), "time") == ["0.000000", "-1.500000"]


@pytest.mark.parametrize("text", [EK, json.dumps([INDEX, PACKET] * 2)])
def test_index_lines_are_no_rows(text):
    table = read(text)
    assert (rows(table, "src_ip dst_ip"), table.provenance.warnings) == (["10.0.0.1|10.0.0.2"] * 2, ())


def test_headings_in_json_make_no_columns():
    def packet(name):
        queries = {f"{name}: type A, class IN": {"dns.qry.name": name}}
        ip = {"ip.src": "10.0.0.1", "ip.dst": "10.0.0.2"}
        return {"_source": {"layers": {"ip": ip, "dns": {"Queries": queries}}}}

    table = read(json.dumps([packet("a.example"), packet("b.example")]))
    assert texts(table, "name") == ["a.example", "b.example"]
    assert table.shown[12:] == ("_source.layers.dns.Queries.dns.qry.name",)


def test_a_segment_s_length_tells_data_from_a_bare_acknowledgement():
    row = "10.0.0.1,10.0.0.2,eth:ethertype:ip:tcp%s,0x0010,%d\n"
    table = read("ip.src,ip.dst,frame.protocols,tcp.flags,tcp.len\n" + row % ("", 0) + row % (":tls", 9))
    assert rows(table, "protocol event") == ["TCP|ACK", "TLS|data"]

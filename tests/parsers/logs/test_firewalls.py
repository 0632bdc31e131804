"""Logs with one self-contained record a line, as firewalls and sensors send them to syslog."""

import json

import pytest

from tests.parsers.logs.reading import read, rows, texts

ENDS = "src_ip src_port dst_ip dst_port"
SYSLOG = "2024-01-31T10:00:01+00:00 gw"
RULE = "5,,,1000000103,igb1,match"
FILTERLOG = (
    f"{SYSLOG} filterlog: {RULE},block,in,4,0x0,,64,1,0,DF,6,tcp,60,10.0.0.1,10.0.0.2,5000,22,0,S,9,,9,,mss\n"
    f"{SYSLOG} filterlog: {RULE},pass,out,6,0x00,0x00000,255,UDP,17,70,fe80::1,fe80::2,5001,53,70\n"
    f"{SYSLOG} filterlog: {RULE},block,in,4,0x0,,64,1,0,none,1,icmp,84,10.0.0.1,10.0.0.3,request,1,2\n"
)
FAST_ALERTS = (
    "01/02/2024-10:00:01.000001  [**] [1:7:1] Odd, thing [**] [Classification: (null)] [Priority: 3] {TCP} "
    "10.0.0.1:5000 -> 10.0.0.2:22\n"
    "01/02/2024-10:00:02.000001  [Drop] [**] [1:8:1] Ping [**] [Priority: 3] {IPv6-ICMP} "
    "fe80:0000:0000:0000:0000:0000:0000:0001 -> fe80:0000:0000:0000:0000:0000:0000:0002\n"
)
EVENT = json.dumps(
    {"src_ip": "10.0.0.1", "src_port": 5000, "dest_ip": "10.0.0.2", "dest_port": 22, "proto": "TCP"}
)
PAIRS = ["date=2024-01-31", "time=10:00:01", "srcip=10.0.0.1", "srcport=5000", "dstip=10.0.0.2", "dstport=22"]
ONE_CONNECTION = {
    "CEF": "CEF:0|Maker|Wall|1|7|Denied|3|rt=Jan 31 2024 10:00:01 src=10.0.0.1 spt=5000 dst=10.0.0.2 dpt=22",
    "LEEF": "LEEF:1.0|Maker|Wall|1|7|devTime=Jan 31 2024 10:00:01\tsrc=10.0.0.1\t"
    "srcPort=5000\tdst=10.0.0.2\tdstPort=22",
    "Check Point": f'<134>1 {SYSLOG} - [src:"10.0.0.1"; s_port:"5000"; dst:"10.0.0.2"; service:"22"]',
    "pairs between commas": ",".join(PAIRS),
    "pairs as quoted cells": ",".join(f'"{pair}"' for pair in [*PAIRS, 'msg=""a, b""']),
    "JSON after a header": f"{SYSLOG} suricata[7]: {EVENT}",
    "JSON after @cee": f"<174>1 {SYSLOG} suricata 7 - - @cee: {EVENT} ",
    "PAN-OS": "Jan 31 10:00:01 gw 1,2024/01/31 10:00:01,007,TRAFFIC,end,1,2024/01/31 10:00:01,10.0.0.1,"
    "10.0.0.2,10.9.9.9,10.0.0.2,r,,,ssh,v,a,b,e1,e2,p,2024/01/31 10:00:01,7,1,5000,22,6000,22,0x0,tcp,allow",
}


@pytest.mark.parametrize("name", ONE_CONNECTION)
def test_it_opens_with_no_option_and_no_warning(name):
    table = read(f"{ONE_CONNECTION[name]}\n" * 2)
    assert (rows(table, ENDS), table.provenance.warnings) == (["10.0.0.1|5000|10.0.0.2|22"] * 2, ())
    assert texts(table, "time")[0].startswith("2024-01-31T10:00:01")


def test_a_cef_value_runs_to_the_next_key():
    assert texts(read(ONE_CONNECTION["CEF"] + " msg=no way in act=deny"), "msg") == ["no way in"]


def test_a_rule_s_tag_tells_the_action():
    line = f"{SYSLOG} kernel: [UFW %s] SRC=10.0.0.1 DST=10.0.0.2 PROTO=TCP SPT=5000 DPT=22 SYN\n"
    assert texts(read(line % "BLOCK" + line % "ALLOW"), "outcome") == ["refused", "accepted"]


def test_a_sensor_s_other_messages_are_reported_and_the_header_is_kept():
    table = read(f"{SYSLOG} suricata[7]: engine started\n{ONE_CONNECTION['JSON after a header']}\n")
    assert rows(table, "dst_port syslog_text") == ["22|gw suricata[7]:"]
    assert "at line 1" in table.provenance.warnings[0]


@pytest.mark.parametrize("cell", [f"sent {EVENT}", ",".join(PAIRS)])
def test_a_record_in_a_table_s_cell_is_text(cell):
    assert read("id\tevent\n" + f"7\t{cell}\n" * 3).shown == ("id", "event")


def test_filterlog_names_its_cells_by_ip_version_and_protocol():
    assert rows(read(FILTERLOG), f"{ENDS} protocol length event outcome details") == [
        "10.0.0.1|5000|10.0.0.2|22|TCP|60|SYN|refused|",
        "fe80::1|5001|fe80::2|53|UDP|70||accepted|",
        "10.0.0.1||10.0.0.3||ICMP|84||refused|request,1,2",
    ]


def test_fast_alerts():
    assert rows(read(FAST_ALERTS), f"time {ENDS} protocol info") == [
        "2024-01-02T10:00:01.000001|10.0.0.1|5000|10.0.0.2|22|TCP|alert Odd, thing",
        "2024-01-02T10:00:02.000001|fe80::1||fe80::2||ICMPv6|alert Ping Drop",
    ]

"""Each format, with the field names and quirks of the program that writes it."""

import io
import json

import pyarrow as pa
import pytest
from pyarrow import parquet

from atena_parsers.column import Kind
from tests.parsers.logs.reading import read, rows, texts

FLOW = "time src_ip src_port dst_ip dst_port protocol length"
ZEEK_CONN = (
    "#separator \\x09\n#unset_field\t-\n#path\tconn\n"
    "#fields\tts\tid.orig_h\tid.orig_p\tid.resp_h\tid.resp_p\tproto\tservice\tconn_state"
    "\torig_ip_bytes\tresp_ip_bytes\n"
    "#types\ttime\taddr\tport\taddr\tport\tenum\tstring\tstring\tcount\tcount\n"
    "1700000000.250000\t10.0.0.1\t50000\t10.0.0.2\t443\ttcp\tssl\tSF\t100\t900\n"
    "1700000001.000000\t10.0.0.1\t50001\t10.0.0.2\t23\ttcp\t-\tREJ\t60\t40\n"
    "1700000002.000000\t10.0.0.1\t8\t10.0.0.3\t0\ticmp\t-\tOTH\t84\t0\n"
    "1700000003.000000\t10.0.0.1\t50002\t10.0.0.4\t22\ttcp\t-\tS0\t60\t0\n"
    "#close\t2023-11-14-22-13-30\n"
)
ZEEK_DNS = (
    "#separator \\x09\n#path\tdns\n"
    "#fields\tts\tid.orig_h\tid.orig_p\tid.resp_h\tid.resp_p\tproto\tquery\tqtype_name\trcode_name\tanswers\n"
    '1700000004.000000\t10.0.0.1\t50003\t10.0.0.53\t53\tudp\t"odd.example\tA\tNXDOMAIN\t(empty)\n'
    "1700000005.000000\t10.0.0.1\t50004\t10.0.0.53\t53\tudp\tslow.example\tA\t-\t-\n"
)
AWS_ROWS = (
    "2 012345678901 eni-0a1b 10.0.0.1 10.0.0.2 50000 22 6 20 4249 1700000000 1700000060 ACCEPT OK\n"
    "2 012345678901 eni-0a1b 10.0.0.9 10.0.0.2 50001 53 17 1 60 1700000001 1700000060 REJECT OK\n"
    "2 012345678901 eni-0a1b - - - - - - - 1700000002 1700000060 - NODATA\n"
)
AWS_HEADER = (
    "version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start end "
    "action log-status\n"
)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_aeda_keeps_both_numberings_and_drops_the_index():
    table = read(
        "\tpacket_number\teth_src\thighest_layer\tinfo_line\tip_dst\tip_src\tlength\tnumber\tsniff_timestamp"
        "\ttcp_dstport\ttcp_srcport\ttcp_stream\n"
        "0\t0\t00:0C:29:00:00:01\tTCP\t1025?139 [SYN] Seq=0 Win=1 Len=0\t10.0.0.2\t10.0.0.1\t62\t1"
        "\t2013-06-02 10:19:14\t139.0\t1025.0\t7.0\n"
    )
    assert rows(table, f"number packet_number src_mac stream event {FLOW}") == [
        "1|0|00:0c:29:00:00:01|7|SYN|2013-06-02T10:19:14.000000|10.0.0.1|1025|10.0.0.2|139|TCP|62"
    ]
    assert table.shown[12:] == ("packet_number",)


def test_zeek_conn():
    table = read(ZEEK_CONN)
    assert rows(table, f"{FLOW} event outcome") == [
        "2023-11-14T22:13:20.250000Z|10.0.0.1|50000|10.0.0.2|443|TLS|1000|data|accepted",
        "2023-11-14T22:13:21.000000Z|10.0.0.1|50001|10.0.0.2|23|TCP|100|SYN|refused",
        "2023-11-14T22:13:22.000000Z|10.0.0.1|8|10.0.0.3|0|ICMP|84|echo request|",
        "2023-11-14T22:13:23.000000Z|10.0.0.1|50002|10.0.0.4|22|TCP|60|SYN|unanswered",
    ]
    assert table.provenance.warnings == ()
    assert ("src_ip", "id.orig_h") in table.provenance.mapping


@pytest.mark.parametrize("files", [(ZEEK_CONN, ZEEK_DNS), (ZEEK_CONN + ZEEK_DNS,)])
def test_different_zeek_logs_make_one_table(files):
    assert rows(read(*files), "number _path protocol name event client outcome answers")[3:] == [
        "4|conn|TCP||SYN|10.0.0.1|unanswered|",
        '5|dns|DNS|"odd.example|NXDOMAIN|10.0.0.1|accepted|',
        "6|dns|DNS|slow.example|DNS query|10.0.0.1|unanswered|",
    ]


def test_logs_of_different_vendors_share_the_attributes():
    table = read(ZEEK_CONN, AWS_HEADER + AWS_ROWS)
    assert rows(table, "time src_ip dst_port length")[3:5] == [
        "2023-11-14T22:13:23.000000Z|10.0.0.1|22|60",
        "2023-11-14T22:13:20.000000Z|10.0.0.1|22|4249",
    ]


def test_zeek_json_http():
    ends = {"id.orig_h": "10.0.0.1", "id.orig_p": 50000, "id.resp_h": "10.0.0.2", "id.resp_p": 80}
    request = {"ts": 1700000000.5, **ends, "method": "POST", "host": "a.example", "uri": "/login"}
    table = read(lines({**request, "status_code": 401, "tags": ["x", "y"]}, request))
    assert rows(table, "protocol event name info server log.host tags") == [
        "HTTP|HTTP 401|a.example|HTTP 401 a.example /login|10.0.0.2|a.example|x,y",
        "HTTP|HTTP POST|a.example|HTTP POST a.example /login|10.0.0.2|a.example|",
    ]


def test_suricata():
    ends = {"src_ip": "2001:0db8:0000:0000:0000:0000:0000:0001", "src_port": 50000, "dest_ip": "10.0.0.2"}
    event = {"timestamp": "2024-01-31T12:00:00.000001+0200", **ends, "dest_port": 53, "proto": "UDP"}
    flow = {"bytes_toserver": 60, "bytes_toclient": 54, "pkts_toclient": 1, "start": "2020-01-01T00:00:00Z"}
    table = read(
        lines(
            {**event, "event_type": "dns", "dns": {"type": "request", "queries": [{"rrname": "a.example"}]}},
            {**event, "event_type": "alert", "alert": {"action": "allowed", "signature": "Odd thing"}},
            {**event, "proto": "TCP", "flow": flow, "tcp": {"tcp_flags_ts": "02", "tcp_flags_tc": "14"}},
            {"timestamp": "2024-01-31T12:00:01.000000+0200", "event_type": "stats", "stats": {"uptime": 8}},
        )
    )
    assert rows(table, "time src_ip protocol length info outcome") == [
        "2024-01-31T10:00:00.000001Z|2001:db8::1|DNS||DNS query a.example|",
        "2024-01-31T10:00:00.000001Z|2001:db8::1|UDP||alert Odd thing|",
        "2024-01-31T10:00:00.000001Z|2001:db8::1|TCP|114|SYN|refused",
        "2024-01-31T10:00:01.000000Z|||||",
    ]


@pytest.mark.parametrize(
    "text",
    [
        AWS_HEADER + AWS_ROWS,
        AWS_ROWS,
        "timestamp,message\n" + "".join(f"1700000060000,{row}\n" for row in AWS_ROWS.splitlines()),
        "".join(f"2023-11-14T22:14:20.000Z {row}\n" for row in AWS_ROWS.splitlines()),
    ],
)
def test_aws_flow_logs(text):
    assert rows(read(text), f"{FLOW} outcome account-id") == [
        "2023-11-14T22:13:20.000000Z|10.0.0.1|50000|10.0.0.2|22|TCP|4249|accepted|012345678901",
        "2023-11-14T22:13:21.000000Z|10.0.0.9|50001|10.0.0.2|53|UDP|60|refused|012345678901",
        "2023-11-14T22:13:22.000000Z||||||||012345678901",
    ]


@pytest.mark.parametrize("write", [lambda flows: lines(*flows), lambda flows: json.dumps(flows, indent=2)])
def test_google_flow_logs(write):
    ends = {"src_ip": "10.0.0.1", "src_port": 50000, "dest_ip": "10.0.0.2", "dest_port": 443, "protocol": 6}
    payload = {"connection": ends, "bytes_sent": "703", "start_time": "2024-01-31T10:00:00.123456789Z"}
    table = read(write([{"jsonPayload": payload, "timestamp": "2024-01-31T10:00:09Z"}] * 2))
    assert rows(table, FLOW) == ["2024-01-31T10:00:00.123456789Z|10.0.0.1|50000|10.0.0.2|443|TCP|703"] * 2


@pytest.mark.parametrize(
    "header",
    [
        "ts,td,sa,da,sp,dp,pr,flg,ibyt,opkt,obyt",
        "firstSeen,duration,srcAddr,dstAddr,srcPort,dstPort,proto,flags,bytes,a,b",
    ],
)
def test_nfdump_pairs_one_way_flows_and_ends_in_a_summary(header):
    table = read(
        f"{header}\n"
        "2024-01-31 10:00:00,0.000,   10.0.0.1,10.0.0.2,50000,23,TCP  ,......S.,60,0,0\n"
        "2024-01-31 10:00:00,0.000,   10.0.0.2,10.0.0.1,23,50000,TCP  ,...A.R..,40,0,0\n"
        "2024-01-31 10:00:01,9.000,   10.0.0.1,10.0.0.2,50001,80,TCP  ,...AP.SF,1.2 M,0,0\n"
        "Summary\nflows,bytes,packets,avg_bps,avg_pps,avg_bpp\n3,1200100,9,0,0,0\n"
    )
    assert rows(table, "src_ip dst_port length event outcome") == [
        "10.0.0.1|23|60|SYN|refused",
        "10.0.0.2|50000|40|RST|refused",
        "10.0.0.1|80|1200000|data|accepted",
    ]
    assert table.provenance.warnings == ()


def test_cicflowmeter_is_day_first():
    table = read(
        "Flow ID, Source IP, Source Port, Destination IP, Destination Port, Protocol, Timestamp,"
        " Flow Duration,Total Length of Fwd Packets, Total Length of Bwd Packets, Flow IAT Mean,"
        "Flow Bytes/s, Label\n"
        "a,10.0.0.1,50000,10.0.0.2,80,6,03/07/2017 01:05:00 PM,3,12.0,30.0,1.5E7,Infinity,BENIGN\n"
        "b,10.0.0.1,50001,10.0.0.2,53,17,03/07/2017 12:05:00 AM,3,6.0,0.0,2.0,0.5,DoS\n"
    )
    assert rows(table, "time protocol length Label") == [
        "2017-07-03T13:05:00.000000|TCP|42|BENIGN",
        "2017-07-03T00:05:00.000000|UDP|6|DoS",
    ]
    assert texts(table, "Flow Bytes/s") == [None, "0.5"]


def test_nfstream():
    table = read(
        ",id,src_ip,src_port,dst_ip,dst_port,protocol,bidirectional_first_seen_ms,bidirectional_bytes,"
        "application_name,requested_server_name\n"
        "0,0,10.0.0.1,50000,10.0.0.2,443,6,1700000000123,900,TLS.Google,a.example\n"
        "1,1,::,0,ff02::1,0,58,1700000000124,86,Unknown,\n"
    )
    assert rows(table, "time protocol transport length name log.protocol") == [
        "2023-11-14T22:13:20.123000Z|TLS|TCP|900|a.example|6",
        "2023-11-14T22:13:20.124000Z|ICMPv6|ICMPv6|86||58",
    ]


def test_windows_firewall_is_local_time_padded_with_nuls():
    table = read(
        "#Version: 1.5\r\n#Time Format: Local\r\n#Fields: date time action protocol src-ip dst-ip src-port "
        "dst-port size tcpflags icmptype info path\r\n \r\n"
        "2024-01-31 10:00:01 DROP TCP 10.0.0.9 10.0.0.2 51000 445 52 S - - RECEIVE\r\n"
        "2024-01-31 10:00:02 ALLOW ICMP 10.0.0.9 10.0.0.2 - - 60 - 8 - RECEIVE\r\n" + "\0" * 5000
    )
    assert rows(table, f"{FLOW} event outcome") == [
        "2024-01-31T10:00:01.000000|10.0.0.9|51000|10.0.0.2|445|TCP|52|SYN|refused",
        "2024-01-31T10:00:02.000000|10.0.0.9||10.0.0.2||ICMP|60|echo request|accepted",
    ]


def test_iis_names_the_server_s_and_may_change_its_fields():
    table = read(
        "#Fields: date time s-ip cs-method cs-uri-stem s-port c-ip sc-status\n"
        "2024-01-31 10:00:01 10.0.0.2 GET /a 443 10.0.0.9 404\n"
        "#Date: 2024-01-31 11:00:00\n#Fields: date time c-ip s-ip s-port sc-status\n"
        "2024-01-31 11:00:01 10.0.0.8 10.0.0.2 80 200\n"
    )
    assert rows(table, "time src_ip dst_ip dst_port event") == [
        "2024-01-31T10:00:01.000000Z|10.0.0.9|10.0.0.2|443|HTTP 404",
        "2024-01-31T11:00:01.000000Z|10.0.0.8|10.0.0.2|80|HTTP 200",
    ]


def test_key_value_firewalls():
    fortigate = read(
        '<189>date=2024-01-31 time=10:00:01 devname="fw 1" srcip=10.0.0.1 srcport=5000 dstip=10.0.0.2 '
        'dstport=23 proto=6 action="deny" sentbyte=60 rcvdbyte=0\n'
    )
    assert rows(fortigate, f"{FLOW} outcome devname") == [
        "2024-01-31T10:00:01.000000|10.0.0.1|5000|10.0.0.2|23|TCP|60|refused|fw 1"
    ]
    iptables = read(
        "2024-01-31T10:00:01+00:00 gw kernel: [UFW BLOCK] IN=eth0 OUT= SRC=10.0.0.1 DST=10.0.0.2 LEN=44 "
        "PROTO=TCP SPT=5000 DPT=22 WINDOW=1024 RES=0x00 SYN URGP=0\n" * 2 + "restarted\n"
    )
    assert (
        rows(iptables, f"{FLOW} event")[0]
        == "2024-01-31T10:00:01.000000Z|10.0.0.1|5000|10.0.0.2|22|TCP|44|SYN"
    )
    assert "line 3" in iptables.provenance.warnings[0]


def test_tshark_fields_join_families_and_take_the_outer_header_of_an_error():
    table = read(
        "frame.time_epoch,ip.src,ipv6.src,ip.dst,ipv6.dst,ip.proto,tcp.dstport,udp.dstport,tcp.flags,_ws.col.Info\n"
        "1700000000.000000001,10.0.0.1,,10.0.0.2,,6,80,,0x0012,one, two\n"
        "1700000001.000000000,,fe80::1,,ff02::fb,,,5353,,three\n"
        "1700000002.000000000,10.0.0.2,10.0.0.1,,10.0.0.1,10.0.0.2,,1,17,,53,,four, five\n"
        "1700000003.000000000,10.9.9.1,10.0.0.1,,10.9.9.2,10.0.0.2,,47,6,22,,0x0002,six\n"
    )
    assert rows(table, "src_ip dst_ip dst_port protocol info") == [
        "10.0.0.1|10.0.0.2|80|TCP|one, two",
        "fe80::1|ff02::fb|5353|UDP|three",
        "10.0.0.2|10.0.0.1|53|ICMP|four, five",
        "10.0.0.1|10.0.0.2|22|TCP|six",
    ]
    assert rows(table, "time event")[0] == "2023-11-14T22:13:20.000000001Z|SYN-ACK"


def test_tshark_leaves_the_comma_of_a_date_unquoted():
    table = read("frame.number,frame.time,ip.src,ip.dst\n1,Jan 31, 2024 10:00:00.5 UTC,10.0.0.1,10.0.0.2\n")
    assert rows(table, "time src_ip") == ["2024-01-31T10:00:00.500000Z|10.0.0.1"]


def test_parquet_with_nested_and_typed_columns():
    columns = {
        "when": pa.array([1_700_000_000_000], pa.timestamp("ms", "Europe/Paris")),
        "source": [{"ip": "10.0.0.1", "port": 50000}],
        "destination": [{"ip": "10.0.0.2", "port": 443}],
        "protocol": pa.array(["tcp"]).dictionary_encode(),
        "bytes": pa.array([70], pa.uint64()),
        "tags": [["a", "b"]],
    }
    file = io.BytesIO()
    parquet.write_table(pa.table(columns), file)
    table = read(file.getvalue())
    assert rows(table, f"{FLOW} tags") == [
        "2023-11-14T22:13:20.000000Z|10.0.0.1|50000|10.0.0.2|443|TCP|70|a,b"
    ]


def test_any_table_keeps_its_own_columns():
    table = read(
        ",when,source,destination,user_ip,delay,code,reason,note\n"
        "0,2024-01-31 10:00,Oslo,Rome,10.0.0.1,1.5,007,None,the crew came in late\n"
        "1,2024-02-01 11:00,Rome,Oslo,2001:DB8:0::1,n/a,010,Weather,snow lay on the runway\n"
    )
    assert not table.is_network
    assert {name: table.kind(name) for name in table.shown} == {
        "when": Kind.TIME,
        **dict.fromkeys(("source", "destination", "code", "reason"), Kind.LABEL),
        "user_ip": Kind.ADDRESS,
        "delay": Kind.NUMBER,
        "note": Kind.PROSE,
    }
    assert rows(table, "user_ip delay code reason") == ["10.0.0.1|1.5|007|None", "2001:db8::1||010|Weather"]

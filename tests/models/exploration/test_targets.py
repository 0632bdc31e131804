import gzip
import json

import pytest

from atena_models.engine.operations import Filter
from atena_models.engine.selection import Selection
from atena_models.exploration.targets import indicator, read_targets
from atena_parsers.errors import AtenaError
from tests.tables import packets_table, plain_table

TRAFFIC = packets_table(
    src_ip=["10.0.0.1", "192.0.2.9", "10.0.0.1", "10.0.0.2", "2001:db8::1", "10.0.0.3", "10.0.0.3"],
    dst_ip=["192.0.2.9", "10.0.0.1", "192.0.2.9", "198.51.100.4", "ff02::16", "10.0.0.53", "10.0.0.53"],
    src_port=[40000, 80, 40001, 40002, None, 5000, 5001],
    dst_port=[80, 40000, 80, 22, None, 53, 53],
    name=[None, None, None, None, None, "a.b.Evil.example", "notevil.example"],
)


@pytest.fixture
def read(tmp_path):
    def read(content, table=TRAFFIC, hidden_by=()):
        path = tmp_path / "targets"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_targets(path, Selection.of(table, hidden_by))

    return read


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("192[.]0[.]2[.]9", "192.0.2.9"),
        ("192.0.2(.)9:8080  # the server", "192.0.2.9"),
        ('"192.0.2.9","seen on Monday"', "192.0.2.9"),
        ("- 10.0.0[.]7/24", "10.0.0.0/24"),
        ("hxxps[://]Evil[dot]example/a?b=c", "evil.example"),
        ("hxxp://user@192.0.2[.]9:81/24", "192.0.2.9"),
        ("*.evil.example.", "evil.example"),
        ("[2001:0DB8::1]:443", "2001:db8::1"),
        ("2001[:]db8[:][:]1", "2001:db8::1"),
        ("00-1A-2B-3C-4D-5E", "00:1a:2b:3c:4d:5e"),
        ("wpad", "wpad"),
        ("10.0.0.0/40", None),
        ("192.0.2.999", None),
        ("Indicators from Monday", None),
        ("d41d8cd98f00b204e9800998ecf8427e", None),
    ],
)
def test_indicators_are_refanged(line, expected):
    assert indicator(line) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_a_list_matches_either_end_and_names_under_a_domain(read, encoding):
    targets = read(
        "# café\r\n192.0.2[.]9\r\n\r\n198.51.0.0/16\r\nevil.example\r\nno idea\r\n".encode(encoding)
    )
    assert targets.rows.tolist() == [0, 1, 2, 3, 5]
    assert (
        targets.summary == "targets: 5 of 7 rows matched 3 indicators; skipped 1 line with none, first line 6"
    )


def test_known_good_rows_are_no_targets_and_are_counted(read):
    targets = read("10.0.0.1", hidden_by=(Filter("src_ip", "!=", "192.0.2.9"),))
    assert targets.rows.tolist() == [0, 2]
    assert "1 more" in targets.summary


def test_any_table_is_matched_by_its_text(read):
    assert read("New York\n", plain_table(city=["Oslo", "new york", "York"], n=[1, 2, 3])).rows.tolist() == [
        1
    ]


def eve(*events):
    keys = ("event_type", "src_ip", "src_port", "dest_ip", "dest_port")
    records = ({k: v for k, v in zip(keys, event, strict=True) if v is not None} for event in events)
    return "".join(json.dumps(record) + "\n" for record in records)


def test_suricata_alerts_match_their_flows_in_both_directions(read):
    text = eve(
        ("alert", "192.0.2.9", 80, "10.0.0.1", 40000),
        ("flow", "10.0.0.2", 40002, "198.51.100.4", 22),
        ("alert", "2001:0db8:0000:0000:0000:0000:0000:0001", None, "ff02:0:0:0:0:0:0:0016", None),
        ("alert", "203.0.113.1", 1, "10.0.0.1", 2),
    )
    targets = read(gzip.compress(text.encode()))
    assert targets.rows.tolist() == [0, 1, 4]
    assert "3 of 7 rows matched 3 alerts" in targets.summary


def test_a_log_without_ports_is_matched_on_hosts(read):
    table = packets_table(src_ip=["10.0.0.1", "10.0.0.1"], dst_ip=["192.0.2.9", "10.0.0.2"])
    assert read(eve(("alert", "192.0.2.9", 80, "10.0.0.1", 40000)), table).rows.tolist() == [0]


def test_zeek_notices_match_a_connection_or_a_host(read):
    lines = [
        "#separator \\x09",
        "#fields\tts\tid.orig_h\tid.orig_p\tid.resp_h\tid.resp_p\tnote\tsrc\tdst\tp",
        "1.5\t10.0.0.1\t40001\t192.0.2.9\t80\tHTTP::Odd\t10.0.0.1\t192.0.2.9\t80",
        "2.5\t-\t-\t-\t-\tScan::Address_Scan\t10.0.0.3\t-\t53",
        "3.5\t-\t-\t-\t-\tCaptureLoss::Too_Much_Loss\t-\t-\t-",
    ]
    assert read("\n".join(lines) + "\n").rows.tolist() == [2, 5, 6]
    assert read('{"ts":1.5,"note":"SSH::Password_Guessing","src":"10.0.0.2"}\n').rows.tolist() == [3]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("# nothing yet\n", "holds no address"),
        (eve(("flow", "10.0.0.1", 1, "10.0.0.2", 2)), "holds no alerts"),
        ('{"a": 1}', "no Suricata eve.json"),
        (b"\xd4\xc3\xb2\xa1\x02\x00\x04\x00" + bytes(range(256)), "holds no address"),
    ],
)
def test_a_file_without_targets_is_refused(read, content, cause):
    with pytest.raises(AtenaError, match=cause):
        read(content)

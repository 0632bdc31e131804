import subprocess
import sys

import pandas as pd
import pytest

from atena_parsers.errors import AtenaError
from atena_parsers.logs import table_from_frame
from atena_parsers.logs.options import LogOptions
from tests.parsers.logs.reading import everything, read, rows

ENDS = "src_ip src_port dst_ip dst_port"


@pytest.mark.parametrize(
    "text",
    [
        "Source address,NAT Source IP,Destination address,Source Port,Destination Port\n"
        "10.0.0.1,10.9.9.9,10.0.0.2,50000,443",
        "SourceIPv4Address,sourceTransportPort,DestinationIPv4Address,destinationTransportPort\n"
        "10.0.0.1,50000,10.0.0.2,443",
        "sIP|dIP|sPort|dPort|pro|\n  10.0.0.1|  10.0.0.2|50000|  443|  6|",
        "StartTime,Proto,SrcAddr,Sport,DstAddr,Dport\n"
        "2011/08/10 09:46:53.047277,tcp,10.0.0.1,0xc350,10.0.0.2,https",
        "NatSourceHost,Flow From Host,FromPortNum,Flow To Host,ToPortNum\n"
        "10.9.9.9,10.0.0.1,50000,10.0.0.2,443",
        "Src,Dst\n10.0.0.1:50000,10.0.0.2:443:X1",
        "Quelle;Q-Nr;Ziel;Z-Nr\n10.0.0.1;50000;10.0.0.2;443",
        "1700000000.5\t10.0.0.1\t10.0.0.2\t50000\t443",
        "src      sport   dst       dport\n10.0.0.1 50000   10.0.0.2  443  ",
        '{"net": {"tuple": {"srcAddr": "10.0.0.1", "srcPort": 50000, '
        '"dstAddr": "10.0.0.2", "dstPort": "443"}}}',
        '{"hits": {"hits": [{"_source": {"src": "10.0.0.1", "spt": 50000, "dst": "10.0.0.2", "dpt": 443}}]}}',
    ],
)
def test_a_vendor_never_seen(text):
    assert rows(read(text), ENDS) == ["10.0.0.1|50000|10.0.0.2|443"]


@pytest.mark.parametrize(
    "text",
    [
        "time,user,src_ip,result\n2024-01-31 10:00:00,ann,10.0.0.1,failure",
        "machine,address,gateway\nprinter,10.0.0.1,10.0.0.254",
        "source_port,destination_port\nOslo,Kiel",
        "sender_address,receiver_address\nann@a.example,bo@b.example",
        "source,destination,length\nOslo,Rome,2000",
    ],
)
def test_addresses_or_familiar_names_alone_make_no_network_log(text):
    table = read(text)
    assert (table.is_network, table.shown) == (False, tuple(text.split("\n")[0].split(",")))


def test_map_overrides_and_the_displaced_column_stays():
    text = "src_ip,dst_ip,Real Client,name\n10.0.0.1,10.0.0.2,10.0.0.9,x"
    table = read(text, mapping={"src_ip": "real client"})
    assert rows(table, "src_ip log.src_ip dst_ip log.name") == ["10.0.0.9|10.0.0.1|10.0.0.2|x"]
    assert table.provenance.mapping == (("src_ip", "Real Client"), ("dst_ip", "dst_ip"))
    assert rows(read(text, mapping={"dst_ip": "", "src_ip": "src_ip"}), "dst_ip log.dst_ip") == ["|10.0.0.2"]


def test_ends_taken_by_position_are_pointed_out_until_mapped():
    text = "10.0.0.1,10.0.0.2,50000,443"
    assert "took 'column1'" in read(text).provenance.warnings[0]
    assert read(text, mapping={"src_ip": "column2", "dst_ip": "column1"}).provenance.warnings == ()


def test_map_makes_a_network_log():
    table = read("who,result\n10.0.0.1,failure", mapping={"src_ip": "who", "event": "result"})
    assert rows(table, "src_ip event") == ["10.0.0.1|failure"]


@pytest.mark.parametrize(
    ("mapping", "message"),
    [({"src_ip": "whoo"}, "no column named 'whoo'.*'who'"), ({"sauce": "who"}, "'sauce'.*src_ip")],
)
def test_a_wrong_map_is_named(mapping, message):
    with pytest.raises(AtenaError, match=message):
        read("who,result\n10.0.0.1,failure", mapping=mapping)


def test_a_frame_reads_as_its_csv_and_is_neither_changed_nor_shared():
    frame = pd.DataFrame(
        {
            "ts": pd.to_datetime(["2024-01-31 10:00:00.5", "2024-01-31 10:00:01.0"], utc=True),
            "src": pd.Categorical(["10.0.0.1", "10.0.0.2"]),
            "dst": ["10.0.0.2", None],
            "dport": [443.0, float("nan")],
            "mixed": [1, "a"],
            "score": [1, 2],
        }
    ).set_index("ts")
    before = frame.copy()
    table = table_from_frame(frame, LogOptions())
    pd.testing.assert_frame_equal(frame, before)
    frame.iloc[0, 4] = 9
    assert everything(table) == everything(read(before.to_csv()))
    assert rows(table, "time dst_port mixed score")[0] == "2024-01-31T10:00:00.500000Z|443|1|1"


def test_an_unnamed_index_is_data_unless_it_numbers_the_rows():
    frame = pd.DataFrame({"Unnamed: 0": ["a", "b"], "n": [5, 6]})
    assert table_from_frame(frame, LogOptions()).shown == ("Unnamed: 0", "n")
    assert table_from_frame(frame.assign(**{"Unnamed: 0": [0, 1]}), LogOptions()).shown == ("n",)


def test_the_options_import_no_reader():
    code = (
        "import sys, atena_parsers.logs.options; print({'pandas', 'bs4', 'pyarrow.csv'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

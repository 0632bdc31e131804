import gzip

import pytest

from atena_parsers.errors import AtenaError
from atena_parsers.logs.options import LogOptions
from atena_parsers.reading import read_table
from tests.parsers.captures.craft import datagram, pcap, values

CAPTURE = pcap([bytes(datagram(b"hello", 9999))] * 500)
LOG = "src_ip,dst_ip,src_port,dst_port\n10.0.0.1,10.0.0.2,50000,80\n"


def test_content_decides_and_not_the_name(tmp_path):
    (tmp_path / "a.csv").write_bytes(CAPTURE)
    (tmp_path / "a.pcap").write_text(LOG)
    assert read_table([tmp_path / "a.csv"]).provenance.format == "pcap"
    assert values(read_table([tmp_path / "a.pcap"]), "dst_port") == ["80"]


def test_captures_and_logs_do_not_mix(tmp_path):
    (tmp_path / "a").write_bytes(CAPTURE)
    (tmp_path / "b").write_text(LOG)
    with pytest.raises(AtenaError, match=r"a is a capture and .*b is not"):
        read_table([tmp_path])


def test_a_cut_off_archive_and_an_empty_rotation_are_told(tmp_path):
    (tmp_path / "1").write_bytes(gzip.compress(CAPTURE)[:-200])
    (tmp_path / "2").touch()
    table = read_table([tmp_path])
    assert 300 < len(table) < 500
    assert "compressed data is cut off" in table.provenance.warnings[0]
    assert "2 is empty" in table.provenance.warnings[1]


def test_another_capture_format_is_named(tmp_path):
    (tmp_path / "a").write_bytes(b"snoop\0\0\0" + bytes(40))
    with pytest.raises(AtenaError, match="snoop capture; convert it"):
        read_table([tmp_path / "a"])


def test_a_mapping_given_with_a_capture_is_said_to_be_unused(tmp_path):
    (path := tmp_path / "a.pcap").write_bytes(CAPTURE)
    (warning,) = read_table([path], LogOptions(mapping={"src_ip": "from"})).provenance.warnings
    assert "mapping was not used" in warning

import io
import subprocess

import numpy as np
import pytest

from atena_parsers.errors import AtenaError
from atena_tui.export.packets import write_pcap, write_pcapng
from tests.parsers.captures.craft import enhanced, interface, pcap, pcapng, read, section, values
from tests.tables import six_packets
from tests.wireshark import awkward_frames, needs_tshark


def exported(write, table, rows):
    out = io.BytesIO()
    write(table, np.array(rows, np.intp), out)
    return out.getvalue()


def packets(table, rows):
    times, lengths = values(table, "time"), values(table, "length")
    return [(table.provenance.frame(row), times[row], lengths[row]) for row in rows]


def mixed():
    return read(pcapng([(1, awkward_frames()[0]), (101, awkward_frames()[1][14:]), (1, awkward_frames()[3])]))


@pytest.mark.parametrize("write", [write_pcap, write_pcapng])
@pytest.mark.parametrize("magic", [0xA1B2C3D4, 0xA1B23C4D])
def test_bytes_times_and_wire_lengths_survive(write, magic):
    times = [(1_700_000_000, 999_001 + n) for n in range(21)]
    table = read(pcap(awkward_frames(), magic=magic, snap=61, times=times))
    assert packets(read(exported(write, table, [0, 3, 18])), range(3)) == packets(table, [0, 3, 18])


def test_mixed_link_types_need_pcapng():
    assert packets(read(exported(write_pcapng, mixed(), range(3))), range(3)) == packets(mixed(), range(3))
    assert len(read(exported(write_pcap, mixed(), [0, 2]))) == 2
    with pytest.raises(AtenaError, match="several link types"):
        exported(write_pcap, mixed(), range(3))


def test_a_time_before_1970_needs_pcapng():
    offset = [(14, (-100).to_bytes(8, "little", signed=True))]
    table = read(section() + interface(options=offset) + enhanced(awkward_frames()[0], stamp=5))
    assert values(read(exported(write_pcapng, table, [0])), "time") == ["1969-12-31T23:58:20.000005Z"]
    with pytest.raises(AtenaError, match="export pcapng"):
        exported(write_pcap, table, [0])


def test_a_log_has_no_packets():
    with pytest.raises(AtenaError, match="not a capture"):
        exported(write_pcap, six_packets(), [0])


@needs_tshark
@pytest.mark.parametrize(("write", "rows"), [(write_pcapng, [0, 1]), (write_pcap, [1]), (write_pcap, [])])
def test_tshark_reads_the_result(write, rows):
    command = ["tshark", "-r", "-", "-Tfields", "-eframe.time_epoch", "-etcp.srcport"]
    done = subprocess.run(command, input=exported(write, mixed(), rows), capture_output=True, check=True)
    lines = ["1700000000.000000000\t50000", "1700000000.000000000\t80"]
    assert done.stdout.decode().splitlines() == [lines[row] for row in rows]

import random
import shutil
import struct
import subprocess

import pytest

from tests.parsers.captures.craft import CLIENT, SERVER, Connection, datagram, ether, pcap, read, values

# isort: split
from scapy.layers.inet import ICMP, IP


def test_reused_ports_start_a_new_stream_but_a_repeated_syn_does_not():
    first, second = Connection(80).handshake(), Connection(80, seq=9000).handshake()
    assert values(read(pcap([first[0], *first, *second])), "stream") == ["0"] * 4 + ["1"] * 3


def test_tcp_is_numbered_first_and_apart_from_udp():
    frames = [datagram(b"a", 80), Connection(81).client(), Connection(80).client(), datagram(b"b", 80, True)]
    assert values(read(pcap(frames)), "stream") == ["2", "0", "1", "2"]


def test_an_icmp_error_refuses_the_flow_that_it_quotes():
    probe = datagram(b"", 161)
    error = ether() / IP(src="192.0.2.1", dst=CLIENT) / ICMP(type=3, code=3) / probe[IP]
    table = read(pcap([probe, error, datagram(b"", 162)]))
    assert values(table, "stream") == ["0", "0", "1"]
    assert values(table, "outcome") == ["refused", "refused", "unanswered"]
    assert values(table, "server") == [SERVER] * 3


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
def test_random_handshakes_get_tsharks_stream_numbers(tmp_path):
    rng, frames = random.Random(1), []
    for _ in range(3000):
        ends = [(b"\1\1\1\1", rng.randrange(10000, 10400)), (b"\2\2\2\2", 9999)]
        (src, sport), (dst, dport) = rng.sample(ends, 2)
        numbers = rng.choice([0, 100, 101]), rng.choice([0, 101, 102])
        flags = rng.choice([0x02, 0x02, 0x02, 0x12, 0x10, 0x04, 0x14, 0x11, 0x00])
        ip = struct.pack(">BxH4xBBxx4s4s", 0x45, 40, 64, 6, src, dst)
        frames.append(ip + struct.pack(">HHIIBB6x", sport, dport, *numbers, 0x50, flags))
    (path := tmp_path / "reuse.pcap").write_bytes(pcap(frames, link_type=101))
    theirs = subprocess.run(
        ["tshark", "-r", path, "-Tfields", "-etcp.stream"], capture_output=True, text=True
    )
    assert values(read(path.read_bytes()), "stream") == theirs.stdout.split()

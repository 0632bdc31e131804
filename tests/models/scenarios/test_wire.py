"""The bytes, judged by scapy and tshark."""

import shutil
import subprocess

import pytest
from scapy.layers.inet import ICMP, IP, TCP, UDP, in4_chksum
from scapy.layers.inet6 import IPv6, in6_chksum
from scapy.layers.l2 import Ether
from scapy.utils import checksum

from atena_models.scenarios import KINDS, generate
from atena_models.scenarios.wire.pcap import WHOLE_PACKETS
from tests.models.scenarios.reading import packets_of


def test_lengths_and_checksums_hold():
    checked = set()
    for seed in range(40):
        for data in packets_of(generate(seed, packets=300, snap_length=WHOLE_PACKETS))[::9]:
            frame = Ether(data)
            if IPv6 in frame:
                ip = frame[IPv6]
                protocol, body = ip.nh, ip.original[40:]
                assert len(body) == ip.plen or len(data) == 60
                assert protocol == 50 or in6_chksum(protocol, ip.payload, body[: ip.plen]) in (0, 0xFFFF)
            elif IP in frame:
                ip = frame[IP]
                protocol, body = ip.proto, ip.original[20 : ip.len]
                assert len(ip.original) == ip.len or len(data) == 60
                assert checksum(ip.original[:20]) == 0
                if ICMP in ip:
                    assert checksum(body) == 0
                elif TCP in ip or UDP in ip:
                    assert in4_chksum(protocol, ip, body) in (0, 0xFFFF)
            else:
                continue
            checked.add((ip.version, protocol))
    assert checked >= {(4, 1), (4, 6), (4, 17), (6, 6), (6, 17), (6, 58)}


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
def test_tshark_finds_the_packets_sound(tmp_path):
    scenarios = [generate(seed, kinds=[kind], packets=500, tidy=True) for seed, kind in enumerate(KINDS)]
    path = tmp_path / "all.pcap"
    path.write_bytes(scenarios[0].pcap + b"".join(scenario.pcap[24:] for scenario in scenarios[1:]))
    fields = [
        "_ws.col.Protocol",
        "_ws.malformed",
        "tcp.analysis.lost_segment",
        "tcp.analysis.ack_lost_segment",
    ]
    command = ["tshark", "-n", "-r", path, "-Tfields", *(f"-e{field}" for field in fields)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    protocols, malformed, *gaps = zip(*(line.split("\t") for line in lines), strict=True)
    assert set(protocols) >= {"ARP", "DHCP", "DNS", "HTTP", "ICMP", "LLMNR", "SMB2", "TLSv1.2", "TLSv1.3"}
    # A probe or an opaque payload can land on a port for which tshark expects some other protocol.
    assert sum(map(bool, malformed)) < len(lines) / 1000
    # A capture that starts in mid-connection has a few gaps.
    assert sum(map(bool, gaps[0] + gaps[1])) < len(lines) / 500

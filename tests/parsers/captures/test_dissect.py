import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from atena_parsers.captures.scapy_frames import dissected
from atena_parsers.table import Frame
from tests.parsers.captures import stacks
from tests.parsers.captures.craft import CLIENT, CLIENT_MAC, SERVER, SERVER_MAC, pcap, pcapng, read, rows
from tests.parsers.captures.stacks import IPV4_STACKS, IPV6_STACKS, OTHER_FRAMES

# isort: split
from scapy.layers import inet6
from scapy.layers.inet import ICMP, IP, TCP, UDP, IPOption_RR
from scapy.layers.inet6 import IPv6
from scapy.layers.l2 import GRE, Dot1Q, Ether
from scapy.layers.vxlan import VXLAN

EVERYTHING = IPV4_STACKS | IPV6_STACKS | OTHER_FRAMES


@pytest.fixture(scope="module")
def found():
    return dict(zip(EVERYTHING, rows(read(pcapng(EVERYTHING.values()))), strict=True))


def pick(row, names):
    return tuple(row[name] for name in names.split())


@pytest.mark.parametrize("name", IPV4_STACKS | IPV6_STACKS)
def test_the_innermost_flow_is_found_under_every_stack(found, name):
    ends = (CLIENT, SERVER) if name in IPV4_STACKS else (stacks.CLIENT6, stacks.SERVER6)
    assert pick(found[name], "src_ip dst_ip src_port dst_port event") == (*ends, "40000", "8443", "SYN")


@pytest.mark.parametrize("name", ["qinq", "802.3", "802.11", "802.11 qos", "radiotap", "prism"])
def test_macs_are_those_of_the_two_ends(found, name):
    assert pick(found[name], "src_mac dst_mac") == (CLIENT_MAC, SERVER_MAC)


@pytest.mark.parametrize(
    ("name", "attributes", "expected"),
    [
        ("sll", "src_mac dst_mac", (CLIENT_MAC, None)),
        ("raw", "src_mac dst_mac", (None, None)),
        ("offloaded", "length info", ("70054", "40000 > 8443 [SYN] Seq=0 Win=8192 Len=70000")),
        ("arp", "src_ip dst_ip protocol info", (CLIENT, SERVER, "ARP", "Who has 10.0.0.2? Tell 10.0.0.1")),
        ("icmp error", "src_ip dst_ip src_port event", (CLIENT, SERVER, None, "unreachable")),
        ("icmp in vxlan", "src_ip src_port stream transport", (CLIENT, None, None, "ICMP")),
        (
            "later fragment",
            "src_port protocol info",
            (None, "IPv4", "Fragmented IP protocol (proto=UDP 17, off=40)"),
        ),
        ("later ipv6 fragment", "protocol transport event", ("IPv6", "UDP", "fragment")),
        ("mapped addresses", "src_ip", ("::ffff:1.2.3.4",)),
        ("wifi in gre", "src_mac", ("02:00:00:00:00:0c",)),
        ("udp-lite", "src_port dst_port protocol", ("1", "2", "UDP-Lite")),
        ("port zero", "src_port dst_port", ("0", "0")),
        ("dns from a tunnel port", "src_ip protocol", ("192.0.2.1", "DNS")),
        ("unknown ethertype", "src_mac info", (CLIENT_MAC, "Ethernet II, type 0x1234")),
        ("unknown link", "time length protocol", ("2023-11-14T22:13:20.000000Z", "8", "UNKNOWN")),
        ("bluetooth", "length protocol", ("4", "HCI")),
    ],
)
def test_awkward_frames(found, name, attributes, expected):
    assert pick(found[name], attributes) == expected


def test_a_short_snap_length_keeps_what_it_holds():
    frame = stacks.ether() / IP(src=CLIENT, dst=SERVER) / TCP(dport=9999, flags="A") / bytes(1000)
    attributes = "length dst_ip dst_port event"
    assert pick(rows(read(pcap([frame], snap=54)))[0], attributes) == ("1054", SERVER, "9999", "data")
    assert pick(rows(read(pcap([frame], snap=40)))[0], attributes) == ("1054", SERVER, "9999", None)
    assert pick(rows(read(pcap([frame], snap=20)))[0], attributes) == ("1054", None, None, None)


def test_endless_nesting_still_gives_a_row():
    frame = bytes(stacks.ether(type=0x8100)) + b"\0\1\x81\0" * 15000
    assert rows(read(pcap([frame])))[0]["protocol"] == "VLAN"


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
def test_tshark_reads_the_same_addresses_and_ports(found, tmp_path):
    path = tmp_path / "stacks.pcapng"
    path.write_bytes(pcapng(EVERYTHING.values()))
    columns = {"length": "%L", "src_ip": "%us", "dst_ip": "%ud", "src_port": "%uS", "dst_port": "%uD"}
    layout = ",".join(f'"{name}","{code}"' for name, code in columns.items())
    command = ["tshark", "-nr", path, "-Tfields", f"-ogui.column.format:{layout}", "-oip.defragment:False"]
    command += [f"-e_ws.col.{name}" for name in columns]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    theirs = dict(zip(EVERYTHING, (tuple(line.split("\t")) for line in lines), strict=True))
    # tshark guesses at a pseudowire's header from the vendor of its MAC addresses, and these have none.
    names = (IPV4_STACKS | IPV6_STACKS).keys() - {"mpls pseudowire"}
    assert {name: pick(found[name], " ".join(columns)) for name in names} == {n: theirs[n] for n in names}


macs = st.binary(min_size=6, max_size=6).map(lambda mac: mac.hex(":"))
ports = st.integers(10000, 30000)


@st.composite
def frames(draw, depth=0):
    packet = Ether(src=draw(macs), dst=draw(macs))
    for _ in range(draw(st.integers(0, 2))):
        packet /= Dot1Q()
    for carrier in [*draw(st.lists(st.sampled_from([None, GRE()]), max_size=2)), None]:
        version = draw(st.sampled_from([4, 6]))
        src, dst = (str(draw(st.ip_addresses(v=version))) for _ in range(2))
        if version == 4:
            packet /= IP(
                src=src, dst=dst, options=[IPOption_RR(routers=["1.1.1.1"])] * draw(st.integers(0, 2))
            )
        else:
            packet /= IPv6(src=src, dst=dst)
            if draw(st.booleans()):
                packet /= inet6.IPv6ExtHdrDestOpt()
        if carrier:
            packet /= carrier
    if depth < 2 and draw(st.integers(0, 3)) == 0:
        return packet / UDP(sport=50000, dport=4789) / VXLAN(flags=8) / draw(frames(depth + 1))
    kind = draw(st.sampled_from([TCP, UDP, ICMP] if version == 4 else [TCP, UDP]))
    header = ICMP() if kind is ICMP else kind(sport=draw(ports), dport=draw(ports))
    return packet / header / draw(st.binary(max_size=30))


@given(st.lists(frames().map(bytes), min_size=1, max_size=4))
def test_the_columnar_path_agrees_with_scapy(packets):
    for row, data in zip(rows(read(pcap(packets))), packets, strict=True):
        expected = {}
        for layer in dissected(Frame(1, data)).iterpayloads():
            if type(layer) is Ether:
                expected |= {"src_mac": layer.src, "dst_mac": layer.dst}
            elif type(layer) in (IP, IPv6):
                expected |= {"src_ip": layer.src, "dst_ip": layer.dst}
            elif type(layer) in (TCP, UDP):
                expected |= {
                    "src_port": str(layer.sport),
                    "dst_port": str(layer.dport),
                    "transport": layer.name,
                }
            elif type(layer) is ICMP:
                expected |= {"src_port": None, "dst_port": None, "transport": "ICMP"}
        assert len(expected) == 7
        assert {name: row[name] for name in expected} == expected

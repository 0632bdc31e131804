"""A capture with all that makes a filter hard, and tshark's answers to many filters in one run."""

import shutil
import subprocess
from functools import cache

import pytest

from tests.parsers.captures.craft import CLIENT, SERVER, Connection, client_hello, datagram, ether, pcap

needs_tshark = pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
ROUTER, GATEWAY, FAR_GATEWAY = "10.0.9.1", "192.0.2.1", "192.0.2.2"
OUTER_MAC = "02:00:00:00:00:99"

_LISTENERS = """
local count = 0
for line in io.lines("%s") do
  local index, tap = count, Listener.new("frame", line)
  function tap.packet(info) print(index .. " " .. info.number) end
  count = count + 1
end
"""


def tshark_selects(capture, filters, *options):
    """For each filter, the numbers of its frames."""
    listed, script = capture.with_suffix(".filters"), capture.with_suffix(".lua")
    listed.write_text("".join(f"{text}\n" for text in filters))
    script.write_text(_LISTENERS % listed)
    command = ["tshark", "-n", "-q", "-r", capture, "-X", f"lua_script:{script}", *options]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Lua" not in done.stderr, done.stderr
    selected = [[] for _ in filters]
    for index, number in map(str.split, done.stdout.splitlines()):
        selected[int(index)].append(int(number))
    return selected


@cache
def awkward_frames():
    from scapy.layers.dns import DNS, DNSQR
    from scapy.layers.inet import ICMP, IP, TCP, UDP, fragment
    from scapy.layers.inet6 import IPv6
    from scapy.layers.l2 import ARP, GRE

    web, secure = Connection(80), Connection(443, 50001)
    question = DNSQR(qname="www.example.com")
    outer = ether(src=OUTER_MAC) / IP(src=GATEWAY, dst=FAR_GATEWAY)
    inner = IP(src="10.5.0.1", dst="10.5.0.2")
    ipv6 = IPv6(src="2001:db8::1", dst="2001:db8::2")
    large = IP(src="10.7.0.1", dst="10.7.0.2") / UDP(sport=4000, dport=4001) / bytes(1200)
    lookup = datagram(DNS(qd=question), 53, client_port=50002)
    frames = [
        *web.handshake(),  # 1-3
        web.client(b"GET /admin HTTP/1.1\r\nHost: intranet.example\r\n\r\n"),  # 4
        web.server(b"HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n", "FA"),  # 5
        web.client(flags="R"),  # 6
        secure.client(client_hello(b"mail.example.com")),  # 7
        secure.server(flags="RA"),  # 8
        lookup,  # 9
        datagram(DNS(qr=1, rcode=3, qd=question), 53, True, 50002),  # 10
        datagram(b"hello", 80),  # 11
        ether() / ARP(psrc=CLIENT, pdst=SERVER, hwsrc=OUTER_MAC),  # 12
        ether() / IP(src=ROUTER, dst=CLIENT) / ICMP(type=3, code=3) / bytes(lookup[IP]),  # 13
        ether() / IP(src=CLIENT, dst=SERVER) / ICMP(),  # 14
        ether() / ipv6 / TCP(sport=40000, dport=22),  # 15
        outer
        / UDP(sport=9999, dport=4789)
        / b"\x08\0\0\0\0\0\1\0"
        / (ether() / inner / TCP(sport=41000)),  # 16
        outer / GRE() / inner / ICMP(type=0),  # 17
        outer / ipv6 / UDP(sport=7000, dport=7777),  # 18
        *(ether() / part for part in fragment(large, 800)),  # 19-20
        ether(type=0x88B5) / b"no network layer",  # 21
    ]
    return [bytes(frame) for frame in frames]


def awkward_capture(folder):
    path = folder / "awkward.pcap"
    path.write_bytes(pcap(awkward_frames()))
    return path

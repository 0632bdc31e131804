"""Capture files built in memory, and the rows that they are read as."""

import io
import struct

from atena_parsers.captures import read_captures
from atena_parsers.captures.scapy_frames import dissected
from atena_parsers.inputs import Input
from atena_parsers.table import Frame

dissected(Frame(127, b""))  # loads scapy the product's way, which keeps it out of the home folder

from scapy.layers.inet import IP, TCP, UDP  # noqa: E402
from scapy.layers.l2 import Ether  # noqa: E402

CLIENT, SERVER = "10.0.0.1", "10.0.0.2"
CLIENT_MAC, SERVER_MAC = "02:00:00:00:00:01", "02:00:00:00:00:02"
EPOCH = 1_700_000_000


def ether(**fields):
    return Ether(**{"src": CLIENT_MAC, "dst": SERVER_MAC} | fields)


def pcap(frames, link_type=1, order="<", magic=0xA1B2C3D4, snap=None, times=None):
    parts = [struct.pack(f"{order}IHHiIII", magic, 2, 4, 0, 0, snap or 65535, link_type)]
    for index, frame in enumerate(map(bytes, frames)):
        seconds, ticks = times[index] if times else (EPOCH + index, 0)
        kept = frame[:snap]
        parts += [struct.pack(f"{order}4I", seconds, ticks, len(kept), len(frame)), kept]
    return b"".join(parts)


def block(kind, body, order="<"):
    body += bytes(-len(body) % 4)
    return struct.pack(f"{order}II", kind, len(body) + 12) + body + struct.pack(f"{order}I", len(body) + 12)


def section(order="<"):
    return block(0x0A0D0D0A, struct.pack(f"{order}IHHq", 0x1A2B3C4D, 1, 0, -1), order)


def interface(link_type=1, order="<", snap=0, options=()):
    encoded = (struct.pack(f"{order}HH", code, len(v)) + v + bytes(-len(v) % 4) for code, v in options)
    return block(1, struct.pack(f"{order}HHI", link_type, 0, snap) + b"".join(encoded), order)


def enhanced(frame, stamp=EPOCH * 10**6, interface_id=0, order="<"):
    frame = bytes(frame)
    head = struct.pack(f"{order}5I", interface_id, stamp >> 32, stamp & 0xFFFFFFFF, len(frame), len(frame))
    return block(6, head + frame, order)


def pcapng(frames):
    """Each frame is (link type, bytes), and gets an interface of its own."""
    blocks = (interface(link) + enhanced(data, interface_id=n) for n, (link, data) in enumerate(frames))
    return section() + b"".join(blocks)


def read(*files):
    return read_captures([Input(f"file{n}", io.BytesIO(data)) for n, data in enumerate(files, 1)])


def values(table, name):
    return table.column(name).texts().to_pylist()


def rows(table):
    columns = {name: values(table, name) for name in table.sources}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def datagram(payload, port, from_server=False, client_port=50000):
    ends = [(CLIENT, client_port), (SERVER, port)]
    (src, sport), (dst, dport) = ends[::-1] if from_server else ends
    return ether() / IP(src=src, dst=dst) / UDP(sport=sport, dport=dport) / bytes(payload)


class Connection:
    """Segments of one TCP connection, with sequence numbers that follow on."""

    def __init__(self, port, client_port=50000, seq=1000):
        self.ends = [(CLIENT, client_port), (SERVER, port)]
        self.seq = [seq, 5000]

    def segment(self, side, payload=b"", flags="PA"):
        (src, sport), (dst, dport) = self.ends[side], self.ends[1 - side]
        ack = self.seq[1 - side] if "A" in flags else 0
        tcp = TCP(sport=sport, dport=dport, flags=flags, seq=self.seq[side], ack=ack)
        self.seq[side] = (self.seq[side] + len(payload) + ("S" in flags or "F" in flags)) % 2**32
        return ether() / IP(src=src, dst=dst) / tcp / payload

    def client(self, payload=b"", flags="PA"):
        return self.segment(0, payload, flags)

    def server(self, payload=b"", flags="PA"):
        return self.segment(1, payload, flags)

    def handshake(self):
        return [self.client(flags="S"), self.server(flags="SA"), self.client(flags="A")]


def client_hello(name, padding=0):
    extensions = struct.pack(">HH", 21, padding) + bytes(padding)
    extensions += struct.pack(">HHHBH", 0, len(name) + 5, len(name) + 3, 0, len(name)) + name
    body = b"\3\3" + bytes(33) + b"\0\2\x13\1\1\0" + struct.pack(">H", len(extensions)) + extensions
    return b"\x16\3\1" + struct.pack(">HI", len(body) + 4, 1 << 24 | len(body)) + body

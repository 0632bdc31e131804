"""Walking in lanes finds the records that a plain walk finds, whatever the packets hold."""

import random
from unittest.mock import patch

import pytest

from atena_parsers.captures import lanes, loading
from tests.parsers.captures.craft import EPOCH, block, enhanced, interface, pcap, read, section


def capture(kind, rng):
    decoys = [pcap([bytes(9)] * 9)[24:], enhanced(bytes(9)) * 9]  # a capture that is itself being sent
    frames = [
        rng.choice(decoys) if rng.random() < 0.01 else rng.randbytes(rng.randrange(200)) for _ in range(900)
    ]
    if kind == "pcapng":
        blocks = (enhanced(frame) if rng.random() < 0.995 else block(5, bytes(20)) for frame in frames)
        return section() + interface() + b"".join(blocks)
    return pcap(frames, order=kind, times=[(EPOCH + 100 * n, 0) for n in range(len(frames))])


def walked(data, count):
    with patch.multiple(lanes, _LANES=count, _SEARCHED=300):
        table = read(data)
    return table.provenance.frame.packets.offset.tolist(), table.provenance.warnings


@pytest.mark.parametrize("kind", ["<", ">", "pcapng"])
@pytest.mark.parametrize("seed", range(6))
def test_lanes_change_nothing(kind, seed, monkeypatch):
    monkeypatch.setattr(loading, "_SMALLEST_CHUNK", 20_000)
    monkeypatch.setattr(loading, "_LARGEST_CHUNK", 20_000)
    rng = random.Random(seed)
    data = capture(kind, rng)
    place = rng.randrange(len(data) // 2, len(data))
    junk = rng.choice([bytes, rng.randbytes])(500)
    data = (data, data[:place], data[:place] + junk + data[place:])[seed % 3]
    assert walked(data, 8) == walked(data, 10**6)


@pytest.mark.parametrize("order", "<>")
def test_lanes_find_all_of_ordinary_traffic_whatever_its_times(order):
    times = [(EPOCH + 10_000 * n, 1) for n in range(30_000)]
    found, bounds = [], lanes.Lanes.bounds
    with patch.object(lanes.Lanes, "bounds", lambda *call: found.append(bounds(*call)) or found[-1]):
        read(pcap([bytes(60 + n % 50) for n in range(30_000)], order=order, times=times))
    assert len(found[0]) == 30_000

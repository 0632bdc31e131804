"""Turn messages into the packets that the sensor sees, in order of time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from atena_models.scenarios.wire.record import ACK, HOST, MESSAGE, TCP, Records, Relay, Wire


@dataclass(frozen=True)
class Packets:
    """`records` are messages of one segment each. The MACs are apart, since a relay changes them."""

    records: Records
    src_mac: Records
    dst_mac: Records


def captured(wire: Wire) -> Packets:
    hosts = np.frombuffer(wire.hosts, HOST)
    segments, acks = _split(np.frombuffer(wire.messages, MESSAGE), hosts, wire.dice.arrays)
    records = _joined(segments, acks, _resent(segments, wire))
    records = records.take(np.flatnonzero(_is_seen(records, wire)))
    packets = Packets(records, hosts["mac"].take(records["src"]), hosts["mac"].take(records["dst"]))
    for index, scope in enumerate(wire.scopes):
        if scope.relay:
            packets = _relayed(packets, index, scope.relay)
    senders = hosts.take(packets.records["src"])
    np.copyto(packets.src_mac, senders["sends_from"], where=packets.src_mac == senders["mac"])
    order = np.argsort(packets.records["time"], kind="stable")
    return Packets(packets.records.take(order), packets.src_mac.take(order), packets.dst_mac.take(order))


def _split(messages: Records, hosts: Records, rng: np.random.Generator) -> tuple[Records, Records]:
    """Each message's segments, and the acknowledgements that they draw."""
    counts = np.maximum(1, -(-messages["size"] // messages["mss"]))
    segments = messages.take(np.repeat(np.arange(len(messages)), counts))
    place = np.arange(len(segments)) - np.repeat(np.cumsum(counts) - counts, counts)
    sent = place * segments["mss"]
    segments["flags"][sent + segments["mss"] < segments["size"]] = ACK
    segments["size"] = np.minimum(segments["size"] - sent, segments["mss"])
    segments["seq"] += sent.astype(np.uint32)
    segments["head_at"] += np.minimum(sent, segments["head_size"])
    segments["head_size"] = np.clip(segments["head_size"] - sent, 0, segments["size"])
    segments["time"] += np.maximum(0, place - 0.9 * rng.random(len(place))) * segments["pace"]

    every = segments["ack_every"]
    acked = segments.take(np.flatnonzero((every > 0) & ((place + 1) % np.maximum(every, 1) == 0)))
    acks = acked.copy()
    for one, other in (("src", "dst"), ("src_port", "dst_port"), ("seq", "ack")):
        acks[one], acks[other] = acked[other], acked[one]
    acks["ack"] += acked["size"].astype(np.uint32)
    acks["time"] += hosts["latency"].take(acks["src"])
    acks["ttl"] = hosts["ttl"].take(acks["src"])
    acks["is_reply"] ^= 1
    acks["flags"] = ACK
    acks["size"] = acks["head_size"] = 0
    return segments, acks


def _resent(segments: Records, wire: Wire) -> Records:
    rng = wire.dice.arrays
    rates = np.array([scope.resend_rate for scope in wire.scopes]).take(segments["scope"])
    lost = (segments["protocol"] == TCP) & (segments["size"] > 0) & (rng.random(len(segments)) < rates)
    copies = segments.take(np.flatnonzero(lost))
    copies["time"] += rng.uniform(0.02, 0.35, len(copies))
    return copies


def _is_seen(records: Records, wire: Wire) -> NDArray[np.bool_]:
    limits = np.array([(scope.start, scope.end, scope.one_way) for scope in wire.scopes])
    start, end, one_way = limits.take(records["scope"], axis=0).T
    in_time = (records["time"] >= start) & (records["time"] <= end)
    seen: NDArray[np.bool_] = in_time & (one_way * records["is_reply"] == 0)
    return seen


def _relayed(packets: Packets, scope: int, relay: Relay) -> Packets:
    """Send the scope's routed packets through the relay. Its leg to the gateway may be seen too."""
    gateway, middle = np.void(relay.gateway_mac), np.void(relay.mac)
    in_scope = packets.records["scope"] == scope
    outward = in_scope & (packets.dst_mac == gateway)
    inward = in_scope & (packets.src_mac == gateway)
    rows = np.flatnonzero((outward | inward) & relay.forwards)
    leg = Packets(packets.records.take(rows), packets.src_mac.take(rows), packets.dst_mac.take(rows))
    leg.records["time"] += np.where(outward[rows], 2e-4, -2e-4)
    leg.src_mac[outward[rows]] = middle
    leg.dst_mac[inward[rows]] = middle
    # What stays on the link never meets the relay.
    packets.records["scope"][in_scope & ~outward & ~inward] = relay.bypass
    packets.dst_mac[outward] = middle
    packets.src_mac[inward] = middle
    return Packets(
        _joined(packets.records, leg.records),
        np.concatenate([packets.src_mac, leg.src_mac]),
        np.concatenate([packets.dst_mac, leg.dst_mac]),
    )


def _joined(*parts: Records) -> Records:
    # Joining as bytes spares numpy a copy field by field.
    return np.concatenate([part.view(np.uint8) for part in parts]).view(MESSAGE)

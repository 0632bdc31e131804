"""The poorer tables that logs would give of the same traffic."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow.compute as pc

from atena_parsers import events
from atena_parsers.arrays import factorize, grouped_order, in_order_of_appearance, representatives
from atena_parsers.column import NULL, Column, Kind, Rows
from atena_parsers.derived import network_table
from atena_parsers.table import Lazy, Rowwise, Source, Table

PACKETS = "packets"
_ALWAYS = ("number", "src_ip", "dst_ip", "protocol", "length", "info", "event", "name", "transport")
_LEFT_OUT = -1
_PORTS = ("src_port", "dst_port")


@dataclass(frozen=True)
class View:
    table: Table
    has_macs: bool = True
    row_of_packet: Rows | None = None  # where packets are merged or left out

    def rows_of(self, packets: Rows) -> Rows:
        if self.row_of_packet is None:
            return packets
        return np.setdiff1d(self.row_of_packet[packets], [_LEFT_OUT])


def view_of(packets: Table, name: str) -> View:
    return _BUILDERS[name](packets)


def _no_macs(packets: Table) -> View:
    sources = _kept(packets, *_ALWAYS, *_PORTS, "time", "stream")
    return View(network_table(len(packets), sources), has_macs=False)


def _seconds(packets: Table) -> View:
    """Whole seconds, with ports and streams for TCP only."""
    is_tcp = packets.column("transport").holds(events.TCP)
    sources = _kept(packets, *_ALWAYS, "src_mac", "dst_mac") | {"time": packets.column("second")}
    sources |= {name: packets.column(name).null_unless(is_tcp).compacted() for name in (*_PORTS, "stream")}
    return View(network_table(len(packets), sources))


def _wireshark_csv(packets: Table) -> View:
    """Wireshark's default columns: relative times, MACs for ARP, and ports where the summary prints them."""
    shows_ports = packets.column("protocol").holds(events.TCP, events.UDP)
    time = packets.column("time")
    elapsed = pc.subtract(time.dictionary.values, time.dictionary.values[time.codes[0]])
    sources = _kept(packets, *_ALWAYS) | {"time": time.mapped(elapsed, Kind.TIME)}
    sources |= {name: packets.column(name).null_unless(shows_ports).compacted() for name in _PORTS}
    is_arp = packets.column("transport").holds(events.ARP)
    sources |= {name: packets.column(name).null_unless(is_arp) for name in ("src_mac", "dst_mac")}
    return View(network_table(len(packets), sources), has_macs=False)


def _flows(packets: Table) -> View:
    """One row for each stream, and one for all that two hosts exchange in another protocol."""
    flow_of, firsts = in_order_of_appearance(factorize(_flow_keys(packets))[0])
    lasts, nanos = representatives(flow_of, len(firsts)), packets.column("time").numbers()
    # A flow is named after its first packet above the transport layer.
    protocol = packets.column("protocol")
    telling = np.flatnonzero(~protocol.holds(events.TCP, events.UDP))
    named, first_telling = np.unique(flow_of[telling], return_index=True)
    namesakes = firsts.copy()
    namesakes[named] = telling[first_telling]

    copied = ("time", "src_ip", "dst_ip", *_PORTS, "stream", "transport", "outcome")
    sources: dict[str, Source] = {name: packets.column(name).take(firsts).compacted() for name in copied}
    sources["protocol"] = protocol.take(namesakes).compacted()
    numbers = {
        "number": np.arange(1, len(firsts) + 1),
        "length": np.bincount(flow_of, packets.column("length").numbers()).astype(np.int64),
        "packets": np.bincount(flow_of),
        "duration": (nanos[lasts] - nanos[firsts]) / 1e9,
    }
    sources |= {name: Column.of(values, Kind.NUMBER) for name, values in numbers.items()}
    return View(network_table(len(firsts), sources, ("packets", "duration")), False, flow_of.astype(np.intp))


def _transactions(packets: Table) -> View:
    """One row for each DNS query and HTTP request, whose event is that of its reply."""
    event, stream = packets.column("event"), packets.column("stream").codes
    is_request = event.dictionary.matches(f"^({events.DNS_QUERY}|HTTP [A-Z]+)$").take(event.codes)
    is_reply = event.dictionary.matches(rf"^({events.DNS_RESPONSE}|{events.NXDOMAIN}|HTTP \d+)$").take(
        event.codes
    )
    messages = np.flatnonzero(is_request | is_reply)
    messages = messages[grouped_order(stream[messages])]
    following = np.arange(len(packets))
    following[messages[:-1]] = messages[1:]
    requests = np.flatnonzero(is_request)
    replies = following[requests]
    is_answered = is_reply[replies] & (stream[replies] == stream[requests])

    copied = ("time", "src_ip", "dst_ip", *_PORTS, "stream", "transport", "protocol", "name")
    sources: dict[str, Source] = {name: packets.column(name).take(requests).compacted() for name in copied}
    sources["number"] = Column.of(np.arange(1, len(requests) + 1), Kind.NUMBER)
    sources["event"] = event.take(replies).null_unless(is_answered).compacted()
    sources["info"] = Rowwise(lambda rows: packets.column_at("info", requests[rows]))
    row_of_packet = np.where(is_request, np.cumsum(is_request) - 1, _LEFT_OUT)
    return View(network_table(len(requests), sources), False, row_of_packet)


def _flow_keys(packets: Table) -> Rows:
    src, dst = (end.codes.astype(np.intp) for end in packets.ends("host"))
    pair = np.minimum(src, dst) * len(packets.ends("host")[0].dictionary) + np.maximum(src, dst)
    protocol, stream = packets.column("protocol"), packets.column("stream").codes
    in_stream = (stream != NULL) & packets.column("transport").holds(events.TCP, events.UDP)
    return np.where(in_stream, -stream, pair * len(protocol.dictionary) + protocol.codes)


def _kept(packets: Table, *names: str) -> dict[str, Source]:
    return {name: _shared(packets, name) for name in names}


def _shared(packets: Table, name: str) -> Source:
    source = packets.sources[name]
    return Lazy(partial(_borrowed, packets, name)) if isinstance(source, Lazy) else source


def _borrowed(packets: Table, name: str, _: Table) -> Column:
    return packets.column(name)


_BUILDERS: dict[str, Callable[[Table], View]] = {
    "no_macs": _no_macs,
    "seconds": _seconds,
    "wireshark_csv": _wireshark_csv,
    "flows": _flows,
    "transactions": _transactions,
}
VIEWS = (PACKETS, *_BUILDERS)

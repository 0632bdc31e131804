"""Packet captures, read into one table."""

from collections.abc import Sequence

from atena_parsers.captures.capture import Capture
from atena_parsers.captures.columns import Columns
from atena_parsers.captures.loading import Loader, container_for
from atena_parsers.captures.packets import Packets
from atena_parsers.captures.protocols import CODES
from atena_parsers.captures.store import Store
from atena_parsers.derived import network_table
from atena_parsers.errors import AtenaError
from atena_parsers.inputs import Input, Progress, no_progress
from atena_parsers.table import Provenance, Table
from atena_parsers.window import Window

_OTHER_FORMATS = {
    b"snoop\0\0\0": "snoop",
    b"GMBU\0": "Network Monitor",
    b"GMBU\1": "Network Monitor",
    b"XCP\0": "NetXRay",
    b"TRSNIFF data": "Sniffer",
    b"btsnoop\0": "btsnoop",
}
_READING_SHARE = 0.9  # of the progress; the rest is following the streams


def is_capture(source: Input) -> bool:
    head = source.head(12)
    for magic, name in _OTHER_FORMATS.items():
        if head.startswith(magic):
            raise AtenaError(f"{source.name} is a {name} capture; convert it with editcap -F pcapng")
    return container_for(head) is not None


def read_captures(
    inputs: Sequence[Input], progress: Progress = no_progress, window: Window | None = None
) -> Table:
    """One table of pcap and pcapng files, merged by time. It keeps the inputs, to read packets back."""
    store = Store(inputs)
    loader = Loader(store, lambda share: progress(share * _READING_SHARE), window)
    capture = Capture(loader.load(), store)
    progress(1.0)
    formats = ", ".join(dict.fromkeys(loader.formats))
    left_out = sum(loader.counts) - len(capture.packets)
    warnings = (*loader.warnings, *_unread_links(capture.packets))
    provenance = Provenance(store.name, formats, warnings, frame=capture, left_out=left_out)
    return network_table(len(capture.packets), Columns(capture).sources(), provenance=provenance)


def _unread_links(packets: Packets) -> list[str]:
    """Otherwise such a capture would pass for one in which nothing happens."""
    link_types = packets.link_type[packets.protocol == CODES["UNKNOWN"]]
    if not len(link_types):
        return []
    count = f"{len(link_types):,} of {len(packets):,} packets"
    return [f"{count} have only a time and a length: link types such as {link_types[0]} are not read"]

"""Link headers that scapy steps over, packet by packet, before the columnar path takes over again."""

import numpy as np

from atena_parsers.captures.cursor import Cursor, Following, Layer
from atena_parsers.captures.scapy_frames import dissected
from atena_parsers.table import Frame

# scapy's names for the layers that the columnar path reads.
_HANDED_BACK = {"Ether": "Ethernet", "Dot3": "Ethernet", "Dot11": "802.11", "Dot11FCS": "802.11"}


def _through_scapy(link_type: int) -> Layer:
    def layer(cursor: Cursor) -> Following:
        following, offsets = np.full(len(cursor), "", object), np.zeros(len(cursor), np.int64)
        for index, (at, stop) in enumerate(zip(cursor.at, cursor.stop, strict=True)):
            data = cursor.buffer[at:stop].tobytes()
            for found in dissected(Frame(link_type, data)).iterpayloads():
                if protocol := _HANDED_BACK.get(type(found).__name__):
                    following[index], offsets[index] = protocol, max(data.rfind(found.original), 0)
                    break
        for protocol in sorted(set(following) - {""}):
            yield protocol, cursor.skip(offsets).where(following == protocol)

    return layer


LAYERS = {"Prism": _through_scapy(119), "AVS": _through_scapy(163), "mPacket": _through_scapy(274)}

"""Link headers that scapy steps over, packet by packet, before the columnar path takes over again."""

import numpy as np

from atena_parsers.captures.cursor import Cursor, Following, Layer
from atena_parsers.captures.scapy_frames import dissected
from atena_parsers.table import Frame

_COLUMNAR = {"Ether": "Ethernet", "Dot3": "Ethernet", "Dot11": "802.11", "Dot11FCS": "802.11"}
_NUMBERED = dict(enumerate(_COLUMNAR.values(), 1))


def _through_scapy(link_type: int) -> Layer:
    def layer(cursor: Cursor) -> Following:
        numbers, offsets = np.zeros((2, len(cursor)), np.int64)
        for index, (at, stop) in enumerate(zip(cursor.at, cursor.stop, strict=True)):
            data = cursor.buffer[at:stop].tobytes()
            for found in dissected(Frame(link_type, data)).iterpayloads():
                if (name := type(found).__name__) in _COLUMNAR:
                    numbers[index] = list(_COLUMNAR).index(name) + 1
                    offsets[index] = max(data.rfind(found.original), 0)
                    break
        return cursor.skip(offsets).split(numbers, _NUMBERED)

    return layer


LAYERS = {"Prism": _through_scapy(119), "AVS": _through_scapy(163), "mPacket": _through_scapy(274)}

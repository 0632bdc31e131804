"""The rows that the alerts in a Suricata eve.json or a Zeek notice.log are about."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers.addresses import spelled
from atena_parsers.arrays import Ids
from atena_parsers.column import Codes, Dictionary, Mask
from atena_parsers.errors import AtenaError
from atena_parsers.inputs import Input, no_progress
from atena_parsers.logs.formats import read_records
from atena_parsers.logs.records import NULL_TEXTS, Records
from atena_parsers.table import Table

# Suricata's key, then Zeek's for a connection, then Zeek's for a notice that has no connection.
_KEYS = {
    "host": (("src_ip", "id.orig_h", "src"), ("dest_ip", "id.resp_h", "dst")),
    "port": (("src_port", "id.orig_p"), ("dest_port", "id.resp_p", "p")),
}
_UNSAID, _ABSENT = -1, -2  # the alert names no value, or one that the table lacks


def alerted(source: Input, table: Table) -> tuple[Mask, int]:
    """The rows, in both directions, with the hosts and ports that an alert names; and how many alerts.

    Times play no part: a sensor's clock and zone need not be the capture's.
    """
    records = read_records([source], no_progress)
    is_alert = _alerts(records, source.name)
    if not table.is_network:
        raise AtenaError(f"{source.name} holds network alerts, and this table has no hosts to match them")
    wanted, held = [], []
    for attr, sides in _KEYS.items():
        ends = table.ends(attr)
        wanted += [
            _codes(_first_filled(records, keys).filter(is_alert), ends[0].dictionary) for keys in sides
        ]
        held += [end.codes for end in ends]
    alerts = np.stack(wanted, axis=1)
    # Zeek writes ICMP's type and code in the place of ports.
    is_icmp = pc.is_in(_first_filled(records, ("proto",)).filter(is_alert), pa.array(["icmp"]))
    alerts[np.asarray(is_icmp), 2:] = _UNSAID
    named = alerts[(alerts[:, :2] != _UNSAID).any(axis=1)]
    if not (held[2].any() or held[3].any()):  # a log without ports is matched on its hosts
        named[:, 2:] = _UNSAID
    return _matched(named, held), len(alerts)


def _alerts(records: Records, name: str) -> Mask:
    if "event_type" in records.columns:
        is_alert = np.asarray(pc.is_in(_texts(records, "event_type"), pa.array(["alert"])))
    elif "note" in records.columns:
        is_alert = np.ones(records.size, np.bool_)
    else:
        raise AtenaError(f"{name} is a log, but no Suricata eve.json or Zeek notice.log")
    if not is_alert.any():
        raise AtenaError(f"{name} holds no alerts")
    return is_alert


def _texts(records: Records, key: str) -> pa.Array:
    cells = records.columns[key].combine_chunks()
    if pa.types.is_nested(cells.type) or cells.null_count == len(cells):
        return pa.nulls(records.size, pa.string())
    return cells.cast(pa.string())


def _first_filled(records: Records, keys: tuple[str, ...]) -> pa.Array:
    """Port 0 is how Suricata says that there is none."""
    texts = pa.nulls(records.size, pa.string())
    for key in filter(records.columns.__contains__, keys):
        cells = _texts(records, key)
        texts = pc.coalesce(texts, pc.if_else(pc.is_in(cells, pa.array([*NULL_TEXTS, "0"])), None, cells))
    return texts


def _codes(texts: pa.Array, dictionary: Dictionary) -> Ids:
    encoded = texts.dictionary_encode()
    # Suricata writes IPv6 addresses in full.
    distinct = pa.array(map(spelled, encoded.dictionary.to_pylist()), pa.string())
    codes = pc.index_in(distinct, dictionary.values.cast(pa.string())).fill_null(_ABSENT)
    return np.asarray(codes.take(encoded.indices).fill_null(_UNSAID))


def _matched(alerts: Ids, held: list[Codes]) -> Mask:
    mask = np.zeros(len(held[0]), np.bool_)
    said = alerts != _UNSAID
    for shape in np.unique(said, axis=0):
        wanted = _joined(alerts[(said == shape).all(axis=1)][:, shape])
        for order in ([0, 1, 2, 3], [1, 0, 3, 2]):
            rows = _joined(np.stack([held[place] for place in np.array(order)[shape]], axis=1))
            mask |= np.asarray(pc.is_in(rows, wanted))
    return mask


def _joined(codes: Ids) -> pa.Array:
    """Each row of codes as one value."""
    packed = np.ascontiguousarray(codes, np.int32)
    return pa.Array.from_buffers(pa.binary(4 * codes.shape[1]), len(codes), [None, pa.py_buffer(packed)])

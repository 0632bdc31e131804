"""Azure's NSG and virtual network flow logs: JSON in which each flow is one comma-separated text."""

import re
from collections.abc import Iterator
from typing import Any

from atena_parsers.logs.formats.json_document import flat_row, is_json_document, json_objects
from atena_parsers.logs.formats.named_cells import Row, records_in_pieces
from atena_parsers.logs.formats.text_file import TextFile
from atena_parsers.logs.limits import check_nesting
from atena_parsers.logs.records import Records

_TUPLES = re.compile(rb'"flowTuples"\s*:\s*\[')
_ENDS = ("start_time", "src_ip", "dst_ip", "src_port", "dst_port", "protocol", "direction")
_COUNTERS = ("packets_sent", "bytes_sent", "packets_received", "bytes_received")
_NSG = (*_ENDS, "action", "flow_state", *_COUNTERS)  # version 1 ends with the action
_VIRTUAL_NETWORK = (*_ENDS, "flow_state", "encryption", *_COUNTERS)
_PROTOCOLS = {"T": "TCP", "U": "UDP"}


def is_azure_flows(data: bytes) -> bool:
    return is_json_document(data) and bool(_TUPLES.search(data))


def read_azure_flows(text: TextFile) -> Iterator[Records]:
    rows = (row for record in json_objects(text) for row in _rows(record, {}, 1))
    return records_in_pieces(rows, "Azure flow log")


def _rows(node: Any, around: Row, depth: int) -> Iterator[Row]:
    """A row for each flow, with the time, rule and other values of the objects around it."""
    check_nesting(depth)
    if isinstance(node, list):
        for item in node:
            yield from _rows(item, around, depth + 1)
    elif isinstance(node, dict) and "Flow" not in str(node.get("category", "Flow")):
        yield flat_row(node)  # a record of another log, sent to the same place
    elif isinstance(node, dict):
        inner = {key: value for key, value in node.items() if isinstance(value, dict | list)}
        around = around | flat_row({key: value for key, value in node.items() if key not in inner})
        yield from (around | _flow(str(flow)) for flow in inner.pop("flowTuples", ()))
        yield from _rows(list(inner.values()), around, depth)


def _flow(text: str) -> Row:
    cells = text.split(",")
    if len(cells) not in (len(_ENDS) + 1, len(_NSG)):
        return {"flowTuples": text}
    flow = dict(zip(_NSG if cells[5].isalpha() else _VIRTUAL_NETWORK, cells, strict=False))
    is_denied = cells[len(_ENDS)] == "D"
    flow |= {"protocol": _PROTOCOLS.get(cells[5], cells[5]), "action": "deny" if is_denied else "allow"}
    # Azure counts nothing until a flow goes on or ends, and the zeros would mean that it got no answer.
    is_counted = flow.get("flow_state") in ("C", "E")
    return {name: cell for name, cell in flow.items() if is_counted or name not in _COUNTERS}

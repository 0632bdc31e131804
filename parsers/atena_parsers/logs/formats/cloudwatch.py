"""CloudWatch hands out AWS flow logs with no header: as bare lines, or in a column named message."""

import re

import pyarrow.compute as pc

from atena_parsers.logs.fields import Field
from atena_parsers.logs.mapping.aliases import key

FIELDS = (
    "version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start end "
    "action log-status"
)
ROW = re.compile(r"\d \S+ \S+( \S+){9} (ACCEPT|REJECT|-) (OK|NODATA|SKIPDATA)")


def flow_fields(fields: list[Field]) -> list[Field]:
    """The parts of a column of flow records, if there is one."""
    message = next((field for field in fields if key(field.name) == "message"), None)
    if not (message and message.sample and message.looks(lambda text: bool(ROW.search(text)), 0.9)):
        return []
    names = FIELDS.split()
    parts = pc.extract_regex(
        message.cells, " ".join(rf"(?P<p{at}>\S+)" for at in range(len(names))) + r"\s*$"
    )
    taken = {field.name for field in fields}
    return [Field(name, pc.struct_field(parts, at)) for at, name in enumerate(names) if name not in taken]

"""Records, as the table that the engine explores."""

from dataclasses import dataclass, replace
from typing import Self

import pyarrow as pa

from atena_parsers.column import Rows
from atena_parsers.derived import network_table
from atena_parsers.errors import AtenaError
from atena_parsers.logs import cloudwatch
from atena_parsers.logs.aliases import is_wireshark_field, key
from atena_parsers.logs.clues import Clues
from atena_parsers.logs.columns import own_columns, with_settled_comma
from atena_parsers.logs.ends import Ends
from atena_parsers.logs.fields import Field, quoted
from atena_parsers.logs.labels import Labels
from atena_parsers.logs.mapped import MappedLog
from atena_parsers.logs.mapping import SETTABLE, choose_roles, is_by_position, is_network
from atena_parsers.logs.measures import count_sources, time_sources
from atena_parsers.logs.options import DateOrder, LogOptions
from atena_parsers.logs.outcomes import outcome_sources
from atena_parsers.logs.records import Comma, Records
from atena_parsers.table import Provenance, Source, Table
from atena_parsers.text import printable


@dataclass(frozen=True)
class Reading:
    """What was settled about a log, by which a part of it is read as the whole would be."""

    roles: dict[str, list[str]]  # the names of each role's columns
    is_network: bool
    comma: Comma
    stated: tuple[str, ...]  # the attributes of conversations that its rows give on their own

    @classmethod
    def of(cls, name: str, sample: Records, options: LogOptions) -> Self:
        fields = _fields(name, sample)
        roles = choose_roles(fields, options.mapping)
        log = MappedLog(sample.size, roles)
        return cls(
            {role: [field.name for field in found] for role, found in roles.items()},
            is_network(roles),
            fields[0].comma,
            (*outcome_sources(log, _clues(log, sample)), *roles),
        )


def build_table(
    name: str,
    records: Records,
    options: LogOptions,
    reading: Reading | None = None,
    numbers: Rows | None = None,
) -> Table:
    """`reading` and `numbers` are for records that are only some rows of their log."""
    if options.date_order not in (None, "dmy", "mdy"):
        raise AtenaError(f"the date order must be dmy or mdy, not {options.date_order!r}")
    fields = _fields(name, replace(records, comma=reading.comma) if reading else records)
    order = options.date_order or ("dmy" if _is_cicflowmeter(fields) else None)
    if reading:
        by_name = {field.name: field for field in fields}
        blank = pa.chunked_array([pa.nulls(records.size, pa.string())])
        roles = {
            role: [by_name.get(name) or Field(name, blank) for name in names]
            for role, names in reading.roles.items()
        }
    else:
        roles = choose_roles(fields, options.mapping)
    provenance = Provenance(name, records.format, records.warnings)
    if not (reading.is_network if reading else is_network(roles)) and not any(options.mapping.values()):
        own, warnings = own_columns({field.name: field for field in fields}, order)
        provenance = replace(provenance, warnings=(*records.warnings, *warnings))
        return Table(records.size, own, list(own), is_network=False, provenance=provenance)

    log = MappedLog(records.size, roles)
    if "src_ip" not in options.mapping and is_by_position(roles):
        source = quoted(log.mapping["src_ip"])
        log.warnings.append(
            f"no name tells the source: took {source}, the first address; --map src_ip=COLUMN sets it"
        )
    sources = _attributes(log, records, order, numbers)
    own, warnings = own_columns(_other_fields(fields, log), order)
    provenance = replace(
        provenance,
        warnings=tuple(dict.fromkeys((*records.warnings, *log.warnings, *warnings))),
        mapping=tuple((role, log.mapping[role]) for role in SETTABLE if role in log.mapping),
    )
    return network_table(records.size, sources | own, list(own), provenance)


def _fields(name: str, records: Records) -> list[Field]:
    if not records.columns:
        raise AtenaError(f"{printable(name)} has no columns")
    fields = [Field(*column, records.comma) for column in records.columns.items()]
    return with_settled_comma([*fields, *cloudwatch.flow_fields(fields)])


def _clues(log: MappedLog, records: Records) -> Clues:
    return Clues(log, is_packets=any(map(is_wireshark_field, records.columns)))


def _is_cicflowmeter(fields: list[Field]) -> bool:
    """It writes the day first."""
    keys = [key(field.name) for field in fields]
    return "flowduration" in keys and any("fwd" in name or "flowiat" in name for name in keys)


def _attributes(
    log: MappedLog, records: Records, order: DateOrder | None, numbers: Rows | None
) -> dict[str, Source]:
    """Most are built on first use. Only what could call for a warning is read at once."""
    clues = _clues(log, records)
    return {
        **time_sources(log, order, records.zone),
        **count_sources(log, numbers),
        **Ends(log).sources(),
        **outcome_sources(log, clues),
        **Labels(log, clues).sources(),
    }


def _other_fields(fields: list[Field], log: MappedLog) -> dict[str, Field]:
    """Under their own names, or as `log.NAME` where that is an attribute's."""
    ours = set(network_table(0, {}).attributes)
    taken, absorbed = {field.name for field in fields}, log.absorbed()
    others = {}
    for field in fields:
        name = field.name
        if name.lower() in ours:
            while name in taken:
                name = f"log.{name}"
        if field not in absorbed:
            others[name] = field
    return others

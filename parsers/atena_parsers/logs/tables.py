"""Records, as the table that the engine explores."""

from dataclasses import dataclass, replace
from typing import Self

import pyarrow as pa

from atena_parsers.column import Rows
from atena_parsers.derived import network_table
from atena_parsers.errors import AtenaError
from atena_parsers.logs.attributes.counts import count_sources
from atena_parsers.logs.attributes.decimal_marks import with_settled_comma
from atena_parsers.logs.attributes.endpoints import Endpoints
from atena_parsers.logs.attributes.labels import Labels
from atena_parsers.logs.attributes.outcome import outcome_sources
from atena_parsers.logs.attributes.own_columns import own_columns
from atena_parsers.logs.attributes.time import time_sources
from atena_parsers.logs.fields import Field
from atena_parsers.logs.formats import cloudwatch
from atena_parsers.logs.mapping.aliases import key
from atena_parsers.logs.mapping.mapped_log import MappedLog
from atena_parsers.logs.mapping.roles import SETTABLE, choose_roles, is_by_position, is_network
from atena_parsers.logs.options import DateOrder, LogOptions
from atena_parsers.logs.records import Records, quoted
from atena_parsers.logs.values.numbers import Comma
from atena_parsers.table import Provenance, Source, Table
from atena_parsers.text import printable


@dataclass(frozen=True)
class Plan:
    """What was settled about a log, by which a part of it is read as the whole would be."""

    roles: dict[str, list[str]]  # the names of each role's columns
    is_network: bool
    comma: Comma
    stated: tuple[str, ...]  # the attributes of conversations that its rows give on their own

    @classmethod
    def of(cls, name: str, sample: Records, options: LogOptions) -> Self:
        fields = _fields(name, sample)
        roles = choose_roles(fields, options.mapping)
        log = MappedLog(sample, roles)
        return cls(
            {role: [field.name for field in found] for role, found in roles.items()},
            is_network(roles),
            fields[0].comma,
            (*outcome_sources(log), *roles),
        )


def build_table(
    name: str,
    records: Records,
    options: LogOptions,
    plan: Plan | None = None,
    numbers: Rows | None = None,
) -> Table:
    """`plan` and `numbers` are for records that are only some rows of their log."""
    if options.date_order not in (None, "dmy", "mdy"):
        raise AtenaError(f"the date order must be dmy or mdy, not {options.date_order!r}")
    fields = _fields(name, replace(records, comma=plan.comma) if plan else records)
    order = options.date_order or ("dmy" if _is_cicflowmeter(fields) else None)
    if plan:
        by_name = {field.name: field for field in fields}
        blank = pa.chunked_array([pa.nulls(records.size, pa.string())])
        roles = {
            role: [by_name.get(name) or Field(name, blank) for name in names]
            for role, names in plan.roles.items()
        }
    else:
        roles = choose_roles(fields, options.mapping)
    provenance = Provenance(name, records.format, records.warnings)
    if not (plan.is_network if plan else is_network(roles)) and not any(options.mapping.values()):
        own, warnings = own_columns({field.name: field for field in fields}, order)
        provenance = replace(provenance, warnings=(*records.warnings, *warnings))
        return Table(records.size, own, list(own), is_network=False, provenance=provenance)

    log = MappedLog(records, roles)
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


def _is_cicflowmeter(fields: list[Field]) -> bool:
    """It writes the day first."""
    keys = [key(field.name) for field in fields]
    return "flowduration" in keys and any("fwd" in name or "flowiat" in name for name in keys)


def _attributes(
    log: MappedLog, records: Records, order: DateOrder | None, numbers: Rows | None
) -> dict[str, Source]:
    """Most are built on first use. Only what could call for a warning is read at once."""
    return {
        **time_sources(log, order, records.zone),
        **count_sources(log, numbers),
        **Endpoints(log).sources(),
        **outcome_sources(log),
        **Labels(log).sources(),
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

"""Records, as the table that the engine explores."""

from dataclasses import replace

from atena_parsers.derived import network_table
from atena_parsers.errors import AtenaError
from atena_parsers.logs.aliases import key
from atena_parsers.logs.columns import own_column
from atena_parsers.logs.fields import Field
from atena_parsers.logs.mapping import SETTABLE, choose_roles, is_network
from atena_parsers.logs.network import NetworkLog
from atena_parsers.logs.options import DateOrder, LogOptions
from atena_parsers.logs.records import Records
from atena_parsers.table import Provenance, Source, Table

_CICFLOWMETER = {"flowduration", "flowiatmean"}


def build_table(name: str, records: Records, options: LogOptions) -> Table:
    if options.date_order not in (None, "dmy", "mdy"):
        raise AtenaError(f"the date order must be dmy or mdy, not {options.date_order!r}")
    fields = [Field(column, cells, records.comma) for column, cells in records.columns.items()]
    if not fields:
        raise AtenaError(f"{name} has no columns")
    is_day_first = {key(field.name) for field in fields} >= _CICFLOWMETER
    order = options.date_order or ("dmy" if is_day_first else None)
    roles = choose_roles(fields, options.mapping)
    provenance = Provenance(name, records.format, records.warnings)
    if not is_network(roles) and not any(options.mapping.values()):
        sources, warnings = _own_columns({field.name: field for field in fields}, order)
        provenance = replace(provenance, warnings=(*records.warnings, *warnings))
        return Table(records.size, sources, list(sources), is_network=False, provenance=provenance)

    log = NetworkLog(records, roles, order)
    absorbed = log.absorbed
    ours = set(network_table(0, {}).attributes)
    others: dict[str, Field] = {}
    for field in fields:
        if field not in absorbed:
            others[_free_name(field.name, ours, records)] = field
    sources, warnings = _own_columns(others, order)
    provenance = replace(
        provenance,
        warnings=tuple(dict.fromkeys((*records.warnings, *log.warnings, *warnings))),
        mapping=tuple((role, log.mapping[role]) for role in SETTABLE if role in log.mapping),
    )
    return network_table(records.size, log.sources | sources, list(sources), provenance)


def _free_name(name: str, ours: set[str], records: Records) -> str:
    if name.lower() not in ours:
        return name
    name = f"log.{name}"
    while name in records.columns:
        name = f"log.{name}"
    return name


def _own_columns(fields: dict[str, Field], order: DateOrder | None) -> tuple[dict[str, Source], list[str]]:
    sources, warnings = {}, []
    for name, field in fields.items():
        sources[name], found = own_column(field, order)
        warnings += found
    return sources, warnings

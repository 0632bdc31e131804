"""`protocol`, `transport`, `name` and `info` of a network log."""

import re
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers import events
from atena_parsers.column import NULL, Column, Kind
from atena_parsers.logs.attributes.event import event_column
from atena_parsers.logs.column_tools import by_value, constant, first_of, lazily, normalised, of_kind
from atena_parsers.logs.mapping.mapped_log import MappedLog
from atena_parsers.logs.values.protocols import application_name, ip_protocol, protocol_name, transport_of
from atena_parsers.table import Lazy, Source, Table

_TELLING_ROLES = {
    "http_method": "HTTP",
    "http_status": "HTTP",
    "dns_type": "DNS",
    "dns_code": "DNS",
    "cipher": "TLS",
    "login": "SSH",
    "arp_operation": "ARP",
}
_SUMMARY_ROLES = ("alert", "detail", "state", "action")


class Labels:
    def __init__(self, log: MappedLog) -> None:
        self._log = log
        named = {
            field.name: by_value(field.texts, application_name) for field in log.roles.get("application", ())
        }
        self._applications = {name: column for name, column in named.items() if column.codes.any()}

    def sources(self) -> dict[str, Source]:
        log = self._log
        if self._applications:
            is_named = log.first(self._applications.values()).codes != NULL
            if any((column.codes[is_named] != NULL).any() for column in log.read("protocol", ip_protocol)):
                log.lossy.add("protocol")
            stated = [log.mapping["protocol"]] if "protocol" in log.fields else []
            log.mapping["protocol"] = " or ".join([*self._applications, *stated])
        sources: dict[str, Source] = {
            "protocol": Lazy(self._protocol),
            "transport": lazily(self._transport),
            "event": Lazy(partial(event_column, log)),
            "name": lazily(self._name),
            "info": Lazy(self._info),
        }
        given = [role for role in ("event", "outcome") if role in log.fields]  # only by --map
        return sources | {role: log.fields[role].texts for role in given}

    @cached_property
    def _stated_protocol(self) -> Column:
        """The highest layer that the log names, or gives away by which columns it fills."""
        log = self._log
        named = log.read("protocol", protocol_name)
        told = [
            constant(name, log.fields[role].is_filled)
            for role, name in _TELLING_ROLES.items()
            if role in log.fields
        ]
        if not self._applications and not told:
            return log.first(named)
        above_ip = [by_value(column, lambda name: None if ip_protocol(name) else name) for column in named]
        errors = [
            by_value(column, lambda name: name if name.startswith(events.ICMP) else None) for column in named
        ]
        return log.first([*above_ip, *self._applications.values(), *errors, *told, *named])

    def _protocol(self, table: Table) -> Column:
        stated = self._stated_protocol
        return first_of([stated, table.column("transport")]) if stated.counts[NULL] else stated

    def _transport(self) -> Column:
        log = self._log
        found = [*log.read("transport", ip_protocol), by_value(self._stated_protocol, ip_protocol)]
        # tshark has a column for each: icmp.type, tcp.srcport, udp.srcport.
        for field in (
            field for role in ("icmp_type", "src_port", "dst_port") for field in log.roles.get(role, ())
        ):
            if name := ip_protocol(re.split("[._ ]", field.name)[0]):
                found.append(constant(name, field.is_filled))
        transport = first_of([*found, by_value(self._stated_protocol, transport_of)])
        if log.has_info and transport.counts[NULL]:
            return first_of([transport, log.info.transport()])
        return transport

    def _name(self) -> Column:
        field = self._log.fields.get("name")
        found = [normalised(field.texts, lambda text: text.partition(",")[0], "^[^,]*$")] if field else []
        return self._log.first([*found, self._log.info.name()] if self._log.has_info else found)

    def _info(self, table: Table) -> Column:
        """A log with no summaries gets them from its other columns, so that there are words to search."""
        fields = self._log.fields
        if self._log.has_info:
            return of_kind(fields["info"].texts, Kind.PROSE)
        summary = table.column("event")
        for part in (
            table.column("name"),
            *(fields[role].texts for role in _SUMMARY_ROLES if role in fields),
        ):
            summary = _joined(summary, part)
        return summary


def _joined(left: Column, right: Column) -> Column:
    pairs = Column.of(left.codes.astype(np.int64) << 32 | right.codes, Kind.NUMBER)
    keys = pairs.dictionary.numbers
    first, second = left.dictionary.values.take(keys >> 32), right.dictionary.values.take(keys & 0xFFFFFFFF)
    both = pc.binary_join_element_wise(first, second, pa.scalar(" ", first.type))
    return pairs.mapped(pc.coalesce(both, first, second), Kind.PROSE)

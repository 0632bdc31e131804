"""A network log's columns, as the twelve attributes and the clues to the derived ones."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers import events
from atena_parsers.column import NULL, Column, Kind, unified
from atena_parsers.logs import endpoints, looks, recovery
from atena_parsers.logs.aliases import key
from atena_parsers.logs.clues import Clues
from atena_parsers.logs.columns import lazily, open_order_warning
from atena_parsers.logs.fields import (
    Field,
    by_value,
    constant,
    first_of,
    integers,
    merged,
    only,
    quoted,
    where,
)
from atena_parsers.logs.mapping import Roles
from atena_parsers.logs.options import DateOrder
from atena_parsers.logs.protocols import application_name, protocol_name, transport_of
from atena_parsers.logs.records import Records
from atena_parsers.logs.summaries import Summaries
from atena_parsers.logs.times import read_times
from atena_parsers.schema import ATTRIBUTES
from atena_parsers.table import Lazy, Source, Table

_SIDES = ("src", "dst")
_TIME_BUCKETS = ("second", "minute", "hour")
_COUNTS = {"number": "a row number", "stream": "a stream number", "length": "a length"}


class NetworkLog:
    """`sources` are built on first use. Only what could call for a warning is read at once."""

    def __init__(self, records: Records, roles: Roles, order: DateOrder | None) -> None:
        self.sources: dict[str, Source] = {}
        self.warnings: list[str] = []
        self.mapping = {role: " or ".join(field.name for field in roles[role]) for role in roles}
        self._size = records.size
        self._roles = roles
        self._fields = {role: merged(fields) for role, fields in roles.items() if role != "application"}
        self._clues = Clues(self._fields, list(records.columns))
        self._lossy: set[str] = set()  # attributes that do not hold all that their columns do
        self._add_time(order, records.zone)
        self._add_counts()
        self._add_ends()
        self._add_labels()

    @property
    def absorbed(self) -> set[Field]:
        """The columns that need not stay under their own names, as an attribute has all their values."""
        absorbed = set()
        for role in self._roles.keys() & ATTRIBUTES.keys() - self._lossy:
            first, *others = self._roles[role]
            absorbed.add(first)
            filled = first.is_filled if others else None
            for field in others:
                absorbed |= set() if (field.is_filled & filled).any() else {field}
                filled = field.is_filled | filled
        return absorbed

    def _complain(self, role: str, is_read: np.typing.NDArray[np.bool_], wanted: str) -> None:
        if warnings := self._fields[role].complaint(is_read, wanted):
            self.warnings += [f"{warnings[0]}; {role} is empty there"]
            self._lossy.add(role)

    def _add_time(self, order: DateOrder | None, zone: str) -> None:
        if not (field := self._fields.get("time")):
            return
        date = self._fields.get("date")
        if date and date is not field and field.looks(looks.matches(r"\d\d?:\d\d[\d:.,]* ?([ap]m)?"), 0.9):
            parts = (part.cells.cast(pa.string()) for part in (date, field))
            field = self._fields["time"] = Field(
                f"{date.name} + {field.name}", pc.binary_join_element_wise(*parts, zone, " ")
            )
            self.mapping["time"] = field.name
        times = read_times(field.cells, order, is_epoch="epoch" in key(field.name))
        if times.open_order or (field.sample and 2 * times.is_read.sum() < field.is_filled.sum()):
            unknown = f"column {quoted(field.name)}: times such as {quoted(field.sample[0])} "
            self.warnings.append(
                open_order_warning(field)
                if times.open_order
                else unknown + "lack a year or have an unknown form, so they are kept as typed"
            )
            self.sources["time"] = lazily(lambda: field.texts)
            self.sources |= dict.fromkeys(_TIME_BUCKETS, self._nothing(Kind.TIME))
            return
        self.sources["time"] = lazily(times.column)
        self._complain("time", times.is_read, "a time")
        if times.unknown_zones:
            zones = ", ".join(map(quoted, sorted(times.unknown_zones)[:3]))
            self.warnings.append(
                f"column {quoted(field.name)}: the zone {zones} is unknown or ambiguous, and was not applied"
            )
            self._lossy.add("time")
        if times.mixes_zones:
            self.warnings.append(
                f"column {quoted(field.name)}: some times have no zone, and were read as UTC"
            )

    def _add_counts(self) -> None:
        self.sources["number"] = lazily(
            lambda: Column.coded(np.arange(1, self._size + 1), np.arange(1, self._size + 1), Kind.NUMBER)
        )
        for role, wanted in _COUNTS.items():
            if field := self._fields.get(role):
                self.sources[role] = lazily(partial(getattr, field, "counts"))
                if not field.is_plain_digits:
                    self._complain(role, field.counts.codes != NULL, wanted)
        directions = [self._fields[role] for role in ("bytes_out", "bytes_back") if role in self._fields]
        if directions and not ("length" in self._fields and self._fields["length"].is_filled.all()):
            own = [self._fields["length"]] if "length" in self._fields else []
            self.sources["length"] = lazily(lambda: first_of([*(f.counts for f in own), _total(directions)]))
            self.mapping["length"] = " or ".join(
                [*(f.name for f in own), " + ".join(f.name for f in directions)]
            )

    def _add_ends(self) -> None:
        for side in _SIDES:
            self.sources[f"{side}_ip"] = Lazy(partial(self._addresses, side))
            self.sources[f"{side}_mac"] = lazily(partial(self._macs, side))
            role, address = f"{side}_port", self._fields.get(f"{side}_ip")
            if field := self._fields.get(role):
                numbers = endpoints.port_numbers(field.texts.dictionary.values, field.comma)
                ports = self.sources[role] = field.texts.mapped(numbers, Kind.NUMBER)
                self._complain(role, ports.codes != NULL, "a port")
            elif address and address.sample and address.looks(looks.has_port):
                self.sources[role] = lazily(
                    partial(lambda field: endpoints.ports_in_addresses(field.texts), address)
                )
                self.mapping[role] = address.name
            elif self._has_summaries:
                self.sources[role] = Lazy(partial(self._recovered_port, _SIDES.index(side)))
                self.mapping[role] = f"found in {self._fields['info'].name}"

    def _add_labels(self) -> None:
        self.sources["protocol"] = Lazy(self._protocol)
        self.sources["transport"] = lazily(lambda: self._transport)
        self.sources["event"] = Lazy(self._event)
        self.sources["name"] = lazily(self._name)
        self.sources["info"] = (
            lazily(lambda: self._info) if self._has_summaries else Lazy(self._clues.summary)
        )
        if self._applications and "protocol" in self._fields:
            self._lossy.add("protocol")
        named = [field.name for field in (*self._applications, *self._roles.get("protocol", ()))]
        self.mapping |= {"protocol": " or ".join(named)} if named else {}
        if self._clues.tells_outcome:
            self.sources["outcome"] = Lazy(self._clues.outcome)
        if self._clues.is_exchanges:
            for name, near, far in (
                ("client", "src_ip", "dst_ip"),
                ("server", "dst_ip", "src_ip"),
                ("service_port", "dst_port", "src_port"),
            ):
                self.sources[name] = Lazy(partial(self._end, near, far))
        for role in self._fields.keys() & {"event", "outcome"}:  # only --map gives these
            self.sources[role] = lazily(partial(getattr, self._fields[role], "texts"))

    def _nothing(self, kind: Kind) -> Column:
        return Column.coded(np.zeros(self._size, np.int32), [], kind)

    def _first(self, columns: Iterator[Column] | list[Column], kind: Kind = Kind.LABEL) -> Column:
        found = list(columns)
        return (first_of(found) if len(found) > 1 else found[0]) if found else self._nothing(kind)

    def _read(self, role: str, read: Callable[[Column], Column]) -> list[Column]:
        return [read(self._fields[role].texts)] if role in self._fields else []

    @cached_property
    def _has_summaries(self) -> bool:
        return "info" in self._fields and bool(self._fields["info"].sample)

    @cached_property
    def _info(self) -> Column:
        texts = self._fields["info"].texts
        return Column.coded(texts.codes, texts.dictionary.values[1:], Kind.PROSE)

    @cached_property
    def _summaries(self) -> Summaries:
        return Summaries(self._info)

    def _macs(self, side: str) -> Column:
        found = self._read(f"{side}_mac", endpoints.macs)
        return self._first(found or self._read(f"{side}_ip", endpoints.macs_among_addresses))

    def _addresses(self, side: str, table: Table) -> Column:
        if not (field := self._fields.get(f"{side}_ip")):
            return self._nothing(Kind.ADDRESS)
        found = [endpoints.addresses(field.texts)]
        if pc.any(pc.match_substring(field.texts.dictionary.values, ",")).as_py():
            is_tunnel = where(table.column("transport"), (events.TCP, events.UDP).__contains__)
            found.insert(
                0, only(endpoints.addresses(field.texts, innermost=True), is_tunnel & self._is_no_error)
            )
        is_link = (found[-1].codes == NULL) & (field.texts.codes != NULL)
        if self._has_summaries and is_link.any():
            found.append(only(self._arp_addresses(is_link, table)[_SIDES.index(side)], is_link))
        return self._first(found)

    @property
    def _is_no_error(self) -> np.typing.NDArray[np.bool_]:
        """Rows known not to be ICMP. An error's ports are those of the packet that it quotes."""
        if "icmp_type" in self._fields:
            return ~self._fields["icmp_type"].is_filled
        return np.full(self._size, bool({"protocol", "application"} & self._roles.keys()))

    def _arp_addresses(self, rows: np.typing.NDArray[np.bool_], table: Table) -> tuple[Column, Column]:
        cells = pc.if_else(rows, self._fields["info"].cells, None)
        summaries = Summaries(Field("", cells).texts)
        return recovery.arp_addresses(summaries, (table.column("src_mac"), table.column("dst_mac")))

    def _recovered_port(self, side: int, table: Table) -> Column:
        if not hasattr(self, "_recovered"):
            stated = tuple(self._summaries.port(name) for name in _SIDES)
            event = table.column("event")
            is_tcp = where(self._transport, events.TCP.__eq__)
            shared = recovery.connection_ports(table.ends("host"), stated, is_tcp, event)
            served = recovery.service_ports(table.column("protocol"), event)
            self._recovered = [first_of(columns) for columns in zip(stated, shared, served, strict=True)]
        return self._recovered[side]

    @cached_property
    def _applications(self) -> list[Field]:
        fields = self._roles.get("application", [])
        return [field for field in fields if by_value(field.texts, application_name).codes.any()]

    @cached_property
    def _stated_protocol(self) -> Column:
        found = [by_value(field.texts, application_name) for field in self._applications]
        named = self._read("protocol", partial(by_value, read=protocol_name))
        higher = [
            by_value(column, lambda name: None if transport_of(name) == name else name) for column in named
        ]
        return self._first([*found, *higher, *self._clues.protocols(), *named])

    def _protocol(self, _: Table) -> Column:
        stated = self._stated_protocol
        return stated if stated.counts[NULL] == 0 else first_of([stated, self._transport])

    @cached_property
    def _transport(self) -> Column:
        def on_ip(text: str) -> str | None:
            return name if (name := protocol_name(text)) == transport_of(text) else None

        found = self._read("transport", partial(by_value, read=on_ip))
        found.append(by_value(self._stated_protocol, on_ip))
        for field in (*self._roles.get("src_port", ()), *self._roles.get("dst_port", ())):
            if (prefix := key(field.name)[:3].upper()) in (events.TCP, events.UDP):
                found.append(constant(prefix, field.is_filled))
        found += self._read("arp_operation", partial(by_value, read=lambda _: events.ARP))
        found.append(by_value(self._stated_protocol, transport_of))
        transport = first_of(found)
        if self._has_summaries and transport.counts[NULL]:
            return first_of([transport, self._summaries.transport()])
        return transport

    def _event(self, table: Table) -> Column:
        found = list(self._clues.events(table))
        if self._has_summaries:
            found.insert(0, self._summaries.event(table.column("protocol")))
            is_carried = where(self._transport, events.TCP.__eq__) & ~where(
                table.column("protocol"), events.TCP.__eq__
            )
            found.append(constant(events.DATA, is_carried))
        return self._first(found)

    def _name(self) -> Column:
        found = self._read("name", partial(by_value, read=lambda text: text.partition(",")[0]))
        return self._first(found + [self._summaries.name()] if self._has_summaries else found)

    def _end(self, near: str, far: str, table: Table) -> Column:
        usual, reverse = unified(table.column(near), table.column(far))
        return Column(
            np.where(self._clues.is_from_server(table), reverse.codes, usual.codes), usual.dictionary
        )


def _total(fields: list[Field]) -> Column:
    is_known = np.any([field.counts.codes != NULL for field in fields], axis=0)
    return Column.of(pa.array(sum(integers(field.counts) for field in fields), mask=~is_known), Kind.NUMBER)

"""The addresses and ports of a network log."""

from functools import partial

import numpy as np
import pyarrow.compute as pc

from atena_parsers import events
from atena_parsers.column import NULL, Column, Kind, Mask
from atena_parsers.logs.column_tools import first_of, lazily, normalised
from atena_parsers.logs.fields import Field
from atena_parsers.logs.mapping.mapped_log import MappedLog
from atena_parsers.logs.values import patterns
from atena_parsers.logs.values.addresses import (
    PLAIN_MAC,
    ip_addresses,
    mac_address,
    macs_among_addresses,
    ports_in_addresses,
)
from atena_parsers.logs.values.ports import port_numbers
from atena_parsers.logs.wireshark.info import Info
from atena_parsers.logs.wireshark.missing_ends import arp_addresses, recovered_ports
from atena_parsers.table import Lazy, Source, Table

_SIDES = ("src", "dst")


class Endpoints:
    def __init__(self, log: MappedLog) -> None:
        self._log = log
        self._recovered: list[Column] = []

    def sources(self) -> dict[str, Source]:
        sources: dict[str, Source] = {}
        for side in _SIDES:
            sources[f"{side}_mac"] = lazily(partial(self._macs, side))
            if f"{side}_ip" in self._log.fields:
                sources[f"{side}_ip"] = Lazy(partial(self._addresses, side))
            if (ports := self._ports(side)) is not None:
                sources[f"{side}_port"] = ports
        return sources

    def _macs(self, side: str) -> Column:
        if stated := self._log.fields.get(f"{side}_mac"):
            return normalised(stated.texts, mac_address, PLAIN_MAC)
        field = self._log.fields.get(f"{side}_ip")
        return macs_among_addresses(field.texts) if field else self._log.first([])

    def _addresses(self, side: str, table: Table) -> Column:
        texts = self._log.fields[f"{side}_ip"].texts
        found = [ip_addresses(texts)]
        is_link = (found[0].codes == NULL) & (texts.codes != NULL)
        if texts.dictionary.matches(",").any():
            found.insert(0, ip_addresses(texts, innermost=True).null_unless(self._is_no_error(table)))
        if self._log.has_info and is_link.any():
            info = Field("", pc.if_else(is_link, self._log.fields["info"].cells, None))
            macs = table.column("src_mac"), table.column("dst_mac")
            found.append(arp_addresses(Info(info.texts), macs)[_SIDES.index(side)])
        return first_of(found)

    def _is_no_error(self, table: Table) -> Mask:
        """Two IP headers are a tunnel or, more often, an ICMP error that quotes a packet."""
        if "icmp_type" in self._log.fields:
            return ~self._log.fields["icmp_type"].is_filled
        if not {"protocol", "application"} & self._log.roles.keys():
            return np.zeros(len(table), np.bool_)
        protocol = table.column("protocol")
        return protocol.codes.astype(np.bool_) & ~protocol.holds(events.ICMP, events.ICMPV6)

    def _ports(self, side: str) -> Source | None:
        log, role = self._log, f"{side}_port"
        if field := log.fields.get(role):
            if field.is_plain_digits and field.counts.dictionary.numbers.max() < 1 << 16:
                return field.counts
            numbers = port_numbers(field.texts.dictionary.values, field.comma)
            ports = field.texts.mapped(numbers, Kind.NUMBER)
            log.check(role, ports.codes != NULL, "a port")
            return ports
        address = log.fields.get(f"{side}_ip")
        if address and any(map(patterns.has_port, address.sample)):
            log.mapping[role] = address.name
            return ports_in_addresses(address.texts)
        if log.has_info:
            log.mapping[role] = log.fields["info"].name
            return Lazy(partial(self._recovered_ports, side))
        return None

    def _recovered_ports(self, side: str, table: Table) -> Column:
        self._recovered = self._recovered or recovered_ports(table, self._log.info)
        return self._recovered[_SIDES.index(side)]

"""The addresses and ports of a network log."""

from functools import partial

import numpy as np
import pyarrow.compute as pc

from atena_parsers import events
from atena_parsers.column import NULL, Column, Kind, Mask
from atena_parsers.logs import endpoints, looks, recovery
from atena_parsers.logs.columns import lazily
from atena_parsers.logs.fields import Field, first_of, only, respelled, where
from atena_parsers.logs.mapped import MappedLog
from atena_parsers.logs.sequences import sequence_ports
from atena_parsers.logs.summaries import Summaries
from atena_parsers.table import Lazy, Source, Table

_SIDES = ("src", "dst")


class Ends:
    def __init__(self, log: MappedLog) -> None:
        self._log = log
        self._recovered: dict[str, Column] = {}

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
            return respelled(stated.texts, endpoints.mac, endpoints.PLAIN_MAC)
        field = self._log.fields.get(f"{side}_ip")
        return endpoints.macs_among_addresses(field.texts) if field else self._log.first([])

    def _addresses(self, side: str, table: Table) -> Column:
        texts = self._log.fields[f"{side}_ip"].texts
        found = [endpoints.addresses(texts)]
        is_link = (found[0].codes == NULL) & (texts.codes != NULL)
        if pc.any(pc.match_substring(texts.dictionary.values, ",")).as_py():
            found.insert(0, only(endpoints.addresses(texts, innermost=True), self._is_no_error(table)))
        if self._log.has_summaries and is_link.any():
            info = Field("", pc.if_else(is_link, self._log.fields["info"].cells, None))
            macs = table.column("src_mac"), table.column("dst_mac")
            found.append(recovery.arp_addresses(Summaries(info.texts), macs)[_SIDES.index(side)])
        return first_of(found)

    def _is_no_error(self, table: Table) -> Mask:
        """Two IP headers are a tunnel or, more often, an ICMP error that quotes a packet."""
        if "icmp_type" in self._log.fields:
            return ~self._log.fields["icmp_type"].is_filled
        if not {"protocol", "application"} & self._log.roles.keys():
            return np.zeros(len(table), np.bool_)
        return where(table.column("protocol"), lambda name: not name.startswith(events.ICMP))

    def _ports(self, side: str) -> Source | None:
        log, role = self._log, f"{side}_port"
        if field := log.fields.get(role):
            if field.is_plain_digits and field.counts.dictionary.numbers.max() < 1 << 16:
                return field.counts
            numbers = endpoints.port_numbers(field.texts.dictionary.values, field.comma)
            ports = field.texts.mapped(numbers, Kind.NUMBER)
            log.check(role, ports.codes != NULL, "a port")
            return ports
        address = log.fields.get(f"{side}_ip")
        if address and any(map(looks.has_port, address.sample)):
            log.mapping[role] = address.name
            return endpoints.ports_in_addresses(address.texts)
        if log.has_summaries:
            log.mapping[role] = log.fields["info"].name
            return Lazy(partial(self._recovered_ports, side))
        return None

    def _recovered_ports(self, side: str, table: Table) -> Column:
        if not self._recovered:
            self._recovered = dict(
                zip(_SIDES, _ports_from_summaries(table, self._log.summaries), strict=True)
            )
        return self._recovered[side]


def _ports_from_summaries(table: Table, summaries: Summaries) -> list[Column]:
    """Those that Info states, then those that follow from the rows around."""
    hosts, stated = table.ends("host"), tuple(map(summaries.port, _SIDES))
    is_tcp = where(table.column("transport"), events.TCP.__eq__)
    shared = recovery.connection_ports(hosts, stated, is_tcp, table.column("event"))
    served = recovery.service_ports(table.column("protocol"), summaries)
    ports = [first_of(found) for found in zip(stated, shared, served, strict=True)]
    is_open = is_tcp & ((ports[0].codes == NULL) | (ports[1].codes == NULL))
    pairs = recovery.host_pairs(hosts)
    # Without an acknowledgement from each side, there is nothing to count.
    is_stated, is_reversed = is_tcp & (stated[0].codes != NULL), hosts[0].codes > hosts[1].codes
    in_question = is_tcp.copy()
    for rows in (is_open, is_stated & is_reversed, is_stated & ~is_reversed):
        in_question &= np.isin(pairs, pairs[rows])
    counted = sequence_ports(hosts, stated, table.column("length"), summaries, in_question)
    return [first_of(found) for found in zip(ports, counted, strict=True)]

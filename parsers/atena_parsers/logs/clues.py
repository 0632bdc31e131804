"""`event`, `outcome` and a summary, from whatever columns a log offers."""

import re
from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers import events
from atena_parsers.column import NULL, Column, Kind, Mask
from atena_parsers.logs.aliases import is_wireshark_field, key
from atena_parsers.logs.fields import Field, by_value, constant, first_of, integers, only, where
from atena_parsers.logs.flags import flag_bits, flow_event
from atena_parsers.table import Table

ALERT = "alert"
_ICMP_TYPES = {
    events.ICMP: {
        0: events.ECHO_REPLY, 3: events.UNREACHABLE, 5: events.REDIRECT, 8: events.ECHO_REQUEST,
        9: events.ROUTER_ADVERTISEMENT, 10: events.ROUTER_SOLICITATION, 11: events.TIME_EXCEEDED,
        13: events.TIMESTAMP_REQUEST, 14: events.TIMESTAMP_REPLY,
    },
    events.ICMPV6: {
        1: events.UNREACHABLE, 3: events.TIME_EXCEEDED, 128: events.ECHO_REQUEST, 129: events.ECHO_REPLY,
        133: events.ROUTER_SOLICITATION, 134: events.ROUTER_ADVERTISEMENT,
        135: events.NEIGHBOR_SOLICITATION, 136: events.NEIGHBOR_ADVERTISEMENT, 137: events.REDIRECT,
    },
}  # fmt: skip
_DNS_CODES = {"0": events.DNS_RESPONSE, "NOERROR": events.DNS_RESPONSE, "3": events.NXDOMAIN, "NXDOMAIN": events.NXDOMAIN}  # fmt: skip
# Zeek's conn_state, as what the originator sent and how it was taken.
_STATES = {
    **dict.fromkeys(("S0", "SH", "RSTOS0"), (events.SYN, events.UNANSWERED)),
    **dict.fromkeys(("S1", "S2", "S3", "SF", "RSTO", "RSTR"), (events.DATA, events.ACCEPTED)),
    "REJ": (events.SYN, events.REFUSED),
}
_REFUSING = re.compile(r"deny|denied|drop|block|reject|refus|discard|reset-|prevent", re.IGNORECASE)
_ACCEPTING = re.compile(r"allow|accept|permit|pass|built|open|close|(client|server)-rst", re.IGNORECASE)
_GROUP_ADDRESS = r"^(22[4-9]|23\d)\.[\d.]+$|\.255$|^ff[0-9a-f]{2}:"
_BARE_PACKET = 60  # bytes: a reset fills no more than the shortest Ethernet frame
_FIRST_UNPRIVILEGED_PORT = 1024
_EXCHANGE_ROLES = {"state", "packets_back", "dns_code", "http_status", "login", "reply_code"}


class Clues:
    def __init__(self, fields: Mapping[str, Field], names: list[str]) -> None:
        self._fields = fields
        self.is_packets = any(map(is_wireshark_field, names))
        # A row of Zeek or Suricata holds a question together with its answer.
        self.is_exchanges = not self.is_packets and bool(_EXCHANGE_ROLES & fields.keys())
        self._names_originator = "src_ip" in fields and "orig" in key(fields["src_ip"].name)

    @property
    def tells_outcome(self) -> bool:
        return self.is_exchanges or "action" in self._fields

    def _read(self, role: str, read: Callable[[str], str | None]) -> Iterator[Column]:
        if role in self._fields:
            yield by_value(self._fields[role].texts, read)

    def protocols(self) -> Iterator[Column]:
        """The application protocols that give themselves away by their columns."""
        for role, name in (
            ("http_method", "HTTP"),
            ("http_status", "HTTP"),
            ("dns_type", "DNS"),
            ("dns_code", "DNS"),
        ):
            yield from self._read(role, lambda _, name=name: name)  # type: ignore[misc]
        yield from self._read("login", lambda _: "SSH")

    def events(self, table: Table) -> Iterator[Column]:
        """Best first."""
        protocol, transport = table.column("protocol"), table.column("transport")
        yield from self._icmp_events(table)
        yield from self._read("arp_operation", {"1": events.ARP_REQUEST, "2": events.ARP_REPLY}.get)
        yield from self._read("alert", lambda _: ALERT)
        yield from self._dns_events()
        yield from self._read("http_status", _message("HTTP"))
        yield from self._read("http_method", _message("HTTP"))
        is_mail = where(protocol, "SMTP".__eq__)
        for role in ("reply_code", "command"):
            yield from (only(found, is_mail) for found in self._read(role, _message("SMTP")))
            if role == "reply_code" or "reply_code" in self._fields or self.is_packets:
                yield from self._read(role, _message("FTP"))
        yield from self._read("login", lambda text: f"SSH {'success' if _is_true(text) else 'failure'}")
        is_tcp = where(transport, events.TCP.__eq__) | (transport.codes == NULL)
        for found in self._read("state", lambda text: _STATES.get(text, (None,))[0]):
            yield only(found, is_tcp)
        if "flags" in self._fields:
            yield only(self._flag_events(self._fields["flags"]), is_tcp)

    def _icmp_events(self, table: Table) -> Iterator[Column]:
        if "icmp_type" in self._fields:
            types = self._fields["icmp_type"].counts
        elif self._names_originator:
            types = table.column("src_port")  # where Zeek puts it
        else:
            return
        is_icmp = where(table.column("transport"), _ICMP_TYPES.__contains__)
        if "icmp_type" in self._fields:
            is_icmp |= (table.column("transport").codes == NULL) | self.is_packets
        is_v6 = where(table.column("src_ip"), lambda text: ":" in text)
        yield only(by_value(types, _ICMP_TYPES[events.ICMP].get), is_icmp & ~is_v6)
        yield only(by_value(types, _ICMP_TYPES[events.ICMPV6].get), is_icmp & is_v6)

    def _dns_events(self) -> Iterator[Column]:
        # Suricata gives a question a result code too.
        yield from self._read("dns_type", dict.fromkeys(("query", "request"), events.DNS_QUERY).get)
        yield from self._read("dns_code", lambda text: _DNS_CODES.get(_word(text), events.DNS_ERROR))
        is_answer = re.compile("answer|response" + "|1|true" * self.is_packets, re.IGNORECASE).fullmatch
        yield from self._read(
            "dns_type", lambda text: events.DNS_RESPONSE if is_answer(text) else events.DNS_QUERY
        )

    def _flag_events(self, flags: Field) -> Column:
        def read(event: Callable[[int], str | None]) -> Column:
            return by_value(
                flags.texts, lambda text: None if (bits := _bits(flags, text)) is None else event(bits)
            )

        if not self.is_packets:
            return read(flow_event)
        found = [read(lambda bits: events.of_tcp_flags(bits, has_payload=bool(bits & events.PSH_BIT)))]
        if "payload" in self._fields:
            has_payload = integers(self._fields["payload"].counts) > 0
            found.insert(0, only(read(lambda bits: events.of_tcp_flags(bits, has_payload=True)), has_payload))
        return first_of(found)

    def outcome(self, table: Table) -> Column:
        found = [*self._read("action", lambda text: events.REFUSED if _REFUSING.search(text) else None)]
        found += self._read("state", lambda text: _STATES.get(text, (None, None))[1])
        found += self._read("login", lambda text: events.ACCEPTED if _is_true(text) else events.REFUSED)
        if flags := self._fields.get("flags_back"):
            found.append(by_value(flags.texts, lambda text: _answer(_bits(flags, text) or 0)))
        found += self._replies(table)
        is_question = where(table.column("event"), events.DNS_QUERY.__eq__)
        for role in ("dns_code", "http_status", "reply_code"):
            found += (only(column, ~is_question) for column in self._read(role, lambda _: events.ACCEPTED))
        found += self._read("action", lambda text: events.ACCEPTED if _ACCEPTING.search(text) else None)
        outcome = first_of(found)
        hosts = table.column("dst_ip")
        to_group = np.asarray(
            pc.match_substring_regex(hosts.dictionary.values, _GROUP_ADDRESS).fill_null(False)
        )
        return only(outcome, ~(to_group[hosts.codes] & where(outcome, events.UNANSWERED.__eq__)))

    def _replies(self, table: Table) -> Iterator[Column]:
        if "packets_back" not in self._fields:
            return
        counts = self._fields["packets_back"].counts
        packets = integers(counts)
        if not packets.any():  # one-way flows leave the column at 0
            return
        yield constant(events.UNANSWERED, (packets == 0) & (counts.codes != NULL))
        size = integers(self._fields["bytes_back"].counts) if "bytes_back" in self._fields else 0
        is_tcp = where(table.column("transport"), events.TCP.__eq__)
        yield constant(events.ACCEPTED, (packets > 0) & (~is_tcp | (size > _BARE_PACKET * packets)))

    def is_from_server(self, table: Table) -> Mask:
        """For exchanges: the rows that the log writes from the side that answered."""
        if self._names_originator:
            return np.zeros(len(table), np.bool_)
        src, dst = (integers(table.column(name)) for name in ("src_port", "dst_port"))
        is_reversed = (src > 0) & (src < _FIRST_UNPRIVILEGED_PORT) & (dst >= _FIRST_UNPRIVILEGED_PORT)
        if "direction" in self._fields:
            is_reversed |= where(self._fields["direction"].texts, "to_client".__eq__)
        return is_reversed

    def summary(self, table: Table) -> Column:
        """A line for logs that have none, so that there are words to search."""
        parts = [table.column("event"), table.column("name")]
        parts += [
            self._fields[role].texts
            for role in ("alert", "detail", "state", "action")
            if role in self._fields
        ]
        summary = parts[0]
        for part in parts[1:]:
            summary = _joined(summary, part)
        return summary.mapped(summary.dictionary.values, Kind.PROSE)


def _joined(left: Column, right: Column) -> Column:
    pairs = Column.of(left.codes.astype(np.int64) << 32 | right.codes, Kind.NUMBER)
    keys = pairs.dictionary.numbers
    first, second = left.dictionary.values.take(keys >> 32), right.dictionary.values.take(keys & 0xFFFFFFFF)
    both = pc.binary_join_element_wise(first, second, pa.scalar(" ", first.type))
    return pairs.mapped(pc.coalesce(both, first, second), Kind.PROSE)


def _word(text: str) -> str:
    return text.partition(",")[0].upper().removesuffix(".0")


def _message(protocol: str) -> Callable[[str], str]:
    return lambda text: events.message(protocol, _word(text))


def _is_true(text: str) -> bool:
    return text.lower() in ("t", "true", "1")


def _bits(flags: Field, text: str) -> int | None:
    is_suricata = flags.name.endswith(("_ts", "_tc"))
    return flag_bits(text.removesuffix(".0"), 16 if is_suricata else 10)


def _answer(bits: int) -> str | None:
    if bits & events.SYN_BIT:
        return events.ACCEPTED
    return events.REFUSED if bits & events.RST_BIT and not bits & events.PSH_BIT else None

"""`event`, from whatever columns a log offers."""

import re
from collections.abc import Callable, Iterator

from atena_parsers import events
from atena_parsers.column import NULL, Column
from atena_parsers.logs.aliases import key
from atena_parsers.logs.fields import by_value, first_of, integers, only, where
from atena_parsers.logs.flags import flow_event, of_flags
from atena_parsers.logs.mapped import MappedLog
from atena_parsers.table import Table

ALERT = "alert"
_ICMP_TYPES = {
    0: events.ECHO_REPLY, 3: events.UNREACHABLE, 5: events.REDIRECT, 8: events.ECHO_REQUEST,
    9: events.ROUTER_ADVERTISEMENT, 10: events.ROUTER_SOLICITATION, 11: events.TIME_EXCEEDED,
    13: events.TIMESTAMP_REQUEST, 14: events.TIMESTAMP_REPLY,
}  # fmt: skip
_ICMPV6_TYPES = {
    1: events.UNREACHABLE, 3: events.TIME_EXCEEDED, 128: events.ECHO_REQUEST, 129: events.ECHO_REPLY,
    133: events.ROUTER_SOLICITATION, 134: events.ROUTER_ADVERTISEMENT, 135: events.NEIGHBOR_SOLICITATION,
    136: events.NEIGHBOR_ADVERTISEMENT, 137: events.REDIRECT,
}  # fmt: skip
_DNS_CODES = {
    **dict.fromkeys(("0", "NOERROR"), events.DNS_RESPONSE),
    **dict.fromkeys(("3", "NXDOMAIN"), events.NXDOMAIN),
}
# Zeek's conn_state, as what the originator sent and how it was taken.
STATES = {
    **dict.fromkeys(("S0", "SH", "RSTOS0"), (events.SYN, events.UNANSWERED)),
    **dict.fromkeys(("S1", "S2", "S3", "SF", "RSTO", "RSTR"), (events.DATA, events.ACCEPTED)),
    "REJ": (events.SYN, events.REFUSED),
}
_EXCHANGE_ROLES = {"state", "packets_back", "dns_code", "http_status", "login", "reply_code", "cipher"}


class Clues:
    def __init__(self, log: MappedLog, is_packets: bool) -> None:
        self._log = log
        self._is_packets = is_packets
        # A row of Zeek or Suricata holds a question together with its answer.
        self.is_exchanges = not is_packets and bool(_EXCHANGE_ROLES & log.fields.keys())
        self.names_originator = "origh" in key(log.mapping.get("src_ip", ""))

    def events(self, table: Table) -> Iterator[Column]:
        """Best first."""
        read, transport = self._log.read, table.column("transport")
        yield from read("alert", lambda _: ALERT)
        yield from self._icmp_events(table)
        yield from read("arp_operation", {"1": events.ARP_REQUEST, "2": events.ARP_REPLY}.get)
        yield from self._dns_events()
        yield from read("http_status", _message("HTTP"))
        yield from read("http_method", _message("HTTP"))
        yield from self._dialogue_events(table)
        yield from read(
            "login", lambda text: events.message("SSH", "success" if is_true(text) else "failure")
        )
        found = read("state", lambda text: STATES[text][0] if text in STATES else None)
        is_tcp = where(transport, events.TCP.__eq__) | (transport.codes == NULL)
        yield from (only(column, is_tcp) for column in (*found, *self._flag_events()))

    def _icmp_events(self, table: Table) -> Iterator[Column]:
        transport = table.column("transport")
        is_icmp = where(transport, lambda name: name.startswith(events.ICMP))
        if "icmp_type" in self._log.fields:
            types = self._log.fields["icmp_type"].counts
        elif self.names_originator:
            types = table.column("src_port")  # where Zeek puts it
        else:
            return
        is_v6 = where(table.column("src_ip"), lambda text: ":" in text)
        yield only(by_value(types, _ICMP_TYPES.get), is_icmp & ~is_v6)
        yield only(by_value(types, _ICMPV6_TYPES.get), is_icmp & is_v6)

    def _dns_events(self) -> Iterator[Column]:
        read = self._log.read
        # Suricata gives a question a result code too.
        yield from read("dns_type", dict.fromkeys(("query", "request"), events.DNS_QUERY).get)
        yield from read("dns_code", lambda text: _DNS_CODES.get(_word(text), events.DNS_ERROR))
        is_answer = re.compile("1|true" if self._is_packets else "answer|response", re.IGNORECASE).fullmatch
        yield from read("dns_type", lambda text: events.DNS_RESPONSE if is_answer(text) else events.DNS_QUERY)

    def _dialogue_events(self, table: Table) -> Iterator[Column]:
        log = self._log
        is_mail = where(table.column("protocol"), "SMTP".__eq__)
        for role in ("reply_code", "command") if self._is_packets or "reply_code" in log.fields else ():
            yield from (only(column, is_mail) for column in log.read(role, _message("SMTP")))
            yield from log.read(role, _message("FTP"))

    def _flag_events(self) -> Iterator[Column]:
        if not (flags := self._log.fields.get("flags")):
            return
        if not self._is_packets:
            yield of_flags(flags, flow_event)
            return
        found = [of_flags(flags, lambda bits: events.of_tcp_flags(bits, bool(bits & events.PSH_BIT)))]
        if payload := self._log.fields.get("payload"):
            loaded = of_flags(flags, lambda bits: events.of_tcp_flags(bits, has_payload=True))
            found.insert(0, only(loaded, integers(payload.counts) > 0))
        yield first_of(found)


def is_true(text: str) -> bool:
    return text.lower() in ("t", "true", "1")


def _word(text: str) -> str:
    return text.partition(",")[0].upper().removesuffix(".0")


def _message(protocol: str) -> Callable[[str], str]:
    return lambda text: events.message(protocol, _word(text))

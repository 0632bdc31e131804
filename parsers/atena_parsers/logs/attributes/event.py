"""`event`, from whatever columns a log offers."""

from collections.abc import Callable, Iterator

from atena_parsers import events
from atena_parsers.column import NULL, Column
from atena_parsers.logs.column_tools import by_value, constant, matching
from atena_parsers.logs.mapping.mapped_log import MappedLog
from atena_parsers.logs.values import patterns
from atena_parsers.logs.values.connection_states import state_event
from atena_parsers.logs.values.tcp_flags import flow_event, of_flags
from atena_parsers.table import Table

_ALERT = "alert"
_is_question = patterns.matches("query|request")
_ARP_EVENTS = {str(code): event for code, event in events.ARP_EVENTS.items()}
_DNS_CODES = {
    **dict.fromkeys(("0", "NOERROR"), events.DNS_RESPONSE),
    **dict.fromkeys(("3", "NXDOMAIN"), events.NXDOMAIN),
}


def event_column(log: MappedLog, table: Table) -> Column:
    """In each row, the first event that any column tells."""
    transport = table.column("transport")
    found = [
        *log.read("alert", lambda _: _ALERT),
        *_icmp_events(log, table),
        *log.read("arp_operation", _ARP_EVENTS.get),
        *_dns_events(log),
        *log.read("http_status", _message("HTTP")),
        *log.read("http_method", _message("HTTP")),
        *_ftp_and_mail_events(log, table),
        *log.read(
            "login", lambda text: events.message("SSH", "success" if patterns.is_true(text) else "failure")
        ),
    ]
    is_tcp = transport.holds(events.TCP) | (transport.codes == NULL)
    found += (column.null_unless(is_tcp) for column in (*log.read("state", state_event), *_flag_events(log)))
    if log.has_info:
        protocol = table.column("protocol")
        is_carried = transport.holds(events.TCP, events.UDP) & ~protocol.holds(events.TCP)
        found = [log.info.event(protocol), *found, constant(events.DATA, is_carried)]
    return log.first(found)


def _icmp_events(log: MappedLog, table: Table) -> Iterator[Column]:
    if "icmp_type" in log.fields:
        types = log.fields["icmp_type"].counts
    elif log.names_originator:
        types = table.column("src_port")  # where Zeek puts it
    else:
        return
    is_icmp = table.column("transport").holds(events.ICMP, events.ICMPV6)
    is_v6 = matching(table.column("src_ip"), ":")
    yield by_value(types, events.ICMP_EVENTS.get).null_unless(is_icmp & ~is_v6)
    yield by_value(types, events.ICMPV6_EVENTS.get).null_unless(is_icmp & is_v6)


def _dns_events(log: MappedLog) -> Iterator[Column]:
    # Suricata gives a question a result code too.
    yield from log.read("dns_type", lambda text: events.DNS_QUERY if _is_question(text) else None)
    yield from log.read("dns_code", lambda text: _DNS_CODES.get(_word(text), events.DNS_ERROR))
    is_answer = patterns.is_true if log.is_packets else patterns.matches("answer|response")
    yield from log.read("dns_type", lambda text: events.DNS_RESPONSE if is_answer(text) else events.DNS_QUERY)


def _ftp_and_mail_events(log: MappedLog, table: Table) -> Iterator[Column]:
    if log.is_packets or "reply_code" in log.fields:
        is_mail = table.column("protocol").holds("SMTP")
        for role in ("reply_code", "command"):
            yield from (column.null_unless(is_mail) for column in log.read(role, _message("SMTP")))
            yield from log.read(role, _message("FTP"))


def _flag_events(log: MappedLog) -> Iterator[Column]:
    if not (flags := log.fields.get("flags")):
        return
    if not log.is_packets:
        yield of_flags(flags, flow_event)
        return
    if payload := log.fields.get("payload"):
        loaded = of_flags(flags, lambda bits: events.of_tcp_flags(bits, has_payload=True))
        yield loaded.null_unless(payload.counts.numbers() > 0)
    yield of_flags(flags, lambda bits: events.of_tcp_flags(bits, bool(bits & events.PSH_BIT)))


def _word(text: str) -> str:
    return text.partition(",")[0].upper().removesuffix(".0")


def _message(protocol: str) -> Callable[[str], str]:
    return lambda text: events.message(protocol, _word(text))

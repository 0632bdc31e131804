"""What Wireshark's Info column tells about a packet."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from atena_parsers import events
from atena_parsers.column import Column, Kind, Mask, Rows
from atena_parsers.logs.column_tools import by_value, first_of, matching
from atena_parsers.logs.values.ports import port_numbers
from atena_parsers.logs.values.tcp_flags import flag_bits

_NOTES = r"^(?:\[[^\]]*\] *)*"  # [TCP Retransmission]
_PORT = r"[\w.-]+(?: ?\(\d+\))?"
# The arrow as Wireshark writes it, as older versions escape it, and as a wrong encoding leaves it.
_ARROW = r" *(?:→|->|>|\\342\\206\\222|\\xe2\\x86\\x92|\x{E2}\x{2020}\x{2019}|\?+|\x{FFFD}+) *"
_SEGMENT = rf"{_NOTES}(?P<src>{_PORT}){_ARROW}(?P<dst>{_PORT}) +(?:\[(?P<flags>[^\]]*)\]|(?:\[.*\] )?Len=)"
_SPELLED_PORTS = rf"^Source port: (?P<src>{_PORT}) +Destination port: (?P<dst>{_PORT})"  # older UDP
# SYN and FIN each count as one byte.
_NUMBERS = (
    r"(?:(?P<counted>SYN|FIN)[A-Z, ]*)?\] Seq=(?P<seq>\d{1,12})(?: Ack=(?P<ack>\d{1,12}))?"
    r" Win=\d+(?: Urg=\d+)? Len=(?P<len>\d{1,9})"
)
_QUERY = r"Standard query(?: 0x[0-9a-f]+)?"
_RESPONSE = r"Standard query response(?: 0x[0-9a-f]+)?,?"
_DNS_FAILURES = "Server failure|Refused|Format error|Not implemented"
# "C: DATA fragment" is part of a mail, and no command.
_FTP_AND_MAIL = (
    "^(?:Request|C): (?P<word>[A-Za-z]{3,8})(?:$| $| [^f]| f[^r]| fr[^a])",
    r"^(?:Response|S): (?P<word>\d{3})",
)
_HTTP = rf"{_NOTES}(?P<word>[A-Z]{{3,9}}) \S+ HTTP/1", rf"{_NOTES}HTTP/1\.[01] (?P<word>\d{{3}})"
_NAME = (
    rf"^(?:(?:{_RESPONSE}(?: No such name| (?:{_DNS_FAILURES}))?|{_QUERY}) +[A-Z][A-Z0-9]* |.*\(SNI=)"
    r"(?P<name>[^ ,)]+)"
)
# The first that matches counts.
_EVENTS = {
    events.ECHO_REQUEST: r"^Echo \(ping\) request",
    events.ECHO_REPLY: r"^Echo \(ping\) reply",
    events.UNREACHABLE: "^Destination [Uu]nreachable",
    events.TIME_EXCEEDED: "^Time(-to-live)? [Ee]xceeded",
    events.REDIRECT: "^Redirect",
    events.TIMESTAMP_REQUEST: "^Timestamp request",
    events.TIMESTAMP_REPLY: "^Timestamp reply",
    events.ROUTER_SOLICITATION: "^Router [Ss]olicitation",
    events.ROUTER_ADVERTISEMENT: "^Router [Aa]dvertisement",
    events.NEIGHBOR_SOLICITATION: "^Neighbor Solicitation",
    events.NEIGHBOR_ADVERTISEMENT: "^Neighbor Advertisement",
    events.ARP_REPLY: r"^([\d.]+ is at |Gratuitous ARP .*\(Reply\))",
    events.ARP_REQUEST: "^(Who has |ARP Announcement|Gratuitous ARP)",
    events.NXDOMAIN: f"^{_RESPONSE} No such name",
    events.DNS_ERROR: f"^{_RESPONSE} ({_DNS_FAILURES})",
    events.DNS_RESPONSE: f"^{_RESPONSE}",
    events.DNS_QUERY: f"^{_QUERY}",
    events.QUIC_INITIAL: "^Initial, ",
    events.TLS_CLIENT_HELLO: f"{_NOTES}(, )?Client Hello",
    events.TLS_SERVER_HELLO: f"{_NOTES}(, )?(Server Hello($|,)|Hello Retry Request)",
    events.TLS_ALERT: f"{_NOTES}(Encrypted )?Alert",
    events.SSH_BANNER: r"^(Client|Server):? Protocol",
    events.FRAGMENT: "^(Fragmented IP protocol|IPv6 fragment)",
    events.DATA: rf"{_NOTES}\[TCP (segment of|PDU reassembled)",
}
_ARP = (
    r"^(?:Who has (?P<target>[\d.]+)\? +(?:Tell (?P<asker>[\d.]+)|\(ARP Probe\))|(?P<owner>[\d.]+) is at "
    r"(?P<mac>\S+)|(?:ARP Announcement|Gratuitous ARP) for (?P<announcer>[\d.]+))"
)


class Info:
    """Each part is found once for each distinct summary."""

    def __init__(self, info: Column) -> None:
        self._info = info
        self._texts = info.dictionary.values

    @cached_property
    def _segments(self) -> pa.StructArray:
        return pc.extract_regex(self._texts, _SEGMENT)

    @cached_property
    def _others(self) -> Column:
        """The summaries that name no ports: in most captures, the lesser part."""
        return self._info.mapped(pc.if_else(self._segments.is_valid(), None, self._texts), Kind.PROSE)

    @cached_property
    def _arp(self) -> pa.StructArray:
        return pc.extract_regex(self._others.dictionary.values, _ARP)

    def port(self, side: str) -> Column:
        spelled = self._extracted(_SPELLED_PORTS, side)
        texts = first_of([self._info.mapped(pc.struct_field(self._segments, side), Kind.LABEL), spelled])
        return texts.mapped(port_numbers(texts.dictionary.values), Kind.NUMBER)

    def arp(self, part: str) -> Column:
        return self._others.mapped(_part(self._arp, part), Kind.ADDRESS)

    def transport(self) -> Column:
        has_flags = pc.not_equal(pc.struct_field(self._segments, "flags"), "")
        return self._info.mapped(pc.if_else(has_flags, events.TCP, events.UDP), Kind.LABEL)

    def name(self) -> Column:
        return self._extracted(_NAME, "name")

    def event(self, protocol: Column) -> Column:
        found = [self._tcp_event(), self._fixed_event()]
        # tshark shows a long message's first line on its first segment, and again on the one that ends it.
        is_whole = ~(protocol.holds(events.TCP) & self.matching(" reassembled "))
        found += [self._messages("HTTP", form).null_unless(is_whole) for form in _HTTP]
        for name in ("FTP", "SMTP"):
            if (rows := protocol.holds(name)).any():
                found += [self._messages(name, form).null_unless(rows) for form in _FTP_AND_MAIL]
        return first_of(found)

    def sequence_numbers(self, rows: Rows) -> list[NDArray[np.int64]]:
        """Seq, Ack, Len and the next Seq of the given rows, or -1."""
        found = pc.extract_regex(self._info.take(rows).to_arrow(), _NUMBERS)
        seq, ack, size = (
            np.asarray(_part(found, name).cast(pa.int64()).fill_null(-1)) for name in ("seq", "ack", "len")
        )
        return [seq, ack, size, seq + size + np.asarray(_part(found, "counted").is_valid())]

    def matching(self, pattern: str) -> Mask:
        """The rows whose summary names no ports, and matches."""
        return matching(self._others, pattern)

    def _messages(self, protocol: str, pattern: str) -> Column:
        return by_value(self._extracted(pattern, "word"), lambda word: events.message(protocol, word.upper()))

    def _extracted(self, pattern: str, part: str) -> Column:
        found = pc.extract_regex(self._others.dictionary.values, pattern)
        return self._others.mapped(_part(found, part), Kind.LABEL)

    def _tcp_event(self) -> Column:
        flags = self._info.mapped(_part(self._segments, "flags"), Kind.LABEL)
        loaded = by_value(flags, lambda text: events.of_tcp_flags(flag_bits(text) or 0, has_payload=True))
        bare = by_value(flags, lambda text: events.of_tcp_flags(flag_bits(text) or 0, has_payload=False))
        return first_of([loaded.null_unless(matching(self._info, " Len=[1-9]")), bare])

    def _fixed_event(self) -> Column:
        texts = self._others.dictionary.values
        codes = np.zeros(len(texts), np.int32)
        left = np.flatnonzero(pc.match_substring_regex(texts, "|".join(_EVENTS.values())).fill_null(False))
        for code, pattern in enumerate(_EVENTS.values(), 1):
            matches = np.asarray(pc.match_substring_regex(texts.take(left), pattern))
            codes[left[matches]] = code
            left = left[~matches]
        return Column.coded(codes[self._others.codes], list(_EVENTS), Kind.LABEL)


def _part(found: pa.StructArray, name: str) -> pa.Array:
    texts = pc.struct_field(found, name)
    return pc.if_else(pc.equal(texts, ""), None, texts)

"""The `event` of each packet, from its flags and the gist of its payload."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from atena_parsers import events
from atena_parsers.arrays import factorize
from atena_parsers.captures.applications import (
    CLIENT_HELLO,
    DNS_MESSAGE,
    SERVER_HELLO,
    SMB_LOGON_FAILURE,
    TLS_HANDSHAKE,
)
from atena_parsers.captures.capture import Capture
from atena_parsers.captures.packets import FLAGS_PRESENT, LATER_FRAGMENT
from atena_parsers.captures.protocols import CODES, NAME_SERVICES, is_one_of, name_of
from atena_parsers.captures.signatures import HTTP_METHODS, word
from atena_parsers.captures.summaries import lan, windows
from atena_parsers.column import Column, Kind

_TLS = {
    TLS_HANDSHAKE << 24 | CLIENT_HELLO: events.TLS_CLIENT_HELLO,
    TLS_HANDSHAKE << 24 | SERVER_HELLO: events.TLS_SERVER_HELLO,
    21 << 24: events.TLS_ALERT,
}
_HTTP_METHODS = {word(method): method for method in HTTP_METHODS}
_COMMANDS = {
    "FTP": "USER PASS ACCT CWD CDUP QUIT PORT PASV EPRT EPSV TYPE MODE RETR STOR STOU APPE REST RNFR RNTO "
    "ABOR DELE RMD MKD PWD LIST NLST MLSD MLST SITE SYST STAT HELP NOOP FEAT OPTS AUTH PBSZ PROT SIZE MDTM",
    "SMTP": "HELO EHLO MAIL RCPT DATA BDAT RSET VRFY EXPN NOOP QUIT AUTH STARTTLS",
    "POP": "USER PASS APOP AUTH STAT LIST RETR DELE UIDL CAPA QUIT STLS +OK -ERR",
}


def _status(gist: int) -> str | None:
    found = re.match(rb"([1-5]\d\d)[ \r\n-]", gist.to_bytes(4))
    return found[1].decode() if found else None


def _said(protocol: str, words: Callable[[int], str | None]) -> Callable[[int], str | None]:
    return lambda gist: events.message(protocol, text) if (text := words(gist)) else None


def _command_or_status(protocol: str) -> Callable[[int], str | None]:
    commands = {command[:4].encode(): command for command in _COMMANDS[protocol].split()}
    return _said(
        protocol, lambda gist: commands.get(gist.to_bytes(4).upper().rstrip(b" \r\n")) or _status(gist)
    )


def _dns(gist: int) -> str | None:
    if gist >> 16 != DNS_MESSAGE >> 16:
        return None
    if not gist & 0x8000:
        return events.DNS_QUERY
    return {0: events.DNS_RESPONSE, 3: events.NXDOMAIN}.get(gist & 0x0F, events.DNS_ERROR)


def _smb(protocol: str, commands: dict[int, str]) -> Callable[[int], str | None]:
    return _said(protocol, lambda gist: "logon failure" if gist & SMB_LOGON_FAILURE else commands.get(gist))


# These read a gist that was set with the packet's own protocol...
_BY_PACKET: dict[str, Callable[[int], str | None]] = {
    "ICMP": lambda gist: events.ICMP_EVENTS.get(gist >> 8),
    "ICMPv6": lambda gist: events.ICMPV6_EVENTS.get(gist >> 8),
    "ARP": events.ARP_EVENTS.get,
    **dict.fromkeys(("IPv4", "IPv6"), lambda gist: events.FRAGMENT if gist & LATER_FRAGMENT else None),
    **dict.fromkeys(NAME_SERVICES, _dns),
    "NBNS": lambda gist: (
        None if gist & 0x7800 else events.NBNS_RESPONSE if gist & 0x8000 else events.NBNS_QUERY
    ),
    "HTTP": _said("HTTP", lambda gist: _HTTP_METHODS.get(gist) or _status(gist)),
    "TLS": _TLS.get,
    "QUIC": lambda gist: events.QUIC_INITIAL if gist >> 28 == 0xC else None,
    "SSH": lambda _: events.SSH_BANNER,
    "SMB": _smb("SMB", windows.SMB_COMMANDS),
    "SMB2": _smb("SMB2", windows.SMB2_COMMANDS),
    "KRB5": _said("KRB5", lambda gist: windows.KERBEROS_MESSAGES.get(gist >> 24)),
    "DHCP": _said("DHCP", lan.DHCP_MESSAGES.get),
    "RADIUS": _said("RADIUS", lambda gist: lan.RADIUS_CODES.get(gist >> 24)),
}
# ...and these the first bytes of any payload in their streams.
_BY_STREAM = {protocol: _command_or_status(protocol) for protocol in _COMMANDS}


def event_column(capture: Capture) -> Column:
    packets = capture.packets
    labels: list[str | None] = [events.of_tcp_flags(n & 0x3F, n > 0x3F) for n in range(128)]
    no_event, data = len(labels), len(labels) + 1
    labels += [None, events.DATA]
    codes = (packets.flags & 0x3F | (packets.size > 0) * np.uint16(0x40)).astype(np.int32)
    codes[packets.flags & FLAGS_PRESENT == 0] = no_event
    codes[(packets.transport == CODES["UDP"]) & packets.has_ports] = data

    tells = is_one_of(packets.protocol, *_BY_PACKET) | is_one_of(capture.application, *_BY_STREAM)
    rows = np.flatnonzero(tells & (packets.flags & (events.SYN_BIT | events.RST_BIT) == 0))
    places, keys = factorize(capture.application[rows].astype(np.int64) << 32 | packets.gist[rows])
    readers = _BY_PACKET | _BY_STREAM
    told = [readers[name_of(key >> 32)](key & 0xFFFFFFFF) for key in keys.tolist()]
    is_told = np.array([event is not None for event in told], np.bool_)[places]
    codes[rows[is_told]] = len(labels) + places[is_told]
    labelled = Column.of(pa.array(labels + told, pa.string()), Kind.LABEL)
    return Column(labelled.codes.take(codes), labelled.dictionary).compacted()

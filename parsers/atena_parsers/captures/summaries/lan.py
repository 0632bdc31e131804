"""Summaries of the services that keep a network running."""

from collections.abc import Iterator

from atena_parsers.captures.summaries.wording import (
    ber_children,
    ber_values,
    ipv4_text,
    number,
    text_of,
)

# fmt: off
DHCP_MESSAGES = {
    1: "Discover", 2: "Offer", 3: "Request", 4: "Decline", 5: "ACK", 6: "NAK", 7: "Release", 8: "Inform",
}
RADIUS_CODES = {
    1: "Access-Request", 2: "Access-Accept", 3: "Access-Reject", 4: "Accounting-Request",
    5: "Accounting-Response", 11: "Access-Challenge", 40: "Disconnect-Request", 43: "CoA-Request",
}
_DHCPV6 = {
    1: "Solicit", 2: "Advertise", 3: "Request", 4: "Confirm", 5: "Renew", 6: "Rebind", 7: "Reply",
    8: "Release", 9: "Decline", 10: "Reconfigure", 11: "Information-request", 12: "Relay-forw",
    13: "Relay-reply",
}
_NTP_MODES = (
    "reserved", "symmetric active", "symmetric passive", "client", "server", "broadcast", "control",
    "private",
)
_SNMP = {
    0xA0: "get-request", 0xA1: "get-next-request", 0xA2: "get-response", 0xA3: "set-request", 0xA4: "trap",
    0xA5: "getBulkRequest", 0xA6: "informRequest", 0xA7: "snmpV2-trap", 0xA8: "report",
}
_STUN_METHODS = {
    1: "Binding", 3: "Allocate", 4: "Refresh", 6: "Send", 7: "Data", 8: "CreatePermission", 9: "Channel-Bind",
}
# fmt: on
_STUN_CLASSES = {0x000: "Request", 0x010: "Indication", 0x100: "Success Response", 0x110: "Error Response"}
_NTP_MONLIST = 42


def _options(data: bytes, length_bias: int) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at + 2 <= len(data) and data[at] != 0xFF:
        end = at + max(data[at + 1] + length_bias, 2) if data[at] else at + 1
        yield data[at], data[at + 2 : end]
        at = end


def dhcp(message: bytes) -> str:
    options = dict(_options(message[240:], length_bias=2))
    kind = DHCP_MESSAGES.get(int.from_bytes(options.get(53, b"")))
    summary = f"DHCP {kind}" if kind else "Boot Request" if message[0] == 1 else "Boot Reply"
    summary += f" - Transaction ID 0x{number(message, 4, 4):x}"
    if number(message, 16, 4):
        summary += f", address {ipv4_text(message, 16)}"
    return summary + (f", host {text_of(options[12])}" if 12 in options else "")


def dhcpv6(message: bytes) -> str:
    return f"{_DHCPV6.get(message[0], 'Message')} XID: 0x{message[1:4].hex()}"


def ntp(message: bytes) -> str:
    mode = message[0] & 7
    summary = f"NTP Version {message[0] >> 3 & 7}, {_NTP_MODES[mode]}"
    return summary + (", MON_GETLIST_1" if mode == 7 and message[3] == _NTP_MONLIST else "")


def _object_id(data: bytes) -> str:
    parts, value = list(divmod(data[0], 40)), 0
    for byte in data[1:128]:
        value = value << 7 | byte & 0x7F
        if byte < 0x80:
            parts.append(value)
            value = 0
    return ".".join(map(str, parts))


def snmp(message: bytes) -> str | None:
    parts = ber_children(message)
    if parts[0][1] == b"\3":
        return "SNMPv3 message"
    (_, community), (kind, body) = parts[1], parts[2]
    if kind not in _SNMP:
        return None
    bindings = list(ber_values(list(ber_values(body))[-1][1]))[:8]
    names = [
        _object_id(name) for _, binding in bindings for tag, name in list(ber_values(binding))[:1] if tag == 6
    ]
    return " ".join([_SNMP[kind], *names, f"community={text_of(community)}"])


def radius(message: bytes) -> str | None:
    if message[0] not in RADIUS_CODES:
        return None
    user = dict(_options(message[20:], length_bias=0)).get(1)
    return f"{RADIUS_CODES[message[0]]} id={message[1]}" + (f", user {text_of(user)}" if user else "")


def stun(message: bytes) -> str:
    if message[0] >> 6 == 1:
        return "ChannelData TURN Message"
    kind = number(message, 0 if message[4:6] == b"\x21\x12" else 2)
    return f"{_STUN_METHODS.get(kind & ~0x110, 'Unknown')} {_STUN_CLASSES[kind & 0x110]}"


def tftp(message: bytes) -> str | None:
    operation, argument = number(message, 0), number(message, 2)
    file = text_of(message[2:].partition(b"\0")[0])
    return {
        1: f"Read Request, File: {file}",
        2: f"Write Request, File: {file}",
        3: f"Data Packet, Block: {argument}",
        4: f"Acknowledgement, Block: {argument}",
        5: f"Error Code, Code: {argument}",
        6: "Option Acknowledgement",
    }.get(operation)

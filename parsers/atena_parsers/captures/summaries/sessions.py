"""Summaries of the web, encrypted sessions and protocols that talk in lines."""

import re

from atena_parsers.captures.summaries.wording import LONGEST_LINE, first_line, number, text_of

# fmt: off
_HANDSHAKES = {
    1: "Client Hello", 2: "Server Hello", 3: "Hello Verify Request", 4: "New Session Ticket",
    11: "Certificate", 12: "Server Key Exchange", 13: "Certificate Request", 14: "Server Hello Done",
    15: "Certificate Verify", 16: "Client Key Exchange", 22: "Certificate Status",
}
_ALERTS = {
    0: "Close Notify", 10: "Unexpected Message", 20: "Bad Record MAC", 40: "Handshake Failure",
    42: "Bad Certificate", 45: "Certificate Expired", 46: "Certificate Unknown", 48: "Unknown CA",
    70: "Protocol Version", 80: "Internal Error", 112: "Unrecognized Name",
}
_SSH_MESSAGES = {
    20: "Key Exchange Init", 21: "New Keys", 30: "Key Exchange Request", 31: "Key Exchange Reply",
    32: "Group Exchange Init", 33: "Group Exchange Reply", 34: "Group Exchange Request",
}
# fmt: on
_RECORDS = {20: "Change Cipher Spec", 21: "Encrypted Alert", 23: "Application Data", 24: "Heartbeat"}
_QUIC_PACKETS = ("Initial", "0-RTT", "Handshake", "Retry")
_CONTENT_TYPE = re.compile(rb"\ncontent-type:[ \t]*([^\s;]+)", re.IGNORECASE)
_TELNET_COMMAND = re.compile(rb"\xff(?:\xfa.*?\xff\xf0|[\xfb-\xfe].|[\xf0-\xf9])", re.DOTALL)
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_MAIL_REPLY = re.compile(r"[0-9]{3}|[+*] |[+]OK|-ERR|[^ ]+ (OK|NO|BAD) ")
_MOST_RECORDS = 8


def http(message: bytes) -> str:
    content_type = _CONTENT_TYPE.search(message.partition(b"\r\n\r\n")[0])
    return first_line(message) + (f" ({text_of(content_type[1])})" if content_type else "")


def _record(kind: int, body: bytes, is_encrypted: bool) -> str:
    if kind == 21 and len(body) == 2:
        return f"Alert ({_ALERTS.get(body[1], body[1])})"
    if kind != 22:
        return _RECORDS.get(kind, "Continuation Data")
    is_plain = not is_encrypted and len(body) >= 2 and body[1] == 0
    return (is_plain and _HANDSHAKES.get(body[0])) or "Encrypted Handshake Message"


def tls(message: bytes) -> str:
    if message[0] == 0x80:
        return "Client Hello"
    records: list[str] = []
    at = 0
    while at + 5 <= len(message) and message[at + 1] == 3 and len(records) < _MOST_RECORDS:
        end = at + 5 + number(message, at + 3)
        records.append(_record(message[at], message[at + 5 : end], _RECORDS[20] in records))
        at = end
    return ", ".join(records)


def dtls(message: bytes) -> str:
    return _record(message[0], message[13:], is_encrypted=number(message, 3) > 0)


def quic(message: bytes) -> str:
    kind = (message[0] >> 4) - (number(message, 1, 4) == 0x6B3343CF) & 3  # version 2 counts from 1
    return f"{_QUIC_PACKETS[kind]}, DCID={message[6 : 6 + message[5]].hex()}"


def ssh(message: bytes) -> str | None:
    if message.startswith(b"SSH-"):
        return f"Protocol ({first_line(message)})"
    is_plain = number(message, 0) == 0 and (number(message, 2) + 4) % 8 == 0
    return _SSH_MESSAGES.get(message[5]) if is_plain else None


def line(message: bytes) -> str | None:
    """The first line, if the message is text."""
    return None if _BINARY.search(message[:LONGEST_LINE]) else first_line(message.lstrip(b"\r\n"))


def ftp(message: bytes) -> str | None:
    text = line(message)
    return text and f"{'Response' if text[0].isdigit() or text[0] == ' ' else 'Request'}: {text}"


def mail(message: bytes) -> str | None:
    text = line(message)
    return text and f"{'S' if _MAIL_REPLY.match(text) else 'C'}: {text}"


def telnet(message: bytes) -> str:
    typed = _TELNET_COMMAND.sub(b"", message).replace(b"\0", b"").strip(b"\r\n")
    return f"Telnet Data: {text_of(typed[:200])}" if typed else "Telnet Data"

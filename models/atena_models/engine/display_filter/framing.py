"""Where a protocol's messages end in a TCP stream, by the rules that Wireshark reassembles them with."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from atena_parsers import events
from atena_parsers.captures.signatures import HTTP_METHODS

UNTIL_FIN = 1 << 62
_LONGEST_TLS_RECORD = 0x4800
_SMB_MARKERS = {b"\xffSMB": "SMB", b"\xfeSMB": "SMB2", b"\xfdSMB": "SMB2", b"\xfcSMB": "SMB2"}
_LINE = re.compile(rb"[^\n]*\n")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_FIRST_LINE = re.compile(
    rb"HTTP/\S+ +(?P<code>\d{3})|(?P<method>(?:%b)(?= )|[A-Z_-]+(?= \S+ HTTP/))"
    % "|".join(HTTP_METHODS).encode()
)
_HEADER = re.compile(r"\n([\w-]+):[ \t]*([^\r\n]*)")
_CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]{1,12}")
_WITHOUT_BODY = re.compile(r"HTTP (1..|204|304)")


class Part(NamedTuple):
    """The next bytes of a message. The first part says what the message is."""

    size: int
    protocol: str = ""  # empty for bytes that are no message
    event: str | None = None  # these two, where the table's row may say otherwise
    name: str | None = None
    then: "Reader | None" = None  # reads the next part, unless this one is the last


# From the bytes ahead and the event of the peer's last message. None asks for more bytes.
Reader = Callable[[memoryview, str | None], Part | None]


@dataclass(frozen=True)
class Framing:
    protocols: tuple[str, ...]  # it is applied to the streams that show one of these
    read: Reader


def _tls(data: memoryview, _: str | None) -> Part | None:
    if not 20 <= data[0] <= 24:
        return Part(len(data))
    if len(data) < 5:
        return None
    size = int.from_bytes(data[3:5])
    return Part(5 + size, "TLS") if data[1] == 3 and size <= _LONGEST_TLS_RECORD else Part(len(data))


def _smb(data: memoryview, _: str | None) -> Part | None:
    if len(data) < 4:
        return None
    size = 4 + int.from_bytes(data[1:4])
    if data[0] == 0 and len(data) < min(size, 8):
        return None
    protocol = _SMB_MARKERS.get(bytes(data[4:8]))
    return Part(size, protocol) if protocol else Part(len(data))


def _kerberos(data: memoryview, _: str | None) -> Part | None:
    return Part(4 + int.from_bytes(data[:4]), "KRB5") if len(data) >= 4 else None


def _dns(data: memoryview, _: str | None) -> Part | None:
    size = 2 + int.from_bytes(data[:2])
    if len(data) < min(size, 6):
        return None
    # A row's event does not say which error it is.
    code = data[5] & 0x0F if size >= 6 and data[4] & 0x80 else 0
    return Part(size, "DNS", f"{events.DNS_ERROR} {code}" if code not in (0, 3) else None)


def _smtp(data: memoryview, _: str | None) -> Part | None:
    end = bytes(data).rfind(b"\n") + 1
    return Part(end, "SMTP") if end else None


def http_head(data: bytes | memoryview, asked: str | None = None) -> Part:
    """The message that starts with these headers."""
    if not (first := _FIRST_LINE.match(data)):
        return Part(len(data))
    event = events.message("HTTP", (first["code"] or first["method"]).decode())
    text = bytes(data).decode("ascii", "backslashreplace")
    headers = {name.lower(): value.strip() for name, value in _HEADER.findall(text)}
    head = Part(len(data), "HTTP", event, headers.get("host"))
    if first["code"] and (asked == "HTTP HEAD" or _WITHOUT_BODY.fullmatch(event)):
        return head
    if "chunked" in headers.get("transfer-encoding", "").lower():
        return head._replace(then=_chunk)
    if re.fullmatch(r"\d{1,18}", length := headers.get("content-length", "")):
        return head._replace(size=len(data) + int(length))
    if first["code"] and "content-type" in headers and headers.get("connection", "").lower() != "keep-alive":
        return head._replace(size=UNTIL_FIN)
    return head


def _http(data: memoryview, asked: str | None) -> Part | None:
    if not _FIRST_LINE.match(data):
        return None if 0x20 <= data[0] < 0x7F and not _LINE.match(data) else Part(len(data))
    end = _BLANK_LINE.search(data)
    return http_head(data[: end.end()], asked) if end else None


def _chunk(data: memoryview, _: str | None) -> Part | None:
    if not (line := _LINE.match(data)):
        return None
    if not (digits := _CHUNK_SIZE.match(data)):
        return Part(len(data))
    if size := int(digits[0], 16):
        return Part(line.end() + size + len(b"\r\n"), then=_chunk)
    trailer = _BLANK_LINE.search(data)
    return Part(trailer.end()) if trailer else None


HTTP = Framing(("HTTP",), _http)
# By the name of the protocol in a filter.
FRAMINGS = {
    "http": HTTP,
    **dict.fromkeys(("tls", "ssl"), Framing(("TLS",), _tls)),
    **dict.fromkeys(("smb", "smb2"), Framing(("SMB", "SMB2"), _smb)),
    "dns": Framing(("DNS",), _dns),
    "kerberos": Framing(("KRB5",), _kerberos),
    "smtp": Framing(("SMTP",), _smtp),
    "ftp": Framing(("FTP",), lambda data, _: Part(len(data), "FTP")),
}

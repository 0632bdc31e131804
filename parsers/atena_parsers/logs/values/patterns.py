"""Tests of what kind of value one cell holds."""

import re
from collections.abc import Callable

from atena_parsers.addresses import IPV4_PATTERN
from atena_parsers.logs.values.time_forms import time_form

_IPV4 = IPV4_PATTERN.strip("^$")
_IPV6 = r"(?=[0-9a-f:]*::|([0-9a-f]{1,4}:){7}[0-9a-f]{1,4}\b(?<!:..))[0-9a-f:]{2,39}(\.\d+){0,3}(%\w+)?"
_IP = re.compile(rf"{_IPV4}|{_IPV6}", re.IGNORECASE)
_WITH_PORT = re.compile(rf"({_IPV4}|\[{_IPV6}\]):\d+(:.*)?", re.IGNORECASE)
_HOST_NAME = re.compile(r"([\w-]{1,63}\.){1,20}[a-z][\w-]{1,62}\.?", re.IGNORECASE)
_MAC = re.compile(r"([0-9a-f]{2}[:-]){5}[0-9a-f]{2}|([0-9a-f]{4}\.){2}[0-9a-f]{4}", re.IGNORECASE)
# Wireshark puts the maker's name for the first bytes, and has names for group addresses.
_NAMED_MAC = re.compile(
    r"([^\s:]+_[0-9a-f]{2}(:[0-9a-f]{2}){1,4}|IPv[46]mcast_\w\w|.{17}(?= ))( \(.*\))?"
    r"|Broadcast|Spanning-tree-.*|LLDP_Multicast|CDP/VTP/.*|Nearest-.*|PVST\+|Slow-Protocols"
)
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?|0x[0-9a-f]+", re.IGNORECASE)


def matches(pattern: str) -> Callable[[str], bool]:
    return lambda text: bool(re.fullmatch(pattern, text, re.IGNORECASE))


def has_port(text: str) -> bool:
    return bool(_WITH_PORT.fullmatch(text))


def is_ip(text: str) -> bool:
    return bool(_IP.fullmatch(text))


def is_endpoint(text: str) -> bool:
    """An IP address, maybe with a port, or the first of a list."""
    return is_ip(text.partition(",")[0]) or has_port(text)


def is_mac(text: str) -> bool:
    return bool(_MAC.fullmatch(text))


def is_link_address(text: str) -> bool:
    return is_mac(text) or bool(_NAMED_MAC.fullmatch(text))


def is_host(text: str) -> bool:
    return is_endpoint(text) or is_link_address(text) or bool(_HOST_NAME.fullmatch(text))


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def is_port(text: str) -> bool:
    digits = text.removesuffix(".0")
    return digits.isascii() and digits.isdigit() and len(digits) <= 5 and int(digits) < 1 << 16


def is_time(text: str) -> bool:
    """A date or a time of day. A bare number may be a time too, but does not look it."""
    form = time_form(text.encode())
    return form is not None and not form.is_number


def is_value(text: str) -> bool:
    return text == "-" or is_number(text) or is_endpoint(text) or is_mac(text) or is_time(text)


def is_date(text: str) -> bool:
    return "year" in (time_form(text.encode()) or ())


def is_true(text: str) -> bool:
    return text.lower() in ("t", "true", "1")

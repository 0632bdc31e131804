"""IP and MAC addresses in one spelling."""

import re
import socket
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers.addresses import IPV4_PATTERN, address_keys, ipv6_texts, key_bytes
from atena_parsers.column import Column, Kind
from atena_parsers.logs.column_tools import by_value
from atena_parsers.logs.values import patterns
from atena_parsers.logs.values.ports import port_numbers

_BROADCAST = "ff:ff:ff:ff:ff:ff"
PLAIN_MAC = r"^([0-9a-f]{2}:){5}[0-9a-f]{2}$"
_NO_MAC = rf"{IPV4_PATTERN}|^[0-9a-f:]*::|^([0-9a-f]+:){{7}}"
_WITH_PORT = r"^(?P<host>\d+\.\d+\.\d+\.\d+|\[[0-9A-Fa-f:.]+\])(?::(?P<port>\d{1,5}))(?::[^,]*)?$"


def ip_addresses(texts: Column, innermost: bool = False) -> Column:
    """IP addresses and host names, without ports. Of tshark's list for a packet, the first or the last."""
    values = texts.dictionary.values
    is_other = pc.invert(pc.match_substring_regex(values, IPV4_PATTERN)).fill_null(False)
    others = values.filter(is_other)
    keys = key_bytes(address_keys(others))
    is_ipv6 = keys[:, 0] == 6
    odd = pa.array([_address(text, innermost) for text in others.filter(~is_ipv6).to_pylist()], pa.string())
    others = pc.replace_with_mask(
        pc.replace_with_mask(others, is_ipv6, ipv6_texts(keys[is_ipv6, 1:])), ~is_ipv6, odd
    )
    return texts.mapped(pc.replace_with_mask(values, is_other, others), Kind.ADDRESS)


def _address(text: str, innermost: bool) -> str | None:
    if "," in text and patterns.is_endpoint(text):
        text = text.split(",")[-1 if innermost else 0].strip()
    if found := re.fullmatch(_WITH_PORT, text):
        text = found["host"]
    return None if patterns.is_link_address(text) else compressed_ip(text)


def compressed_ip(text: str) -> str:
    """An IPv6 address in its short form. Any other text stays as it is."""
    if ":" in text:
        with suppress(OSError, ValueError):
            packed = socket.inet_pton(socket.AF_INET6, text.strip("[]").partition("%")[0])
            return socket.inet_ntop(socket.AF_INET6, packed)
    return text


def ports_in_addresses(texts: Column) -> Column:
    found = pc.struct_field(pc.extract_regex(texts.dictionary.values, _WITH_PORT), "port")
    return texts.mapped(port_numbers(found), Kind.NUMBER)


def macs_among_addresses(texts: Column) -> Column:
    """Wireshark's Source and Destination hold a MAC address where a frame has no IP header."""
    values = texts.dictionary.values
    others = pc.if_else(pc.match_substring_regex(values, _NO_MAC), None, values)
    return by_value(
        texts.mapped(others, Kind.LABEL), lambda t: mac_address(t) if patterns.is_link_address(t) else None
    )


def mac_address(text: str) -> str:
    text = text.partition(",")[0]
    if found := re.search(r" \((.{17})\)$", text):
        text = found[1]
    if patterns.is_mac(text) or re.fullmatch("[0-9A-Fa-f]{12}", text):
        return bytes.fromhex(re.sub(r"\W", "", text)).hex(":")
    return _BROADCAST if text == "Broadcast" else text

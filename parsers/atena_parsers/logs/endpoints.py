"""Addresses and ports in one spelling."""

import re
import socket
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers.addresses import IPV4_PATTERN, address_keys, ipv6_texts, key_bytes
from atena_parsers.column import Column, Kind
from atena_parsers.logs import looks
from atena_parsers.logs.fields import by_value
from atena_parsers.logs.numbers import counts
from atena_parsers.logs.records import Comma

_BROADCAST = "ff:ff:ff:ff:ff:ff"
PLAIN_MAC = r"^([0-9a-f]{2}:){5}[0-9a-f]{2}$"
_NO_MAC = rf"{IPV4_PATTERN}|^[0-9a-f:]*::|^([0-9a-f]+:){{7}}"
_WITH_PORT = r"^(?P<host>\d+\.\d+\.\d+\.\d+|\[[0-9A-Fa-f:.]+\])(?::(?P<port>\d{1,5}))(?::[^,]*)?$"
# Wireshark and Argus can print names for ports. These are the ones that an analyst is likely to meet.
SERVICES = {
    "ftp-data": 20, "ftp": 21, "ssh": 22, "telnet": 23, "smtp": 25, "domain": 53, "bootps": 67, "bootpc": 68,
    "tftp": 69, "http": 80, "www": 80, "kerberos": 88, "pop3": 110, "ntp": 123, "epmap": 135,
    "netbios-ns": 137, "netbios-dgm": 138, "netbios-ssn": 139, "imap": 143, "snmp": 161, "ldap": 389,
    "https": 443, "microsoft-ds": 445, "imaps": 993, "pop3s": 995, "ssdp": 1900, "mysql": 3306,
    "ms-wbt-server": 3389, "mdns": 5353, "llmnr": 5355, "http-alt": 8080,
}  # fmt: skip


def addresses(texts: Column, innermost: bool = False) -> Column:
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
    if "," in text and looks.is_endpoint(text):
        text = text.split(",")[-1 if innermost else 0].strip()
    if found := re.fullmatch(_WITH_PORT, text):
        text = found["host"]
    return None if looks.is_link_address(text) else compressed(text)


def compressed(text: str) -> str:
    """An IPv6 address in its short form. Any other text stays as it is."""
    if ":" in text:
        with suppress(OSError, ValueError):
            packed = socket.inet_pton(socket.AF_INET6, text.strip("[]").partition("%")[0])
            return socket.inet_ntop(socket.AF_INET6, packed)
    return text


def ports_in_addresses(texts: Column) -> Column:
    found = pc.struct_field(pc.extract_regex(texts.dictionary.values, _WITH_PORT), "port")
    return texts.mapped(port_numbers(found), Kind.NUMBER)


def port_numbers(texts: pa.Array, comma: Comma = Comma.LIST) -> pa.Array:
    """From `443`, `443.0`, `https` or `https(443)`. Any other text is null."""
    numbers = counts(texts, comma)
    if numbers.null_count > texts.null_count:
        bracketed = pc.struct_field(pc.extract_regex(texts, r"\((?P<port>\d{1,5})\)$"), "port")
        named = pa.array(SERVICES.values()).take(pc.index_in(texts, pa.array(SERVICES.keys())))
        numbers = pc.coalesce(numbers, bracketed.cast(pa.int64()), named)
    return pc.if_else(np.asarray(numbers.fill_null(0)) < 1 << 16, numbers, None)


def macs_among_addresses(texts: Column) -> Column:
    """Wireshark's Source and Destination hold a MAC address where a frame has no IP header."""
    values = texts.dictionary.values
    others = pc.if_else(pc.match_substring_regex(values, _NO_MAC), None, values)
    return by_value(texts.mapped(others, Kind.LABEL), lambda t: mac(t) if looks.is_link_address(t) else None)


def mac(text: str) -> str:
    text = text.partition(",")[0]
    if found := re.search(r" \((.{17})\)$", text):
        text = found[1]
    if looks.is_mac(text) or re.fullmatch("[0-9A-Fa-f]{12}", text):
        return bytes.fromhex(re.sub(r"\W", "", text)).hex(":")
    return _BROADCAST if text == "Broadcast" else text

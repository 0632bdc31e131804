"""Values as Wireshark lets them be typed, respelled as the table holds them."""

import ipaddress
import re
import socket
from contextlib import suppress
from datetime import datetime

from atena_models.engine.display_filter.grammar import Token

_TRUTHS = {"true": 1, "false": 0}


def integer(token: Token) -> int:
    text = token.text.lower()
    if text in _TRUTHS:
        return _TRUTHS[text]
    with suppress(ValueError):
        number = int(text, 8) if re.fullmatch("0[0-9]+", text) else int(text, 0)
        if 0 <= number < 2**63:
            return number
    raise token.error(f"{token.text!r} is not a whole number")


def whole_number(token: Token) -> str:
    return str(integer(token))


def port(token: Token) -> str:
    if integer(token) > 0xFFFF:
        raise token.error("a port is at most 65535")
    return whole_number(token)


def ipv4(token: Token) -> str:
    return _address(token, 4, "ipv6")


def ipv6(token: Token) -> str:
    return _address(token, 6, "ip")


def _address(token: Token, version: int, other_protocol: str) -> str:
    try:
        network = ipaddress.ip_network(token.text, strict=False)
    except ValueError:
        raise token.error(f"{token.text!r} is not an IPv{version} address or subnet") from None
    if network.version != version:
        raise token.error(f"this is an IPv{network.version} address; use {other_protocol}.addr, or host")
    if "/" in token.text:
        return str(network)
    return socket.inet_ntop(
        socket.AF_INET if version == 4 else socket.AF_INET6, network.network_address.packed
    )


def mac(token: Token) -> str:
    digits = re.sub("[:.-]", "", token.text.lower())
    if not re.fullmatch("[0-9a-f]{12}", digits):
        raise token.error(f"{token.text!r} is not a MAC address")
    return ":".join(re.findall("..", digits))


def byte_string(token: Token) -> bytes:
    """Quoted text, or hex such as `4d:5a`."""
    if token.kind == "quoted" and token.text:
        return token.octets
    if re.fullmatch(r"(0x)?[0-9a-f]{1,2}", token.text, re.IGNORECASE):
        return bytes([int(token.text, 16)])
    if re.fullmatch(r"[0-9a-f]{2}([:.-]?[0-9a-f]{2})*", token.text, re.IGNORECASE):
        return bytes.fromhex(re.sub("[:.-]", "", token.text))
    raise token.error('expected some "text" in double quotes, or bytes such as 4d:5a')


def moment(token: Token) -> str:
    """ISO 8601 passes as it is; Wireshark also writes `Oct 5, 2009 06:06:10.5 UTC`."""
    if found := re.fullmatch(r"(\w{3} +\d+, \d{4} [\d:]+)(\.\d+)?(?: UTC)?", token.text):
        with suppress(ValueError):
            return datetime.strptime(found[1], "%b %d, %Y %H:%M:%S").isoformat() + (found[2] or "")
    return token.text

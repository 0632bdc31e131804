"""IP addresses as sortable bytes, so that order and subnet tests run on whole arrays."""

import ipaddress
import re
import socket
from contextlib import suppress
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Network = ipaddress.IPv4Network | ipaddress.IPv6Network
# Multicast and broadcast addresses, which no one host answers for.
GROUP_ADDRESS_PATTERN = r"^(22[4-9]|23\d)\.\d+\.\d+\.\d+$|\.255$|^ff[0-9a-f]{2}:"
MAC_PATTERN = r"(?i)[0-9a-f]{2}([:-][0-9a-f]{2}){5}"
KEY_BYTES = 17
NOT_AN_ADDRESS = 0xFF
_NO_KEY = bytes([NOT_AN_ADDRESS]).ljust(KEY_BYTES, b"\0")
_OCTET = r"(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
IPV4_PATTERN = rf"^{_OCTET}(\.{_OCTET}){{3}}$"


def spelled(address: str) -> str:
    """An IP or MAC address as tables spell it. Any other text is left as it is."""
    if re.fullmatch(MAC_PATTERN, address):
        return address.lower().replace("-", ":")
    with suppress(ValueError):
        return str(ipaddress.ip_address(address))
    return address


def address_keys(texts: pa.Array) -> NDArray[np.bytes_]:
    """For each text, the IP version and then the packed address. Names and nulls sort last."""
    keys = np.zeros((len(texts), KEY_BYTES), np.uint8)
    keys[:, 0] = NOT_AN_ADDRESS
    ipv4 = np.flatnonzero(pc.match_substring_regex(texts, IPV4_PATTERN).fill_null(False))
    keys[ipv4, 0] = 4
    octets = pc.split_pattern(texts.take(ipv4), ".").flatten().cast(pa.uint8())
    keys[ipv4, 1:5] = np.asarray(octets).reshape(-1, 4)
    with_colon = np.flatnonzero(pc.match_substring(texts, ":").fill_null(False))
    packed = b"".join(map(_ipv6_key, texts.take(with_colon).to_pylist()))
    keys[with_colon] = np.frombuffer(packed, np.uint8).reshape(-1, KEY_BYTES)
    return keys.view(f"S{KEY_BYTES}").ravel()


def _ipv6_key(text: str) -> bytes:
    try:
        return b"\6" + socket.inet_pton(socket.AF_INET6, text.partition("%")[0])
    except (OSError, ValueError):
        return _NO_KEY


def key_bytes(keys: NDArray[np.bytes_]) -> NDArray[np.uint8]:
    """A row of bytes for each key."""
    return keys.view(np.uint8).reshape(-1, KEY_BYTES)


def ipv6_texts(packed: NDArray[np.uint8]) -> pa.Array:
    """Rows of sixteen bytes, written as `inet_ntop` writes them."""
    groups = np.ascontiguousarray(packed).view(">u2").astype(np.uint16)
    is_used = np.zeros(1 << 16, np.bool_)
    is_used[groups] = True
    words = pa.array([None, "", *(f"{group:x}" for group in np.flatnonzero(is_used).tolist())], pa.string())
    places = (np.cumsum(is_used, dtype=np.int32) + np.int32(1))[groups]
    gaps = _gaps()[np.packbits(groups == 0).ravel()]
    places = np.where(gaps < 0, places, gaps).T
    texts = pc.binary_join_element_wise(*map(words.take, places), ":", null_handling="skip")
    may_end_in_ipv4 = ~groups[:, :5].any(axis=1)
    exact = [socket.inet_ntop(socket.AF_INET6, row.tobytes()) for row in packed[may_end_in_ipv4]]
    return pc.replace_with_mask(texts, may_end_in_ipv4, pa.array(exact, pa.string())) if exact else texts


@cache
def _gaps() -> NDArray[np.int8]:
    """By which groups are zero: -1 for a group that is written, 1 for an empty one and 0 for one left out."""
    gaps = np.full((256, 8), -1, np.int8)
    for zeros, gap in enumerate(gaps):
        if run := max(re.finditer("11+", f"{zeros:08b}"), key=lambda run: len(run[0]), default=None):
            start, end = run.span()
            gap[start:end] = 0
            gap[start : start + 1 + (start == 0) + (end == 8)] = 1
    return gaps


def key_of(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> np.bytes_:
    return np.bytes_(bytes([address.version]) + address.packed)


def within(keys: NDArray[np.bytes_], network: Network) -> NDArray[np.bool_]:
    return (keys >= key_of(network.network_address)) & (keys <= key_of(network.broadcast_address))

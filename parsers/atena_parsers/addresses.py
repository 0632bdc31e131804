"""IP addresses as sortable bytes, so that order and subnet tests run on whole arrays."""

import ipaddress
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Network = ipaddress.IPv4Network | ipaddress.IPv6Network
KEY_BYTES = 17
NOT_AN_ADDRESS = 0xFF
_OCTET = r"(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
IPV4_PATTERN = rf"^{_OCTET}(\.{_OCTET}){{3}}$"


def address_keys(texts: pa.Array) -> NDArray[np.bytes_]:
    """For each text, the IP version and then the packed address. Names and nulls sort last."""
    keys = np.zeros((len(texts), KEY_BYTES), np.uint8)
    keys[:, 0] = NOT_AN_ADDRESS
    ipv4 = np.flatnonzero(pc.match_substring_regex(texts, IPV4_PATTERN).fill_null(False))
    keys[ipv4, 0] = 4
    octets = pc.split_pattern(texts.take(ipv4), ".").flatten().cast(pa.uint8())
    keys[ipv4, 1:5] = np.asarray(octets).reshape(-1, 4)
    with_colon = np.flatnonzero(pc.match_substring(texts, ":").fill_null(False))
    for index, text in zip(with_colon, texts.take(with_colon).to_pylist(), strict=True):
        with suppress(ValueError):
            keys[index] = list(b"\6" + ipaddress.IPv6Address(text).packed)
    return keys.view(f"S{KEY_BYTES}").ravel()


def key_of(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> np.bytes_:
    return np.bytes_(bytes([address.version]) + address.packed)


def within(keys: NDArray[np.bytes_], network: Network) -> NDArray[np.bool_]:
    return (keys >= key_of(network.network_address)) & (keys <= key_of(network.broadcast_address))

"""Hosts as people write them, and which of an input's hosts each spelling means."""

import re
from contextlib import suppress
from functools import cached_property
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import numpy as np

from atena_models.engine.terms import subnet
from atena_models.exploration.targets import indicator
from atena_parsers.addresses import MAC_PATTERN, key_of
from atena_parsers.column import Column
from atena_parsers.errors import AtenaError
from atena_parsers.table import Table

FORGED = "forged"
_NOBODY = (FORGED, "spoofed", "unknown", "none")
_CISCO_MAC = re.compile(r"[0-9a-f]{4}(\.[0-9a-f]{4}){2}")
_OWN_ADDRESSES = 2  # one of each version; a MAC that sends from more is a router's, or a forger's


def is_mac(name: str) -> bool:
    return re.fullmatch(MAC_PATTERN, name) is not None


def _split(text: str) -> list[str]:
    joined = re.sub(r"\s+(?:-|to)\s+", "-", text.strip())
    return [word for word in re.split(r"[\s,;]+", joined) if word not in ("", "and")]


def spelled(text: str) -> str:
    """One spelling for each address, MAC, subnet, range or name."""
    word = indicator(text.strip()) or text.strip().lower()
    if word in _NOBODY:
        return FORGED
    if _CISCO_MAC.fullmatch(word):
        return bytes.fromhex(word.replace(".", "")).hex(":")
    if found := re.fullmatch(r"((?:\d+\.){1,3})[*x](?:\.[*x])*", word):
        octets = found[1].count(".")
        word = f"{found[1]}{'.'.join('0' * (4 - octets))}/{8 * octets}"
    with suppress(ValueError):
        if "/" in word:
            network = ip_network(word, strict=False)
            return str(network.network_address if network.num_addresses == 1 else network)
        first, last = _range(word)
        return str(first) if first == last else f"{first}-{last}"
    return word


def _address(word: str) -> IPv4Address | IPv6Address:
    address = ip_address(word if ":" in word else re.sub(r"\b0+(?=\d)", "", word))
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def _range(word: str) -> tuple[IPv4Address | IPv6Address, IPv4Address | IPv6Address]:
    """`10.0.0.1-10.0.0.9`, `10.0.0.1-9`, or one address."""
    start, dash, stop = word.partition("-")
    first = _address(start)
    last = _address(f"{start.rpartition('.')[0]}.{stop}" if stop.isdigit() else stop) if dash else first
    if first.version != last.version or int(first) > int(last):
        raise ValueError(word)
    return first, last


def is_many(name: str) -> bool:
    """Whether a spelling is a subnet or a range."""
    with suppress(ValueError):
        return subnet(name) is not None or len(set(_range(name))) == 2
    return False


class Hosts:
    """The addresses, host names and MACs that an input shows."""

    def __init__(self, table: Table) -> None:
        self._table = table

    @cached_property
    def _addresses(self) -> Column:
        return self._either_end("host")

    @cached_property
    def _spellings(self) -> list[str]:
        return [_as_shown(value) for value in self._addresses.dictionary.values.to_pylist()]

    @cached_property
    def addresses(self) -> frozenset[str]:
        return frozenset(self._spellings[1:])

    @cached_property
    def macs(self) -> frozenset[str]:
        return frozenset(map(_as_shown, self._either_end("mac").dictionary.values.to_pylist()[1:]))

    def _either_end(self, attribute: str) -> Column:
        sources, destinations = self._table.ends(attribute)
        return Column(np.concatenate([sources.codes, destinations.codes]), sources.dictionary).compacted()

    def meant_by(self, name: str) -> frozenset[str]:
        """The hosts in the input that a spelling covers. A MAC stands for itself."""
        if name in self.addresses or (is_mac(name) and name in self.macs):
            return frozenset([name])
        if not is_many(name):
            return frozenset()
        network = subnet(name)
        first, last = (network.network_address, network.broadcast_address) if network else _range(name)
        keys = self._addresses.dictionary.address_keys
        inside = np.flatnonzero((keys >= key_of(first)) & (keys <= key_of(last)))
        return frozenset(self._spellings[code] for code in inside)

    def owner_of(self, mac: str) -> frozenset[str]:
        """The addresses of the one machine that sends from a MAC."""
        rows = np.flatnonzero(self._table.column("src_mac").holds(mac))
        sent = self._table.column("src_ip").take(rows).compacted().dictionary.values.to_pylist()[1:]
        own = frozenset(a for a in sent if a not in ("0.0.0.0", "::") and not a.startswith("fe80:"))
        return own if len({":" in address for address in own}) == len(own) <= _OWN_ADDRESSES else frozenset()

    def read(self, text: str) -> tuple[str, ...]:
        """A typed list. A slip of the finger is refused, and not scored as a wrong host."""
        names = tuple(dict.fromkeys(map(spelled, _split(text))))
        for name in names:
            if name != FORGED and not self.meant_by(name):
                raise AtenaError(f"{name} is nowhere in the data; give an address, a MAC or a subnet")
        return names


def _as_shown(value: str | None) -> str:
    """Readers spell addresses in one way already; names differ in case and dot, and IPv4 may be mapped."""
    value = (value or "").lower().rstrip(".")
    return spelled(value) if value.startswith("::ffff:") else value

"""Roles for columns whose names are no aliases, from words in those names and from their values."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice

from atena_parsers.logs.fields import Field, Roles
from atena_parsers.logs.mapping.aliases import ENDS, SIDE_WORDS, key, words_in
from atena_parsers.logs.records import unnamed
from atena_parsers.logs.values import patterns
from atena_parsers.logs.values.protocols import is_protocol
from atena_parsers.schema import ATTRIBUTES

_TRANSLATED = {"nat", "translated", "xlate", "post", "trans", "tran", "next", "gateway", "mask", "net"}
_EPOCH = r"1\d{9}(\d{3}|\.\d+)?"
_FIRST_CLIENT_PORT = 16_384


class Guesses:
    """Fills those of the roles that are empty and that the user did not set."""

    def __init__(self, roles: Roles, fields: list[Field], given: Collection[str]) -> None:
        self._roles, self._fields, self._given = roles, fields, given

    def fill_ends(self) -> None:
        for role, (side, thing) in ENDS.items():
            named = [field for field in self._fields if names_end(field.name, side, thing)]
            test = {"ip": patterns.is_endpoint, "port": patterns.is_port, "mac": patterns.is_mac}[thing]
            self._offer(role, self._unused(test, named))
        sources, destinations = self._named("source"), self._named("destination")
        if self._roles["protocol"] and sources and destinations:  # Wireshark, with short host names
            self._offer("src_ip", sources)
            self._offer("dst_ip", destinations)
        if not self._roles["src_ip"] and not self._roles["dst_ip"]:
            self._fill_ends_by_position()
        if self._roles["src_ip"] and len(ports := self._named("port")) == 2:
            self._offer("src_port", ports[:1])
            self._offer("dst_port", ports[1:])
        if self._roles["src_port"]:  # Check Point's name for it
            self._offer("dst_port", self._unused(patterns.is_port, self._named("service"), ATTRIBUTES))

    def fill_time_and_protocol(self) -> None:
        self._offer("time", self._unused(patterns.is_time, self._fields))
        self._offer("time", self._unused(patterns.matches(_EPOCH), self._fields))
        self._offer("protocol", self._unused(_is_protocol_name, self._fields))

    def _fill_ends_by_position(self) -> None:
        fields = self._fields
        addresses = list(self._unused(patterns.is_endpoint, fields))[:2]
        if len(addresses) < 2:
            return
        ports = _ports_beside(addresses, list(self._unused(patterns.is_port, fields)), fields)
        if fields[0].name == unnamed(0) or ports or any(self._unused(_is_protocol_name, fields)):
            for role, field in zip(ENDS, [*addresses, *ports], strict=False):
                self._offer(role, [field])

    def _offer(self, role: str, candidates: Iterable[Field]) -> None:
        if not self._roles[role] and role not in self._given:
            self._roles[role] = list(islice(candidates, 1))

    def _named(self, name: str) -> list[Field]:
        return [field for field in self._fields if key(field.name) == name]

    def _unused(
        self,
        test: Callable[[str], bool],
        fields: list[Field],
        by: Iterable[str] = (*ATTRIBUTES, "application"),
    ) -> Iterator[Field]:
        """Those of the fields that have none of the roles `by`, and whose values pass the test."""
        used = {field for role in by for field in self._roles[role]}
        return (field for field in fields if field not in used and field.sample and field.looks(test, 0.9))


def _is_protocol_name(text: str) -> bool:
    return not patterns.is_number(text) and is_protocol(text)


def names_end(name: str, side: str, thing: str) -> bool:
    words = words_in(name)
    return bool(words & SIDE_WORDS[side]) and not words & _TRANSLATED and (thing != "port" or "port" in words)


def _ports_beside(ends: list[Field], ports: list[Field], fields: list[Field]) -> list[Field]:
    """Two columns of numbers that follow one address each, or follow both and hold a client's port."""
    source, destination = (fields.index(end) for end in ends[:2])
    places = (source + 1, destination + 1) if destination > source + 1 else (destination + 1, destination + 2)
    found = [fields[place] for place in places if place < len(fields) and fields[place] in ports]
    has_high_port = any(
        float(text) >= _FIRST_CLIENT_PORT
        for field in found
        for text in field.sample
        if patterns.is_port(text)
    )
    return found if len(found) == 2 and (has_high_port or destination > source + 1) else []

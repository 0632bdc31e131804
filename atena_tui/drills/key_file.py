"""A lead's own scenario: an answer key in TOML, checked against the files that it names."""

import os
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from pathlib import Path
from typing import Any, TypeVar, cast

from atena_models.exploration.reading import DateOrder, Reading
from atena_models.scenarios.truth import UNKNOWN
from atena_models.storage import read_small
from atena_parsers.column import Kind
from atena_parsers.errors import AtenaError
from atena_parsers.table import Table
from atena_tui.clock import Clock
from atena_tui.drills.answers import Event, Key
from atena_tui.drills.hosts import FORGED, Hosts, is_many
from atena_tui.drills.kinds import NONE, event_named, kind_named, outcome_named
from atena_tui.drills.material import USUAL_BRIEF, Material
from atena_tui.drills.times import Times

T = TypeVar("T")
VERSION = 1
LARGEST_KEY_BYTES = 2**20
_FACTS = ("attackers", "victims", "start", "end", "outcome", "events")
_FIELDS = ("version", "files", "brief", "story", "kind", *_FACTS, "date_order", "map")


def read_key(path: Path) -> Material:
    file = _KeyFile(path)
    file.check_fields()
    files = tuple(file.each("files", file.data_file))
    if not files:
        raise file.error(None, 'the key names no data; add files = ["capture.pcap"]')
    kinds = tuple(file.each("kind", kind_named))
    if not kinds:
        raise file.error(None, 'the key has no kind; add one like kind = "port_scan", or "none"')
    with file.blaming("map"):
        mapping = {name: _text(column) for name, column in _table(file.fields.get("map", {})).items()}
    reading = Reading(mapping, file.one("date_order", _date_order))
    with file.blaming("files"):
        table = reading.read(list(map(str, files)))
        if not table.is_network:
            raise AtenaError("no addresses were found in the data; name their columns under [map]")
        if table.kind("time") is not Kind.TIME:
            raise AtenaError('day and month could be either way round; add date_order = "dmy" or "mdy"')
    brief = file.one("brief", _text) or USUAL_BRIEF
    return Material(
        files, _key(file, kinds, table), brief, reading=reading, warnings=table.provenance.warnings
    )


def _key(file: "_KeyFile", kinds: tuple[str, ...], table: Table) -> Key:
    hosts, times = Hosts(table), Times(table, Clock())

    def moment(value: Any) -> float:
        is_plain = isinstance(value, datetime | time | int | float)
        return times.read(str(value) if is_plain else _text(value))

    for name in _FACTS:
        if NONE in kinds and name in file.fields:
            raise file.error(name, f'kind = "none" goes with no {name}')
    start, end = file.one("start", moment), file.one("end", moment)
    if start is not None and end is not None and end < start:
        raise file.error("end", "the end is before the start")
    with file.blaming("events"):
        listed = _table(file.fields.get("events", {}))
    events: dict[str, float] = {}
    for name, value in listed.items():
        with file.blaming(name, after="events"):
            event, at = event_named(name), moment(value)
            if event in events:
                raise AtenaError(f"{event} is listed twice; give only its first time")
            if (start is not None and at < start - 1) or (end is not None and at > end + 1):
                raise AtenaError(f"{event} is not between the start and the end")
            events[event] = at
    attackers, victims = _parties(file, "attackers", hosts), _parties(file, "victims", hosts)
    outcome = file.one("outcome", lambda value: outcome_named(_text(value)))
    return Key(
        kinds,
        attackers,
        victims,
        start,
        end,
        None if outcome == UNKNOWN else outcome,
        tuple(sorted(map(Event._make, events.items()), key=lambda event: event.time)),
        times.style,
        file.one("story", _text) or "",
    )


def _parties(file: "_KeyFile", role: str, hosts: Hosts) -> tuple[tuple[str, ...], ...]:
    listed: set[str] = set()

    def name_in(text: str) -> str:
        found = hosts.read(text)
        if len(found) != 1 or FORGED in found:
            raise AtenaError(
                f"{text!r} is not one host or subnet; list each alone, and leave out the unknown"
            )
        if found[0] in listed:
            raise AtenaError(f"{found[0]} is listed twice")
        listed.add(found[0])
        return found[0]

    def party(text: str) -> tuple[str, ...]:
        names = tuple(map(name_in, text.split("=")))
        if len(names) > 1 and any(map(is_many, names)):
            raise AtenaError(f"= joins the names of one host, and {text!r} has a subnet or a range")
        return names

    return tuple(file.each(role, party))


class _KeyFile:
    """tomllib keeps no positions, so a field's line is found in the text."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._text = read_small(path, LARGEST_KEY_BYTES).decode("utf-8-sig")
            self.fields = tomllib.loads(self._text)
        except (ValueError, RecursionError) as error:
            raise AtenaError(f"{path} is not valid TOML: {error}") from None

    def check_fields(self) -> None:
        if self.fields.get("version", VERSION) != VERSION:
            raise self.error("version", f"this release reads version {VERSION}; upgrade atena-tui")
        for name in self.fields:
            if name not in _FIELDS:
                raise self.error(name, f"no field named {name!r}; choose from {', '.join(_FIELDS)}")
        for section in ("events", "map"):
            inside = self.fields.get(section)
            for name in inside if isinstance(inside, dict) else ():
                if name in _FIELDS and name not in ("start", "end", "outcome") * (section == "map"):
                    raise self.error(name, f"{name} belongs above [{section}]", after=section)

    def data_file(self, name: str) -> Path:
        if not os.path.isfile(path := self.path.parent / name):  # noqa: PTH113 (Path.is_file may raise)
            raise AtenaError(f"{path} is no file that you can read")
        return path.absolute()

    def one(self, name: str, read: Callable[[Any], T]) -> T | None:
        with self.blaming(name):
            return read(self.fields[name]) if name in self.fields else None

    def each(self, name: str, read: Callable[[str], T]) -> Iterator[T]:
        values = self.fields.get(name, [])
        for value in values if isinstance(values, list) else [values]:
            with self.blaming(name, value=value):
                yield read(_text(value))

    @contextmanager
    def blaming(self, name: str, *, after: str | None = None, value: object = None) -> Iterator[None]:
        try:
            yield
        except AtenaError as error:
            raise self.error(name, str(error), after=after, value=value) from None

    def error(
        self, name: str | None, cause: str, *, after: str | None = None, value: object = None
    ) -> AtenaError:
        if name is None:
            return AtenaError(f"{self.path}: {cause}")
        place = self._place(name, 0 if after is None else self._place(after, 0))
        if isinstance(value, str):
            quoted = re.compile(rf"""^[^#\n]*["']{re.escape(value)}["']""", re.MULTILINE)
            place = found.start() if (found := quoted.search(self._text, place)) else place
        return AtenaError(f"{self.path}, line {self._text.count(chr(10), 0, place) + 1}: {cause}")

    def _place(self, name: str, start: int) -> int:
        field = re.compile(rf"""^[ \t\[]*["']?{re.escape(name)}["']?[ \t]*[=.\]]""", re.MULTILINE)
        return found.start() if (found := field.search(self._text, start)) else start


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise AtenaError(f"expected text in quotes, not {value!r}")
    return value


def _table(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise AtenaError('expected a heading in [brackets], with a name = "value" on each line below it')
    return value


def _date_order(value: Any) -> DateOrder:
    if value not in ("dmy", "mdy"):
        raise AtenaError(f'date_order is "dmy" or "mdy", not {value!r}')
    return cast(DateOrder, value)

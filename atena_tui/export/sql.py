"""A display as a SQLite query, and the table that it runs on as a SQLite database."""

import sqlite3
from contextlib import closing
from itertools import count
from typing import IO, Any

import numpy as np
import pyarrow as pa

from atena_models.engine.conditions import AllOf, AnyOf, Condition, Not
from atena_models.engine.display import Display
from atena_models.engine.display_filter.comparisons import ends
from atena_models.engine.operations import Filter
from atena_models.engine.sheet import Sheet
from atena_parsers.column import Column, Kind
from atena_parsers.errors import AtenaError
from atena_parsers.table import Table
from atena_parsers.text import printable
from atena_tui.export.checks import Check, check_of, inexactness, joined, listed_sets
from atena_tui.export.subject import Statement

TABLE = "traffic"
_MOST_UNIONS = 500  # the limit of a stock SQLite
_FUNCTIONS = {"sum": "sum({})", "avg": "avg({})", "min": "min({})", "max": "max({})"}


def _quoted(name: str) -> str:
    return '"' + printable(name).replace('"', '""') + '"'


def _identifiers(table: Table) -> dict[str, str]:
    """SQLite ignores case in names, so one that differs from an earlier one only by case gets a number."""
    identifiers: dict[str, str] = {}
    taken = {'"_rowid_"', '"either end"'}
    for name in table.attributes:
        candidates = (_quoted(name if n == 1 else f"{name}_{n}") for n in count(1))
        identifiers[name] = next(found for found in candidates if found.lower() not in taken)
        taken.add(identifiers[name].lower())
    return identifiers


def _literal(value: Any) -> str:
    if not isinstance(value, str):
        return repr(value).replace("inf", "9e999")
    if printable(value) != value:
        return f"CAST(x'{value.encode(errors='replace').hex()}' AS TEXT)"
    return "'" + value.replace("'", "''") + "'"


def _stored(column: Column) -> list[Any]:
    """A time is ISO 8601 text with nine decimals, which sorts rightly, or else seconds from the start."""
    if column.kind is not Kind.TIME:
        return list(column.to_arrow().to_pylist())
    values = column.to_arrow()
    nanoseconds = np.asarray(values.cast(pa.int64()).fill_null(0))
    times = _stored_times(values.type, nanoseconds)
    return [time if code else None for time, code in zip(times, column.codes.tolist(), strict=True)]


def _stored_times(time_type: pa.DataType, nanoseconds: np.ndarray) -> list[Any]:
    if pa.types.is_duration(time_type):
        return list((nanoseconds / 1e9).tolist())
    zone: Any = "UTC" if time_type.tz else "naive"
    return list(np.datetime_as_string(nanoseconds.astype("datetime64[ns]"), timezone=zone).tolist())


def write_database(table: Table, out: IO[bytes]) -> None:
    """Every row, with the derived attributes too."""
    names = tuple(name for name in table.attributes if name in table.sources)
    identifiers = _identifiers(table)
    types = {Kind.NUMBER: "NUMERIC", Kind.TIME: ""}
    columns = ", ".join(f"{identifiers[name]} {types.get(table.kind(name), 'TEXT')}" for name in names)
    # In memory, so that no journal or half-written file with the default permissions touches the disk.
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute(f"CREATE TABLE {TABLE} ({columns})")
            for page in Sheet(table, np.arange(len(table)), names).pages():
                rows = zip(*(_stored(page.column(name)) for name in names), strict=True)
                database.executemany(f"INSERT INTO {TABLE} VALUES ({', '.join('?' * len(names))})", rows)
            database.commit()
            out.write(database.serialize())
        except sqlite3.Error as error:
            raise AtenaError(f"SQLite cannot hold this table: {error}") from None


def sql_query(display: Display) -> Statement:
    note = inexactness(display, "SQL")
    comments = [f"For the {TABLE} table of this input's sqlite export.", note]
    text = "".join(f"-- {line}\n" for line in comments if line) + _Query(display).text() + ";"
    return Statement(text, not note, note)


class _Query:
    def __init__(self, display: Display) -> None:
        self._display, self._table = display, display.table
        self._names = _identifiers(display.table)

    def text(self) -> str:
        display = self._display
        if display.sets is not None:
            return self._sets()
        if display.grouping:
            return self._groups()
        columns = ", ".join(self._names[name] for name in self._table.shown)
        return f"SELECT {columns}\n{self._source(display.selection.conditions)}\nORDER BY _rowid_"

    def _source(self, conditions: tuple[Condition, ...]) -> str:
        return f"FROM {TABLE}" + "\nWHERE " * bool(conditions) + "\n  AND ".join(map(self._holds, conditions))

    def _sets(self) -> str:
        selects = [
            f'SELECT {number} AS "set", {_literal(words)} AS predicates, count(*) AS count '
            + self._source(conditions).replace("\n", " ")
            for number, words, conditions in listed_sets(self._display)
        ]
        if len(selects) > _MOST_UNIONS:
            raise AtenaError(
                f"SQLite cannot count {len(selects):,} sets in one query; open one of them first"
            )
        return "\nUNION ALL ".join(selects) or 'SELECT 0 AS "set", 0 AS predicates, 0 AS count WHERE 0'

    def _groups(self) -> str:
        display, names = self._display, self._names
        assert display.groups is not None
        stages = [f"SELECT * {self._source(display.selection.conditions)}"]
        for key in display.grouping.keys:
            if key in self._table.either_end:
                stages.append(self._under_each_end(key, names[key], f"step{len(stages)}"))
        members, keys = f"step{len(stages)}", [names[key] for key in display.grouping.keys]
        listed, joins = ", ".join(keys), ""
        columns = [*(f"g.{key}" for key in keys), f"count(*) AS {_quoted(display.groups.count_name)}"]
        for function, attr in display.grouping.aggregates:
            formula = _FUNCTIONS.get(function, "count(DISTINCT {})")
            value = formula.format(f"g.{names[attr]}")
            if attr in self._table.either_end:
                stages.append(self._under_each_end(attr, '"either end"', members))
                total, each = f"step{len(stages) + 1}", f"step{len(stages)}"
                summed = formula.format('"either end"')
                stages.append(f'SELECT {listed}, {summed} AS "either end" FROM {each} GROUP BY {listed}')
                joins += f"\nJOIN {total} ON " + " AND ".join(f"{total}.{key} IS g.{key}" for key in keys)
                value = f'{total}."either end"'
            columns.append(f"{value} AS {_quoted(f'{function}({attr})')}")
        places = ", ".join(str(place) for place in range(1, len(keys) + 1))
        by_size = self._table.kind(display.grouping.keys[0]) is not Kind.TIME
        steps = ",\n".join(f"step{number} AS ({stage})" for number, stage in enumerate(stages, 1))
        return (
            f"WITH {steps}\nSELECT {', '.join(columns)}\nFROM {members} AS g{joins}\n"
            f"GROUP BY {places}\nORDER BY {'count(*) DESC, ' * by_size}{places}"
        )

    def _under_each_end(self, attr: str, name: str, source: str) -> str:
        src, dst = (self._names[end] for end in ends(self._table, attr))
        return (
            f"SELECT {src} AS {name}, * FROM {source} WHERE {src} IS NOT NULL OR {dst} IS NULL\n"
            f"  UNION ALL SELECT {dst}, * FROM {source} WHERE {dst} IS NOT NULL AND {dst} IS NOT {src}"
        )

    def _holds(self, condition: Condition) -> str:
        """`IS NOT TRUE` negates, because NOT would lose the rows where a value is null."""
        match condition:
            case Not(part):
                return f"({self._holds(part)}) IS NOT TRUE"
            case AllOf(parts) | AnyOf(parts):
                joint, neutral = (" AND ", "TRUE") if isinstance(condition, AllOf) else (" OR ", "FALSE")
                return joined(joint, [self._holds(part) for part in parts]) or neutral
            case Filter():
                check = check_of(self._table, condition)
                tests = [self._test(end, check) for end in ends(self._table, condition.attr)]
                joint = " AND " if check.test == "null" else " OR "
                if condition.cmp.startswith("!"):
                    return f"({joint.join(tests)}) IS NOT TRUE"
                return joined(joint, tests)

    def _test(self, attr: str, check: Check) -> str:
        name, values = self._names[attr], list(check.values)
        if self._table.kind(attr) is Kind.TIME and values:
            time_type = self._table.column_at(attr, np.arange(0)).dictionary.values.type
            values = _stored_times(time_type, np.array(values, np.int64))
        listed = ", ".join(map(_literal, values))
        if check.test == "in":
            return f"{name} = {listed}" if len(values) == 1 else f"{name} IN ({listed})"
        if check.test == "starts":
            return f"{name} GLOB {_literal(values[0] + '*')}"
        forms = {"null": f"{name} IS NULL", "contains": f"instr({name}, {listed}) > 0"}
        return forms.get(check.test, f"{name} {check.test} {listed}")

"""A display as pandas code. Every value from the input is written by `ascii`, so none can become code."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from atena_models.engine.conditions import AllOf, AnyOf, Condition, Not
from atena_models.engine.display import Display
from atena_models.engine.display_filter.comparisons import ends
from atena_models.engine.operations import Filter
from atena_parsers.column import Kind
from atena_parsers.table import Table
from atena_tui.export.checks import Check, check_of, derived_columns, inexactness, joined, listed_sets
from atena_tui.export.subject import Statement, Subject

_ORDERINGS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_FUNCTIONS = {
    "sum": "sum(min_count=1)",
    "avg": "mean()",
    "min": "min()",
    "max": "max()",
    "distinct": "nunique()",
}
_HARMLESS = '''

def harmless(frame):
    """For showing: control characters from the input become escapes."""

    def escaped(value):
        return ascii(value)[1:-1] if isinstance(value, str) and not value.isprintable() else value

    return frame.apply(lambda c: c.map(escaped) if c.dtype.kind == "O" else c).rename(columns=escaped)
'''
_EACH_END = '''

def each_end(rows, name, src, dst):
    """Each row once under its source and once under its destination."""
    differ = rows[src].isna() | rows[src].ne(rows[dst]).fillna(True)
    first, second = rows[rows[src].notna() | rows[dst].isna()], rows[rows[dst].notna() & differ]
    return pd.concat([first.assign(**{name: first[src]}), second.assign(**{name: second[dst]})])
'''


def pandas_script(subject: Subject) -> Statement:
    display = subject.display
    note = inexactness(display, "pandas")
    text = f"{loading_code(subject, [display])}\n\n{display_code(display)}\nprint(harmless(shown))"
    return Statement(text, not note, note)


def loading_code(subject: Subject, displays: Iterable[Display]) -> str:
    """Code that sets `df` to the whole table, with what the displays need."""
    request, displays = subject.request, list(displays)
    files = [
        str(Path(name).resolve()) if Path(name).exists() and name != "-" else "input"
        for name in request.files
    ]
    arguments = "".join(f", {name}={value!a}" for name, value in request.reading.given.items())
    lines = ["import pandas as pd", "", "import atena_tui", ""]
    if "input" in files:
        lines.append("# The input was piped. Save it in a file named input.")
    lines += [f"table = atena_tui.load({files!a}{arguments})", "df = atena_tui.query(table)"]
    lines.append("printed = list(df.columns)")
    for name in dict.fromkeys(name for display in displays for name in derived_columns(display)):
        whole_numbers = '.astype("Int64")' * (name == "service_port")
        lines.append(f"df[{name!a}] = table.column({name!a}).to_arrow().to_pandas(){whole_numbers}")
    grouped = [
        attr for d in displays for attr in (*d.grouping.keys, *(of for _, of in d.grouping.aggregates))
    ]
    uses_ends = any(attr in subject.display.table.either_end for attr in grouped)
    return "\n".join(lines) + "\n" + _HARMLESS + _EACH_END * uses_ends


def display_code(display: Display) -> str:
    """Code that sets `shown` from `df`."""
    table = display.table
    if display.sets is not None:
        lines = [
            f"    ({number}, {words!a}, len({_rows(table, conditions)})),"
            for number, words, conditions in listed_sets(display)
        ]
        return "\n".join(
            ["sets = [", *lines, "]", "shown = pd.DataFrame(sets, columns=['set', 'predicates', 'count'])"]
        )
    rows = _rows(table, display.selection.conditions)
    if display.groups is None:
        return f"shown = {rows}[printed]"
    keys, size = list(display.grouping.keys), display.groups.count_name
    lines = [f"# {note}"] if (note := inexactness(display, "pandas")) else []
    lines.append(f"rows = {rows}")
    lines += [f"rows = {_each_end(table, key, key)}" for key in keys if key in table.either_end]
    grouped = f"groupby({keys!a}, dropna=False)"
    lines.append(f"shown = rows.{grouped}.size().reset_index(name={size!a})")
    for function, attr in display.grouping.aggregates:
        name = "either end" if attr in table.either_end else attr
        source = _each_end(table, attr, name) if attr in table.either_end else "rows"
        lines.append(
            f"shown[{f'{function}({attr})'!a}] = {source}.{grouped}[{name!a}].{_FUNCTIONS[function]}.array"
        )
    if table.kind(keys[0]) is not Kind.TIME:
        lines.append(
            f"shown = shown.sort_values({size!a}, ascending=False, kind='stable', ignore_index=True)"
        )
    return "\n".join(lines)


def _each_end(table: Table, attr: str, name: str) -> str:
    return f"each_end(rows, {', '.join(map(ascii, (name, *ends(table, attr))))})"


def _rows(table: Table, conditions: tuple[Condition, ...]) -> str:
    return f"df[{' & '.join(_holds(table, part) for part in conditions)}]" if conditions else "df"


def _holds(table: Table, condition: Condition) -> str:
    match condition:
        case Not(part):
            return f"~{_holds(table, part)}"
        case AllOf(parts) | AnyOf(parts):
            is_all = isinstance(condition, AllOf)
            tests = [_holds(table, part) for part in parts] or [f"pd.Series({is_all}, df.index)"]
            return joined(" & " if is_all else " | ", tests)
        case Filter():
            check = check_of(table, condition)
            tests = [_test(table, end, check) for end in ends(table, condition.attr)]
            either_end = joined(" & " if check.test == "null" else " | ", tests)
            return f"~{either_end}" if condition.cmp.startswith("!") else either_end


def _test(table: Table, attr: str, check: Check) -> str:
    listed = ", ".join(_literal(table, attr, value) for value in check.values)
    calls = {
        "null": "isna()",
        "in": f"isin([{listed}])",
        "starts": f"str.startswith({listed}, na=False)",
        "contains": f"str.contains({listed}, regex=False, na=False)",
    }
    calls |= {sign: f"{method}({listed}).fillna(False)" for sign, method in _ORDERINGS.items()}
    return f"df[{attr!a}].{calls[check.test]}"


def _literal(table: Table, attr: str, value: Any) -> str:
    if table.kind(attr) is not Kind.TIME:
        return f"float('{value}')" if isinstance(value, float) and not np.isfinite(value) else ascii(value)
    time_type = table.column_at(attr, np.arange(0)).dictionary.values.type
    if pa.types.is_duration(time_type):
        return f"pd.Timedelta({value}, 'ns')"
    return f"pd.Timestamp('{np.datetime64(value, 'ns')}{'Z' if time_type.tz else ''}')"

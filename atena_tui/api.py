"""The Python API. Each function takes a path, several paths, a DataFrame or a loaded table."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from io import IOBase
from numbers import Integral
from pathlib import Path
from typing import Any, get_args

import pandas as pd
import pyarrow as pa

from atena_models.engine.selection import Selection
from atena_models.engine.session import Session
from atena_models.engine.sheet import Sheet
from atena_models.engine.syntax import parse
from atena_models.exploration.exploration import Exploration
from atena_models.exploration.reading import DateOrder, Reading
from atena_parsers.errors import AtenaError
from atena_parsers.logs import table_from_frame
from atena_parsers.table import Table
from atena_tui.export.session import session_record
from atena_tui.request import ActionsName, Request

PathLike = str | os.PathLike[str]
Source = PathLike | Sequence[PathLike] | pd.DataFrame | Table


def load(
    source: Source,
    *,
    mapping: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    read_filter: str | None = None,
) -> Table:
    """Read once, to query or explore many times. Damage and malformed rows raise a warning each.

    Rows before `since`, from `until` on, or outside `read_filter` are dropped while a file is read.
    """
    start, end = (None if time is None else str(time) for time in (since, until))
    return _table(source, Reading(dict(mapping or {}), date_order, start, end, read_filter))


def _table(source: Source, reading: Reading) -> Table:
    if reading.part and isinstance(source, Table | pd.DataFrame):
        raise AtenaError("since, until and read_filter are for files; filter rows in memory with query")
    if isinstance(source, Table):
        if reading.given:
            raise AtenaError("this table is read already; give mapping and date_order with its file")
        return source
    if isinstance(source, pd.DataFrame):
        table = table_from_frame(source, reading.log_options)
    else:
        # An open file and a dict can be iterated too, but hold no paths.
        is_several = isinstance(source, Iterable) and not isinstance(source, str | bytes | Mapping | IOBase)
        paths: Any = source if is_several else [source]
        table = Request(tuple(map(_file_name, paths)), reading).read()
    for message in table.provenance.warnings:
        warnings.warn(message, stacklevel=3)
    return table


def _file_name(path: object) -> str:
    if not isinstance(path, str | os.PathLike):
        raise AtenaError(f"expected the path of a file, not {type(path).__name__}")
    return os.path.expanduser(path)  # noqa: PTH111 (a Path would turn an empty name into this folder)


def query(source: Source, *operations: str) -> pd.DataFrame:
    """The display that the operations lead to; with none, every row."""
    if not all(isinstance(operation, str) for operation in operations):
        raise AtenaError('give each operation as a text of its own: query(table, "where dns", "group name")')
    parsed = [parse(operation) for operation in operations]
    return _frame(Session.after(Selection.of(_table(source, Reading())), parsed).display.sheet)


@dataclass(frozen=True)
class Result:
    """A played session. `steps` and `findings` are the records of `explore --json`."""

    steps: list[dict[str, Any]]
    findings: list[dict[str, Any]]
    _exploration: Exploration = field(repr=False)

    @property
    def target_rows(self) -> int:
        """How many rows the targets matched."""
        return sum(len(aim.targets) for aim in self._exploration.scorer.familiarities)

    def display(self, step: int) -> pd.DataFrame:
        """What a step showed, counted from 1. Step 0 is the whole table."""
        nodes = [self._exploration.session.root, *(taken.node for taken in self._exploration.steps)]
        if step not in range(len(nodes)):
            raise AtenaError(f"no step {step}; the last is {len(nodes) - 1}")
        return _frame(self._exploration.sheet_of(nodes[step].display))


def explore(
    source: Source,
    *,
    steps: int = 10,
    agent: str | None = None,
    actions: ActionsName = "all",
    seed: int = 0,
    targets: PathLike | None = None,
    known: PathLike | None = None,
) -> Result:
    """`targets` is a file of indicators or alerts to steer toward, and `known` one of known-good hosts."""
    if actions not in get_args(ActionsName):
        raise AtenaError(f'actions is "all" or "paper", not {actions!r}')
    for name, number in ("steps", steps), ("seed", seed):
        if not isinstance(number, Integral) or number < 0:
            raise AtenaError(f"{name} is a whole number from 0 up, not {number!r}")
    aims, hidden = (None if path is None else Path(_file_name(path)) for path in (targets, known))
    request = Request(agent=agent, seed=seed, actions=actions, targets=aims, known=hidden)
    exploration = request.explore(_table(source, Reading()))
    list(exploration.play(steps))
    record = session_record(exploration)
    return Result(record["steps"], record["findings"], exploration)


def _frame(sheet: Sheet) -> pd.DataFrame:
    # Nullable integers, or pandas would turn a port into 443.0 wherever one is missing.
    frame: pd.DataFrame = sheet.values().to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    return frame

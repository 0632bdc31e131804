"""The Python API. Each function takes a path, several paths, a DataFrame or a loaded table."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from atena_models.engine.display import Display
from atena_models.engine.selection import Selection
from atena_models.engine.session import Session
from atena_models.engine.syntax import parse
from atena_models.exploration.exploration import Exploration
from atena_parsers.logs import table_from_frame
from atena_parsers.table import Table
from atena_tui.export.session import session_record
from atena_tui.request import ActionsName, DateOrder, Request

PathLike = str | os.PathLike[str]
Source = PathLike | Sequence[PathLike] | pd.DataFrame | Table


def load(
    source: Source, *, mapping: Mapping[str, str] | None = None, date_order: DateOrder | None = None
) -> Table:
    """Read once, to query or explore many times. Damage and malformed rows raise a warning each."""
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.DataFrame):
        table = table_from_frame(source, Request((), mapping or {}, date_order).log_options)
    else:
        paths = [source] if isinstance(source, str | os.PathLike) else source
        table = Request(tuple(os.fspath(path) for path in paths), mapping or {}, date_order).read()
    for message in table.provenance.warnings:
        warnings.warn(message, stacklevel=2)
    return table


def query(source: Source, *operations: str) -> pd.DataFrame:
    """The display that the operations lead to; with none, every row."""
    parsed = [parse(operation) for operation in operations]
    return _frame(Session.after(Selection.of(load(source)), parsed).display)


@dataclass(frozen=True)
class Result:
    """A played session. `steps` and `findings` are the records of `explore --json`."""

    steps: list[dict[str, Any]]
    findings: list[dict[str, Any]]
    _exploration: Exploration

    @property
    def target_rows(self) -> int:
        """How many rows the targets matched."""
        return sum(len(aim.targets) for aim in self._exploration.scorer.familiarities)

    def display(self, step: int) -> pd.DataFrame:
        """What a step showed, counted from 1. Step 0 is the whole table."""
        nodes = [self._exploration.session.root, *(taken.node for taken in self._exploration.steps)]
        return _frame(nodes[step].display)


def explore(
    source: Source,
    *,
    steps: int = 10,
    agent: str | None = None,
    actions: ActionsName = "all",
    seed: int = 0,
    targets: PathLike | None = None,
) -> Result:
    """`targets` is a file of indicators or alerts to steer toward."""
    path = None if targets is None else Path(targets)
    exploration = Request(agent=agent, seed=seed, actions=actions, targets=path).explore(load(source))
    list(exploration.play(steps))
    record = session_record(exploration)
    return Result(record["steps"], record["findings"], exploration)


def _frame(display: Display) -> pd.DataFrame:
    # Nullable integers, or pandas would turn a port into 443.0 wherever one is missing.
    frame: pd.DataFrame = display.sheet.values().to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    return frame

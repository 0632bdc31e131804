"""What the command line says on standard error."""

import sys
from typing import TYPE_CHECKING

from atena_parsers.text import printable
from atena_tui.request import Request

if TYPE_CHECKING:
    from atena_models.exploration.exploration import Exploration
    from atena_parsers.table import Table

OUT_OF_MEMORY = "out of memory; read a part of the input with --since, --until or --read-filter"


def tell(message: str) -> None:
    print(f"atena-tui: {printable(message)}", file=sys.stderr)


def read_and_tell(request: Request) -> "Table":
    """Read the input and pass on what its reader has to say."""
    table = request.read()
    for warning in table.provenance.warnings:
        tell(warning)
    return table


def explore_and_tell(request: Request) -> "Exploration":
    exploration = request.explore(read_and_tell(request))
    if exploration.target_summary:
        tell(exploration.target_summary)
    return exploration

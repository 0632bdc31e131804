"""What the command line says on standard error."""

import sys
from typing import TYPE_CHECKING

from atena_parsers.text import printable
from atena_tui.request import Request

if TYPE_CHECKING:
    from atena_parsers.table import Table


def tell(message: str) -> None:
    print(f"atena-tui: {printable(message)}", file=sys.stderr)


def read_and_tell(request: Request) -> "Table":
    """Read the input and pass on what its reader has to say."""
    table = request.read()
    for warning in table.provenance.warnings:
        tell(warning)
    return table

"""One plain sentence for a display, computed from its rows."""

from collections.abc import Mapping

from atena_models.engine.display import Display
from atena_models.engine.operations import Back, Operation
from atena_parsers.text import printable


def caption(
    display: Display, operation: Operation | None = None, names: Mapping[str, str] | None = None
) -> str:
    words = f"{len(display):,} rows."
    return printable(f"Back to {words}" if isinstance(operation, Back) else words)

"""The terminal interface, the command line and the Python API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from atena_parsers.errors import AtenaError

if TYPE_CHECKING:
    from atena_tui.api import Result, explore, load, query

__all__ = ["AtenaError", "Result", "explore", "load", "query"]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that the command line does not pay for pandas."""
    if name in __all__:
        return getattr(import_module("atena_tui.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

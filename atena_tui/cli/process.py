"""Settings for a process that is ours alone. The Python API shares its process, and makes none of them."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


def prepare() -> None:
    # Our matrices are small: BLAS threads would only spin, on a host that others share.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator holds on to what it frees, beside what numpy holds.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # `| head` ends us quietly, like any filter
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    atexit.register(gc.freeze)  # or Python searches every object for cycles as it ends


@contextmanager
def importing() -> Iterator[None]:
    """Imports make many objects and no garbage, so the collector skips them, now and later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def unwind_on_signals() -> None:
    """End as on Ctrl+C, running every `finally`. Under nohup, a hang-up stays ignored."""
    for number in signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, lambda received, _: sys.exit(128 + received))


def drop_output() -> None:
    """Python flushes standard output once more as it ends, and would report the same failure again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _NoPandas:
    def find_spec(self, name: str, *_: Any) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def hide_pandas() -> None:
    """Arrow imports pandas whenever it can, which takes a tenth of the time to read a million packets."""
    sys.meta_path.insert(0, _NoPandas())

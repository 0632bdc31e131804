"""One thread that does all slow work, a job at a time, and can be interrupted."""

import asyncio
import ctypes
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

T = TypeVar("T")
_RETRY_SECONDS = 0.03


class Interrupted(BaseException):
    """Raised inside a job, as KeyboardInterrupt would be on the main thread, and then to its caller."""


class _Job(Generic[T]):
    def __init__(self, work: Callable[[], T], is_background: bool) -> None:
        self.is_background = is_background
        self._work = work
        self._is_unwanted = False
        self._thread: int | None = None
        self._guard = threading.Lock()

    def __call__(self) -> T:
        try:
            self._thread = threading.get_ident()
            if self._is_unwanted:
                raise Interrupted
            return self._work()
        finally:
            with self._guard:
                self._thread = None

    def interrupt(self) -> None:
        """Agents and lazy columns have no place to ask whether to stop, so the thread is told to raise."""
        self._is_unwanted = True
        with self._guard:
            if self._thread is None:
                return
            if _is_importing(self._thread):
                asyncio.get_running_loop().call_later(_RETRY_SECONDS, self.interrupt)
                return
            thread, self._thread = ctypes.c_ulong(self._thread), None
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Interrupted))


def _is_importing(thread: int) -> bool:
    """An extension module that is stopped half-way cannot be imported again."""
    stack = traceback.walk_stack(sys._current_frames()[thread])
    return any(frame.f_code.co_filename.startswith("<frozen importlib") for frame, _ in stack)


class Worker:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "atena-worker")
        self._jobs: list[_Job[Any]] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    async def run(self, work: Callable[[], T], *, background: bool = False) -> T:
        """Do `work` after the jobs before it. A background job is interrupted by any that is not."""
        if not background:
            self.interrupt(background_only=True)
        job = _Job(work, background)
        self._jobs.append(job)
        try:
            return await asyncio.wrap_future(self._thread.submit(job))
        except asyncio.CancelledError:
            job.interrupt()
            raise
        finally:
            self._jobs.remove(job)

    def interrupt(self, *, background_only: bool = False) -> None:
        for job in self._jobs:
            if job.is_background or not background_only:
                job.interrupt()

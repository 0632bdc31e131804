"""The terminal interface: paint at once, read the input in a worker, then hand over to the workbench."""

import signal
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING

from atena_parsers.errors import AtenaError
from atena_tui.cli.messages import OUT_OF_MEMORY, tell
from atena_tui.desk.settings import Settings
from atena_tui.desk.worker import Interrupted, Worker
from atena_tui.request import Request
from atena_tui.screens.loading import Loading
from atena_tui.terminal import TerminalApp

if TYPE_CHECKING:
    from atena_tui.screens.picker import Picker
    from atena_tui.screens.workbench import Workbench


class AtenaApp(TerminalApp):
    TITLE = "atena-tui"

    def __init__(self, request: Request, settings: Settings) -> None:
        super().__init__(ascii_only=settings.ascii_only)
        self._request, self._settings = request, settings
        self._reader = Worker()
        self._picker: Picker | None = None
        self.workbench: Workbench | None = None

    async def on_mount(self) -> None:
        if self._request.files or self._settings.resume or self._settings.session:
            await self._open(self._request)
            return
        from atena_tui.screens.picker import Picker

        self._picker = Picker()
        await self.push_screen(self._picker)

    async def on_picker_chosen(self, event: "Picker.Chosen") -> None:
        if self.screen is self._picker:
            await self._open(replace(self._request, files=(event.path,)))

    def on_loading_cancelled(self) -> None:
        if self._picker is None:
            self.end_by(signal.SIGINT)
        else:
            self._reader.interrupt()

    async def _open(self, request: Request) -> None:
        loading = Loading(", ".join(PurePath(file).name for file in request.files) or "the saved session")
        await self.push_screen(loading)
        # Imports hold the interpreter, so they wait until the first frame is out.
        loading.call_after_refresh(self.run_worker, partial(self._load, request, loading))

    async def _load(self, request: Request, loading: Loading) -> None:
        def prepare() -> "Callable[[], Workbench]":
            from atena_tui.screens.opening import prepare

            return prepare(request, self._settings, loading.report)

        try:
            self.workbench = (await self._reader.run(prepare))()
        except (AtenaError, OSError) as error:
            await self._give_up(str(error))
        except MemoryError:
            await self._give_up(OUT_OF_MEMORY)
        except Interrupted:
            await self._give_up("cancelled")
        else:
            await self.switch_screen(self.workbench)

    async def _give_up(self, reason: str) -> None:
        if self._picker is None:
            self.fail(AtenaError(reason))
        else:
            await self.pop_screen()
            self._picker.complain(reason)

    def finish(self) -> None:
        if self.workbench is not None and (autosave := self.workbench.desk.autosave) is not None:
            autosave.flush()
            if autosave.failure:
                tell(autosave.failure)
            elif self.return_code == 0 and self.workbench.has_own_work:
                tell("your session is kept; --resume brings it back")

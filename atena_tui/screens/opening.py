"""From a request to a workbench. The worker imports this, and with it everything heavy."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from atena_models.exploration.saved import SavedSession
from atena_parsers.errors import AtenaError
from atena_parsers.inputs import STANDARD_INPUT, Progress
from atena_tui.desk.autosave import Autosave, earlier_sessions, sessions_of
from atena_tui.desk.desk import Desk
from atena_tui.desk.settings import Settings
from atena_tui.request import Request
from atena_tui.screens.assistant import Mode
from atena_tui.screens.commands.sessions import bring_back, contents
from atena_tui.screens.workbench import Workbench

_READING_SHARE = 0.9


def prepare(request: Request, settings: Settings, progress: Progress) -> Callable[[], Workbench]:
    """Do the slow part. The event loop calls what is returned, because widgets are made there."""
    session = _session_to_open(request, settings)
    if session is not None and (settings.resume or not request.files):
        request = _as_it_was_read(request, session)
    table = request.read(lambda share: progress(share * _READING_SHARE))
    exploration = request.explore(table)
    autosave = Autosave(request, table)
    worked_on = next((earlier for earlier in autosave.earlier() if earlier.is_hand_made), None)
    desk = Desk(exploration, request.clock, autosave)
    desk.perform(lambda: None)  # the first display builds lazy columns, which is part of the wait
    progress(1.0)

    def follow_options() -> None:
        """What is asked for now comes before what the session was saved with."""
        if request.agent is not None and desk.exploration.agent.name != exploration.agent.name:
            desk.exploration.switch_agent(exploration.agent)
        if request.targets is not None:
            desk.aim(partial(desk.exploration.aim_at_file, request.targets))

    async def opening(bench: Workbench) -> None:
        if session is not None:
            await bring_back(bench, session)
            await bench.change(follow_options)
            return
        if worked_on is not None:
            bench.offer = f"You worked on this input before ({contents(worked_on.session)}). o resumes."
        await bench.assistant.begin()
        if exploration.target_summary:
            bench.say(exploration.target_summary)

    return partial(
        Workbench,
        desk,
        mode=Mode[settings.mode.upper()],
        steps=request.steps,
        pace=settings.pace,
        opening=opening,
    )


def _session_to_open(request: Request, settings: Settings) -> SavedSession | None:
    if settings.session is not None:
        return SavedSession.load(settings.session)
    if not settings.resume:
        return None
    found = sessions_of(request) if request.files else earlier_sessions()
    if not found:
        raise AtenaError(f"no session to resume{f' on {request.files[0]}' if request.files else ''}")
    # Opening a file again, only to look, must not bury the session that holds the notes.
    same_input = [earlier for earlier in found if earlier.session.inputs == found[0].session.inputs]
    return next((earlier for earlier in same_input if earlier.holds_work), found[0]).session


def _as_it_was_read(request: Request, session: SavedSession) -> Request:
    files = request.files or tuple(file.path for file in session.inputs)
    if not request.files and STANDARD_INPUT in files:
        raise AtenaError("that session was read from a pipe; pipe the same data in again, with - as the file")
    return replace(request, files=files, reading=replace(session.reading, **request.reading.given))

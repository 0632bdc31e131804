"""Setting a drill up for the Unix users of one host."""

import grp
import os
import pwd
import stat
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from atena_models.agents.catalog import built_in_names, find_agent
from atena_parsers.errors import AtenaError
from atena_tui.drills.drill import Drill
from atena_tui.drills.material import Material


def user_name() -> str:
    """From the account itself: anyone can set $USER."""
    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        return str(os.getuid())


def is_lead(drill: Drill) -> bool:
    return os.getuid() in (0, drill.folder.stat().st_uid)


def define(
    folder: Path,
    make: Callable[[], Sequence[Material]],
    *,
    group: str | None = None,
    for_everyone: bool = False,
    agent: str | None = None,
    minutes: float | None = None,
) -> Drill:
    """The folder appears whole and shared, or not at all."""
    if os.path.lexists(folder):
        raise AtenaError(f"{folder} exists; name a new folder")
    if agent is not None and agent not in built_in_names():
        find_agent(agent)  # a bad one is refused now, and not when the trainees start
        if not Path(agent).is_dir():
            raise AtenaError(f"only you have the agent {agent}; give a folder that the trainees can read")
        agent = str(Path(agent).resolve())
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
            draft = Path(scratch, "drill")
            draft.mkdir()
            _give_to(draft, group)
            drill = Drill.create(
                draft, is_practice=False, agent=agent, limit_seconds=minutes and 60 * minutes
            )
            for material in make():
                drill.add(material)
            _share(drill, 0o777 if for_everyone else 0o770)
            draft.rename(folder)
    except OSError as error:
        raise AtenaError(f"cannot make {folder}: {error.strerror}") from None
    return Drill(folder)


def _give_to(folder: Path, group: str | None) -> None:
    if group is not None:
        try:
            os.chown(folder, -1, int(group) if group.isdecimal() else grp.getgrnam(group).gr_gid)
        except (KeyError, OverflowError):
            raise AtenaError(f"this host has no group named {group!r}") from None
        except PermissionError:
            raise AtenaError(f"you are not in the group {group}, so you cannot share with it") from None


def _share(drill: Drill, access: int) -> None:
    """SQLite gives its journal the file's mode, and the setgid bit gives it the group.

    The folder is not sticky, because after a crash the next user must remove another's journal.
    """
    group = drill.folder.stat().st_gid
    for file in drill.folder.iterdir():
        os.chown(file, -1, group)
        file.chmod(access & (0o666 if file == drill.file else 0o444))
    drill.folder.chmod(access | stat.S_ISGID)


def audience(drill: Drill) -> str:
    """Who can play, in words; or what keeps them out."""
    own = drill.folder.stat()
    is_open = bool(own.st_mode & stat.S_IWOTH)
    for parent in drill.folder.resolve().parents:
        above = parent.stat()
        lets_group_in = not is_open and above.st_gid == own.st_gid and above.st_mode & stat.S_IXGRP
        if not (above.st_mode & stat.S_IXOTH or lets_group_in):
            return f"Other users cannot enter {parent}: move the drill's folder to where they can."
    if is_open:
        return "Every user of this host can play."
    try:
        name = grp.getgrgid(own.st_gid).gr_name
    except KeyError:
        name = str(own.st_gid)
    if name == user_name():
        return f"Only your own group, {name}, can play. To share a drill, give --group or --everyone."
    return f"Members of the group {name} can play."

"""`atena-tui drill`: practise, define a drill for a cohort, play it, and compare the modes."""

import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from atena_parsers.errors import AtenaError
from atena_parsers.text import printable
from atena_tui.cli import options
from atena_tui.cli.messages import tell
from atena_tui.cli.options import Zone
from atena_tui.cli.output import Force, Output, OutputFile
from atena_tui.clock import Clock
from atena_tui.drills.recipe import FEWEST_PACKETS, MOST_PACKETS, Difficulty, Mode, Recipe
from atena_tui.request import Request

if TYPE_CHECKING:
    from atena_tui.drills.drill import Drill
    from atena_tui.drills.material import Material
    from atena_tui.drills.records import Attempt

app = typer.Typer(rich_markup_mode=None)

# `Drill` says better than Typer why a folder cannot be read.
Folder = Annotated[Path, typer.Argument(metavar="FOLDER", readable=False, help="The drill's folder.")]
AnyFolder = Annotated[
    Path | None,
    typer.Argument(metavar="FOLDER", readable=False, help="The drill's folder. With none, your practice."),
]
Ascii = Annotated[bool, typer.Option("--ascii", help="Draw with ASCII characters only.")]


def _recipe(
    kinds: Annotated[
        list[str] | None,
        typer.Option("--kind", metavar="KIND", help="Draw from these: port_scan, exploit, none..."),
    ] = None,
    difficulty: Annotated[
        Difficulty | None, typer.Option(help="Harder has more packets and a smaller incident. Default easy.")
    ] = None,
    packets: Annotated[
        int | None, typer.Option(min=FEWEST_PACKETS, max=MOST_PACKETS, metavar="N", help="About this many.")
    ] = None,
    clean: Annotated[
        float | None, typer.Option(min=0, max=1, metavar="CHANCE", help="How likely no incident is, 0 to 1.")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, metavar="N", help="Make the same drill again.")] = None,
) -> Recipe:
    return Recipe(tuple(kinds or ()), difficulty, packets, clean, seed)


def _check_source(recipe: Recipe, has_key: bool) -> None:
    if has_key and recipe != Recipe():
        raise AtenaError("--key takes your own data, so the options for generating do not go with it")


def _need_terminal() -> None:
    if not sys.stdout.isatty():
        raise AtenaError("a drill needs a terminal")


@app.callback(invoke_without_command=True)
@options.sharing(recipe=_recipe)
def practise(
    context: typer.Context,
    mode: Annotated[Mode | None, typer.Option(help="By default, the one you have played less.")] = None,
    key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Try out an answer key and its data.")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Give up any unfinished practice.")] = False,
    zone: Zone = "UTC",
    ascii_only: Ascii = False,
    *,
    recipe: Recipe,
) -> None:
    """Find a hidden incident, with or without the agent. With no command: practise now."""
    if context.invoked_subcommand is not None:
        if (recipe, mode, key, fresh, zone, ascii_only) != (Recipe(), None, None, False, "UTC", False):
            raise AtenaError(f"options go after `{context.invoked_subcommand}`")
        return
    _check_source(recipe, key is not None)
    _need_terminal()
    from atena_tui.screens.drill.app import DrillApp

    def next_round() -> "tuple[Drill, Attempt]":
        from atena_tui.drills.cohort import user_name
        from atena_tui.drills.practice import Wish, practice_attempt, practice_drill

        nonlocal recipe
        drill, wish = practice_drill(), Wish(recipe, key and key.absolute(), mode)
        recipe = replace(recipe, seed=None)  # for the next one
        return drill, practice_attempt(drill, user_name(), wish, afresh=fresh)

    DrillApp(next_round, Clock.named(zone), ascii_only=ascii_only).run_in_terminal()


@app.command()
@options.sharing(recipe=_recipe)
def new(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="To be made, where trainees can reach it.")
    ],
    keys: Annotated[
        list[Path] | None,
        typer.Option("--key", metavar="FILE", help="An answer key for your own data; twice for two rounds."),
    ] = None,
    group: Annotated[str | None, typer.Option(metavar="NAME", help="The trainees' Unix group.")] = None,
    everyone: Annotated[bool, typer.Option("--everyone", help="Let every user of this host play.")] = False,
    minutes: Annotated[
        float | None, typer.Option(min=0.1, max=1440, metavar="N", help="The limit for each round.")
    ] = None,
    agent: Annotated[str | None, typer.Option(metavar="NAME", help="The agent in assisted mode.")] = None,
    *,
    recipe: Recipe,
) -> None:
    """Define a drill for a cohort: two comparable rounds, one in each mode."""
    _check_source(recipe, bool(keys))
    if len(keys or ()) > 2:
        raise AtenaError("a drill has one round or two; give --key once or twice")
    from atena_tui.drills.cohort import audience, define
    from atena_tui.drills.generated import generated
    from atena_tui.drills.key_file import read_key

    def rounds() -> "list[Material]":
        materials = list(map(read_key, keys)) if keys else generated(recipe, 2)
        for material in materials:
            for warning in material.warnings:
                tell(warning)
        return materials

    drill = define(folder, rounds, group=group, for_everyone=everyone, agent=agent, minutes=minutes)
    place = printable(shlex.quote(str(folder.resolve())))
    size = "one round" if len(keys or ()) == 1 else "two rounds"
    print(f"Made a drill of {size}. {printable(audience(drill))}")
    print(f"Each trainee runs:  atena-tui drill play {place}")
    print(f"You run:            atena-tui drill results {place}")


@app.command()
def play(folder: Folder, zone: Zone = "UTC", ascii_only: Ascii = False) -> None:
    """Join a drill as the Unix user that you are, or go on with it."""
    _need_terminal()
    from atena_tui.screens.drill.app import DrillApp

    def next_round() -> "tuple[Drill, Attempt]":
        from atena_tui.drills.cohort import user_name

        if (drill := _opened(folder)).is_practice:
            raise AtenaError("that folder holds practice; `atena-tui drill` goes on with it")
        if (attempt := drill.next_attempt(user_name())) is None:
            command = f"atena-tui drill debrief {shlex.quote(str(folder))}"
            raise AtenaError(f"you have finished this drill; `{command}` shows how it went")
        return drill, attempt

    DrillApp(next_round, Clock.named(zone), ascii_only=ascii_only).run_in_terminal()


@app.command()
def debrief(
    folder: AnyFolder = None,
    trainee: Annotated[str | None, typer.Option(metavar="USER", help="For the lead: whose to show.")] = None,
    zone: Zone = "UTC",
    ascii_only: Ascii = False,
) -> None:
    """Look at finished rounds again."""
    from atena_tui.drills.cohort import is_lead, user_name
    from atena_tui.screens.drill.app import ReviewApp

    drill, trainee = _opened(folder), trainee or user_name()
    if trainee != user_name() and not is_lead(drill):
        raise AtenaError("only the drill's lead sees another trainee's debrief")
    finished = [attempt for attempt in drill.attempts(trainee) if attempt.is_finished]
    if not finished:
        raise AtenaError(f"{trainee} has finished no round of this drill")
    _need_terminal()
    in_order = finished[::-1] if drill.is_practice else finished
    ReviewApp(drill, in_order, Clock.named(zone), ascii_only=ascii_only).run_in_terminal()


@app.command()
def results(
    folder: AnyFolder = None,
    form: Annotated[
        Literal["csv", "html", "markdown"] | None, typer.Option("--format", help="By default, plain text.")
    ] = None,
    path: OutputFile = None,
    force: Force = False,
    without: Annotated[
        list[str] | None, typer.Option(metavar="USER", help="Leave a user out, such as yourself.")
    ] = None,
) -> None:
    """Compare the modes on score and time. For the drill's lead."""
    from atena_models.storage import write_atomically
    from atena_tui.drills.cohort import is_lead
    from atena_tui.drills.results import Results, text_report
    from atena_tui.export.markdown import markdown_report
    from atena_tui.export.webpage import html_report

    if not is_lead(drill := _opened(folder)):
        raise AtenaError("only the drill's lead sees the results; `drill debrief FOLDER` shows your own")
    found = Results(drill, without or ())
    if form is None and path is None:
        sys.stdout.write(text_report(found.blocks(is_public=True)))
        return
    output = Output.checked(form, ("csv", "html", "markdown"), path, force, Request((str(drill.folder),)))
    render = {"html": html_report, "markdown": markdown_report}.get(output.export.key)
    data = (found.csv() if render is None else render(found.blocks())).encode()
    if output.path is None:
        sys.stdout.buffer.write(data)
    else:
        write_atomically(output.path, data)


def _opened(folder: Path | None) -> "Drill":
    from atena_tui.drills.drill import Drill
    from atena_tui.drills.practice import practice_drill

    return practice_drill() if folder is None else Drill(folder)

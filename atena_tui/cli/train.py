"""`atena-tui train`: train an agent, or adapt one to a team's own files."""

import math
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from atena_parsers.errors import AtenaError
from atena_parsers.text import printable
from atena_tui.cli import options, process
from atena_tui.cli.messages import tell
from atena_tui.request import Request

if TYPE_CHECKING:
    from atena_models.training.job import Job

LINES_WITHOUT_TERMINAL = 20


def train(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE...]", help="A dataset each. With none, generated scenarios."),
    ] = None,
    name: Annotated[
        str, typer.Option("--name", metavar="NAME", help="What to call the agent, for --agent.")
    ] = "mine",
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write the agent here instead.")] = None,
    agent: options.AgentName = None,
    from_scratch: Annotated[bool, typer.Option("--from-scratch", help="Start from random weights.")] = False,
    exemplars: Annotated[
        list[Path] | None, typer.Option(metavar="SESSION", help="A saved session to learn coherency from.")
    ] = None,
    steps: Annotated[int | None, typer.Option(min=1, metavar="N", help="Environment steps.")] = None,
    scenarios: Annotated[int | None, typer.Option(min=1, metavar="N", help="Scenarios to generate.")] = None,
    algorithm: Literal["ppo", "a2c"] | None = None,
    seed: options.Seed = 0,
    weight: Annotated[
        list[str] | None, typer.Option(metavar="REWARD=NUMBER", help="A reward weight.")
    ] = None,
    setting: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=NUMBER", help="A hyper-parameter.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from the last checkpoint, as first asked.")
    ] = False,
) -> None:
    """Train an agent, starting from --agent. Needs the `train` extra."""
    if missing := [module for module in ("torch", "snorkel", "gymnasium") if find_spec(module) is None]:
        raise AtenaError(f'training needs {", ".join(missing)}; in a clone, run: pip install ".[train]"')
    from atena_models.agents.catalog import DEFAULT_AGENT, built_in_names, user_agents_folder
    from atena_models.training.job import Job
    from atena_models.training.run import JOB_FILE, check_unused

    if out is None and (name in built_in_names() or Path(name).name != name or name in ("", "..")):
        raise AtenaError(f"an agent cannot be called {name!r}; choose another --name, or give --out")
    folder = out or user_agents_folder() / name
    if resume:
        if not (folder / JOB_FILE).exists():
            raise AtenaError(f"{folder} holds no training to resume; give the --name or --out that it had")
        job = Job.load(folder / JOB_FILE)
    else:
        check_unused(folder)
        given = {"steps": steps, "algorithm": algorithm, "seed": seed}
        job = Job(
            agent or DEFAULT_AGENT,
            from_scratch,
            tuple(str(Path(file).absolute()) for file in Request(tuple(files or ())).files),
            tuple(str(file.absolute()) for file in exemplars or ()),
            scenarios,
            {key: _weight(text) for key, text in options.assignments(weight, "--weight").items()},
            options.assignments(setting, "--set") | {k: v for k, v in given.items() if v is not None},
        )
    folder.mkdir(parents=True, exist_ok=True)  # to fail now, and not after minutes of preparing
    process.unwind_on_signals()  # so that a half-written checkpoint is removed
    _train_with_progress(job, folder)
    print(printable(f"Saved in {folder}. Use it with --agent {out or name}"))


def _weight(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    raise AtenaError(f"--weight needs a number, not {text!r}")


def _train_with_progress(job: "Job", folder: Path) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from atena_models.training.run import Run

    console = Console(stderr=True)
    with Progress(console=console, disable=not console.is_terminal) as progress:

        def track(items: Iterable[Any], total: int, label: str) -> Iterable[Any]:
            if not console.is_terminal:
                tell(label)
            return progress.track(items, total, description=label)

        run = Run(job, folder, track)
        total, told = run.settings.steps, 0
        task = progress.add_task("Training", total=total, completed=run.trainer.steps_done)
        try:
            for point in run.train():
                words = f"Training: return {point.mean_return:.2f}"
                progress.update(task, completed=point.steps, description=words)
                if not console.is_terminal and point.steps >= told + total / LINES_WITHOUT_TERMINAL:
                    tell(f"{words} after {point.steps:,} of {total:,} steps")
                    told = point.steps
        except KeyboardInterrupt:
            raise AtenaError("stopped; --resume goes on from the last checkpoint") from None

"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import available_timezones

import typer

from atena_models.exploration.reading import DateOrder, Reading
from atena_parsers.errors import AtenaError
from atena_tui.clock import LOCAL, Clock
from atena_tui.request import ActionsName, Request


def _agent_names() -> list[str]:
    from atena_models.agents.catalog import agent_names

    return agent_names()


def _zone_names() -> list[str]:
    return [LOCAL, *sorted(available_timezones())]


Command = Callable[..., None]
Files = Annotated[
    list[str], typer.Argument(metavar="FILE...", help="Captures or logs; a folder; - for standard input.")
]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same result.")]
AgentName = Annotated[
    str | None,
    typer.Option(metavar="NAME", autocompletion=_agent_names, help="One of `atena-tui agents`, or a folder."),
]
Zone = Annotated[
    str,
    typer.Option(
        "--tz",
        metavar="ZONE",
        autocompletion=_zone_names,
        help="The zone for times: Asia/Tokyo, -05:00, local.",
    ),
]


def assignments(typed: list[str] | None, option: str) -> dict[str, str]:
    """`NAME=VALUE` options, by name."""
    for text in typed or ():
        if "=" not in text:
            raise AtenaError(f"{option} takes NAME=VALUE, not {text!r}")
    return dict(text.split("=", 1) for text in typed or ())


def for_reading(
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="Read only rows from this time on: 2024-05-31T14:30.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="Read only rows before this time.")
    ] = None,
    read_filter: Annotated[
        str | None, typer.Option(metavar="FILTER", help="Read only rows that match: 'ip.addr == 10.0.0.8'.")
    ] = None,
    mapping: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="ATTR=COLUMN", help="Read an attribute from this column of a log."),
    ] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(help="Day or month first, where a log does not settle it.")
    ] = None,
) -> Reading:
    return Reading(assignments(mapping, "--map"), date_order, since, until, read_filter)


def for_exploring(
    steps: Annotated[
        int, typer.Option(min=1, max=1000, metavar="N", help="Steps that the agent takes.")
    ] = 10,
    agent: AgentName = None,
    actions: Annotated[
        ActionsName, typer.Option(help="`paper` allows only the ATENA paper's operations.")
    ] = "all",
    seed: Seed = 0,
    targets: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Indicators or alerts to steer toward.")
    ] = None,
    known: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Known-good hosts to hide, and asset names.")
    ] = None,
    zone: Zone = "UTC",
) -> Request:
    return Request(
        agent=agent,
        steps=steps,
        seed=seed,
        actions=actions,
        targets=targets,
        known=known,
        clock=Clock.named(zone),
    )


def sharing(**groups: Callable[..., object]) -> Callable[[Command], Command]:
    """Each named parameter of a command gives way to a function's options, and gets what it returns."""
    options = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            built = {
                name: group(**{option: given.pop(option) for option in options[name]})
                for name, group in groups.items()
            }
            command(**given, **built)

        own = [p for name, p in inspect.signature(command).parameters.items() if name not in groups]
        shared = [parameter for parameters in options.values() for parameter in parameters.values()]
        run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
        return run

    return decorate

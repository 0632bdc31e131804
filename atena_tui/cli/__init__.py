"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import sys
from typing import Annotated

import typer

from atena_parsers.errors import AtenaError
from atena_tui.cli import agents, drill, explore, interactive, process, query, report, train
from atena_tui.cli.messages import OUT_OF_MEMORY, tell

app = typer.Typer(
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("open")(interactive.open_files)
app.command()(explore.explore)
app.command()(query.query)
app.command()(report.report)
app.add_typer(drill.app, name="drill")
app.command()(agents.agents)
app.command()(train.train)

_OWN_OPTIONS = ("-h", "--help", "--version", "--install-completion", "--show-completion")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"atena-tui {version('atena-tui')}")
        raise typer.Exit


@app.callback()
def overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A trained agent walks you through a packet capture or a network log.

    `atena-tui FILE...` is short for `atena-tui open FILE...`.
    """


def main() -> None:
    process.prepare()
    arguments = sys.argv[1:]
    commands = typer.main.get_group(app).commands
    if not arguments or arguments[0] not in (*commands, *_OWN_OPTIONS):
        arguments.insert(0, "open")
    if arguments[0] != "train":  # Snorkel needs it
        process.hide_pandas()
    try:
        try:
            app(arguments, prog_name="atena-tui")
        finally:
            sys.stdout.flush()
    except (AtenaError, OSError) as error:
        tell(str(error))
        sys.exit(1)
    except MemoryError:
        tell(OUT_OF_MEMORY)
        sys.exit(1)

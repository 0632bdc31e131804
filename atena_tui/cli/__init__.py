"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from atena_parsers.errors import AtenaError
from atena_tui.cli import agents, drill, explore, interactive, process, query, report, train
from atena_tui.cli.messages import OUT_OF_MEMORY, tell


class OpenByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """What names no command is for `open`, when it is run and when the shell completes it."""
        own = [name for option in self.get_params(ctx) for name in option.opts]
        is_open = args[0] not in (*self.commands, *own) if args else not ctx.resilient_parsing
        return super().parse_args(ctx, ["open"] * is_open + args)


app = typer.Typer(
    cls=OpenByDefault,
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
    if sys.argv[1:2] != ["train"]:  # Snorkel needs it
        process.hide_pandas()
    try:
        try:
            app(prog_name="atena-tui")
        finally:
            sys.stdout.flush()
    except AtenaError as error:
        tell(str(error))
        sys.exit(1)
    except OSError as error:
        tell(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
        process.drop_output()
        sys.exit(1)
    except MemoryError:
        tell(OUT_OF_MEMORY)
        sys.exit(1)

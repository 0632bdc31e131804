"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import sys
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from atena_parsers.errors import AtenaError
from atena_tui.cli import agents, drill, explore, interactive, process, query, report, train
from atena_tui.cli.messages import OUT_OF_MEMORY, tell


class OpenByDefault(TyperGroup):
    """What names no command is for `open`, when it is run and when the shell completes it."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args[:1] == ["help"]:
            args = [*args[1:], "--help"]
        is_open = not self._is_own(ctx, args[0]) if args else not ctx.resilient_parsing
        return super().parse_args(ctx, ["open", *args] if is_open else args)

    def _is_own(self, ctx: Any, word: str) -> bool:
        """A mistyped command counts, so that the error suggests the right one."""
        if word in self.commands or any(word in option.opts for option in self.get_params(ctx)):
            return True
        return word.isalpha() and bool(get_close_matches(word, self.commands)) and not Path(word).exists()

    def shell_complete(self, ctx: Any, incomplete: str) -> list[Any]:
        offers = super().shell_complete(ctx, incomplete)
        if incomplete.startswith("-"):
            offers += self.commands["open"].shell_complete(ctx, incomplete)
            return list({offer.value: offer for offer in offers}.values())
        # A shell completes file names only when it is offered nothing else.
        starts_a_file = incomplete and any(path.name.startswith(incomplete) for path in Path().iterdir())
        return [] if starts_a_file else offers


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

    `atena-tui FILE...` is short for `atena-tui open FILE...`; with no file, it offers samples.
    `atena-tui COMMAND --help` lists a command's options.
    """


def main() -> None:
    if sys.stdout is None:
        sys.exit("atena-tui: standard output is closed")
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

"""The `plait` command: arguments in, one API call, results out.

Commands import the API when they run, which keeps `--help` quick.
"""

import sys

import typer

from plait.cli.score import score
from plait.errors import PlaitError

app = typer.Typer(
    help="Machine translation for languages with little data, on a laptop.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(score)


@app.callback()
def _group() -> None:
    """Keeps the commands as subcommands, however few there are."""


def main() -> None:
    """Run a command, turning a user's mistake into a message without a traceback."""
    try:
        app(prog_name="plait")
    except PlaitError as error:
        sys.exit(f"plait: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"plait: {place}{error.strerror or error}")

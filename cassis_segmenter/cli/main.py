"""The entry point. Each command imports its libraries when it runs, so that `--help` is quick."""

import os
import sys
from typing import Annotated

import typer

from cassis_segmenter.cli.adapt import adapt
from cassis_segmenter.cli.annotate import annotate
from cassis_segmenter.cli.common import say
from cassis_segmenter.cli.evaluate import evaluate
from cassis_segmenter.cli.pbj import pbj
from cassis_segmenter.cli.review import review
from cassis_segmenter.cli.serve import serve
from cassis_segmenter.cli.split import split
from cassis_segmenter.cli.train import train
from cassis_segmenter.cli.typesystem import typesystem
from cassis_segmenter.cli.vinci import vinci
from cassis_segmenter.errors import OptionError, describe

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in (annotate, split, typesystem, serve, pbj, vinci, review, evaluate, train, adapt):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"cassis-segment {version('cassis-segment')}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find the sentences and tables of clinical notes, in UIMA CAS files or plain text."""


def main() -> None:
    """Run a command. No traceback is ever shown, since one could quote a note."""
    try:
        app(prog_name="cassis-segment")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except Exception as error:
        say(f"error: {describe(error)}")
        sys.exit(2 if isinstance(error, OptionError) else 1)

"""What the commands share: options, messages and loading the model."""

import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from rich.progress import Progress

    from cassis_segmenter.segmenter import Segmenter

DEFAULT_MODEL = "clinical"
Walk = Literal["stride", "paper"]

Model = Annotated[
    str, typer.Option("--model", "-m", help="A bundled name, a model folder or hf://OWNER/NAME.")
]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]
Window = Annotated[
    Walk, typer.Option(help="stride keeps all that a window has finished; paper one sentence.")
]
BatchSize = Annotated[
    int | None, typer.Option(min=1, help="Documents worked on together. Changes no result.")
]
SentenceType = Annotated[
    str | None, typer.Option(metavar="TYPE", help="A sentence type in place of the profile's.")
]
NonSentences = Annotated[
    bool, typer.Option(help="Write NonSentence. Stock strict readers need it left out.")
]


def say(message: str) -> None:
    """A line on standard error. Control characters in file names are shown, not sent."""
    shown = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in message)
    sys.stderr.write(shown + "\n")


def progress_bar() -> "Progress":
    """Drawn only on a terminal."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )


def load_segmenter(model: str, device: str, window: Walk, batch_size: int | None) -> "Segmenter":
    from cassis_segmenter.segmenter import Segmenter, has_driver

    segmenter = Segmenter.load(model, device=device, window=window, batch_size=batch_size)
    if device == "auto":
        unused = segmenter.device == "cpu" and has_driver()
        hint = " (a GPU needs the extra [torch], with a CUDA build of torch)" if unused else ""
        say(f"Device: {segmenter.device}{hint}")
    return segmenter

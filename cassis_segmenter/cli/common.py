"""What the commands share: options, messages and loading the model."""

import functools
import inspect
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from cassis_segmenter.uima.options import Existing, Options, Profile, Tables

if TYPE_CHECKING:
    from rich.progress import Progress

    from cassis_segmenter.segmenter import Segmenter
    from cassis_segmenter.uima.typesystem import Descriptor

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
TextColumn = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The column or key of the note: text or note_text."),
]
IdColumn = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The column or key of its id: id, or else a count."),
]
SentenceType = Annotated[
    str | None, typer.Option(metavar="TYPE", help="A sentence type in place of the profile's.")
]
NonSentences = Annotated[
    bool, typer.Option(help="Write NonSentence. Stock strict readers need it left out.")
]
TypeSystem = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The pipeline's types, if it has subtypes of its own."),
]


def _read_options(
    profile: Annotated[Profile, typer.Option(help="Whose sentence type to write.")] = "auto",
    sentence_type: SentenceType = None,
    view: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A view to annotate. Repeatable.")
    ] = None,
    skip_segment: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A cTAKES Segment to skip. Repeatable.")
    ] = None,
    tables: Annotated[
        Tables, typer.Option(help="rows also covers table rows with sentences; exclude does not.")
    ] = "rows",
    non_sentences: NonSentences = True,
    existing: Annotated[Existing, typer.Option(help="For sentences already there.")] = "replace",
) -> Options:
    return Options(
        profile=profile,
        sentence_type=sentence_type,
        views=view or (),
        skip_segments=skip_segment or (),
        tables=tables,
        existing=existing,
        non_sentences=non_sentences,
    )


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags that say what to write, in place of its parameter `options`."""
    flags = inspect.signature(_read_options).parameters

    @functools.wraps(command)
    def run(**values: Any) -> None:
        options = _read_options(**{name: values.pop(name) for name in flags})
        command(options=options, **values)

    parameters = [
        each.replace(kind=each.KEYWORD_ONLY)
        for own in inspect.signature(command).parameters.values()
        for each in (flags.values() if own.name == "options" else [own])
    ]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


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
    from cassis_segmenter.segmenter import Segmenter

    segmenter = Segmenter.load(model, device=device, window=window, batch_size=batch_size)
    say_devices(device, [segmenter.device])
    return segmenter


def say_devices(asked: str, taken: list[str]) -> None:
    from cassis_segmenter.segmenter import has_driver

    if asked == "auto" or len(taken) > 1:
        unused = taken == ["cpu"] and has_driver()
        hint = " (a GPU needs the extra [torch], with a CUDA build of torch)" if unused else ""
        say(f"Device: {', '.join(taken)}{hint}")


def read_type_system(path: Path | None) -> "Descriptor":
    from cassis_segmenter.uima.typesystem import Descriptor

    return Descriptor().merge_file(path) if path else Descriptor()


@contextmanager
def on_termination(stop: Callable[[], None]) -> Iterator[None]:
    """Have Ctrl-C and SIGTERM call `stop`, on a thread of its own so that it may take locks."""
    numbers = (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(each, lambda *_: Thread(target=stop).start()) for each in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)

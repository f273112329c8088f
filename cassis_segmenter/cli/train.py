"""`cassis-segment train`"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from cassis_segmenter.cli import common
from cassis_segmenter.cli.common import say
from cassis_segmenter.errors import OptionError, needs_extra

if TYPE_CHECKING:
    import torch

    from cassis_segmenter.neural.training import Progress, Report


def train(
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to make.")],
    gold: Annotated[
        list[Path] | None, typer.Argument(metavar="[GOLD]...", help="Gold files or folders.")
    ] = None,
    dev: Annotated[
        list[Path] | None, typer.Option(help="Gold that chooses the best epoch. Repeatable.")
    ] = None,
    recipe: Annotated[Path | None, typer.Option(help="A TOML file with data and settings.")] = None,
    data: Annotated[
        Path | None, typer.Option(help="The folder that a recipe calls {data}.")
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            help="builtin (default), char-lstm, char-logistic, word-sequence, or a "
            "Hugging Face name or path."
        ),
    ] = None,
    augment: Annotated[
        Literal["notes", "prose", "none"], typer.Option(help="How GOLD is varied.")
    ] = "notes",
    epochs: Annotated[int | None, typer.Option(min=1, help="10 by default.")] = None,
    seed: Annotated[int | None, typer.Option(help="13 by default.")] = None,
    device: common.Device = "auto",
) -> None:
    """Train a model. Run the same command again to resume after an interruption."""
    from cassis_segmenter.corpus.recipe import Recipe, Source, read_recipe

    plan = read_recipe(recipe, data) if recipe else Recipe()
    given: dict[str, Any] = {"encoder": encoder, "epochs": epochs, "seed": seed}
    plan = replace(
        plan,
        train=plan.train + tuple(Source(path=str(path), augment=augment) for path in gold or ()),
        dev=plan.dev + tuple(Source(path=str(path)) for path in dev or ()),
        **{name: value for name, value in given.items() if value is not None},
    )
    if not plan.train:
        raise OptionError("give gold files to train on, or a --recipe")
    chosen = training_device(device)

    from cassis_segmenter.neural import training

    with epochs_shown(plan.epochs) as report:
        training.train(plan, output, chosen, report)
    say(f"Wrote the model to {output}.")


def training_device(name: str) -> "torch.device":
    """Also checks that all that training needs is installed."""
    from cassis_segmenter.segmenter import choose_device

    with needs_extra("torch", "Training"):
        import onnxscript  # noqa: F401  (needed for the export: better to fail now than then)

        from cassis_segmenter.neural.devices import torch_device

    device = torch_device(choose_device(name))
    say(f"Device: {device}")
    return device


@contextmanager
def epochs_shown(epochs: int) -> Iterator["Report"]:
    """A progress bar, and a line for each epoch."""
    with common.progress_bar() as bar:
        task = bar.add_task("Reading", total=None)

        def report(now: "Progress") -> None:
            epoch = f"Epoch {now.epoch}/{epochs}"
            bar.update(task, description=epoch, completed=now.step, total=now.steps)
            if now.dev_f1 is not None:
                scores = " ".join(f"{score:.2f}" for score in now.dev_f1)
                say(f"{epoch}: loss {now.loss:.4f}" + (f", dev F1 {scores}" if scores else ""))

        yield report

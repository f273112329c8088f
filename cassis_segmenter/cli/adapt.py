"""`cassis-segment adapt`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cassis_segmenter.cli import common
from cassis_segmenter.cli.common import say
from cassis_segmenter.cli.train import epochs_shown, training_device
from cassis_segmenter.errors import InputError, OptionError

if TYPE_CHECKING:
    from cassis_segmenter.document import Example
    from cassis_segmenter.segmenter import Segmenter

DEFAULT_METHOD: Literal["merge"] = "merge"
DEFAULT_EPOCHS = 12
DEFAULT_HOLD_OUT = 0.2
_GENERAL_HOLD_OUT = 0.15
_TOLERATED_LOSS = 2.0


def adapt(
    gold: Annotated[list[Path], typer.Argument(metavar="GOLD...", help="Your corrected notes.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to make.")],
    model: common.Model = common.DEFAULT_MODEL,
    method: Annotated[
        Literal["merge", "continue", "stack"],
        typer.Option(help="Mix in general notes, train on yours alone, or add a second network."),
    ] = DEFAULT_METHOD,
    hold_out: Annotated[
        float, typer.Option(min=0, max=0.9, help="The share of GOLD that is only scored on.")
    ] = DEFAULT_HOLD_OUT,
    general: Annotated[
        Path | None, typer.Option(metavar="GOLD", help="In place of the bundled general notes.")
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over GOLD.")] = DEFAULT_EPOCHS,
    seed: Annotated[int, typer.Option(help="Also decides which notes are held out.")] = 13,
    device: common.Device = "auto",
) -> None:
    """Teach a model your notes, and score it before and after. Run it again to resume."""
    from cassis_segmenter.corpus import folds
    from cassis_segmenter.corpus.general import general_notes
    from cassis_segmenter.corpus.mixture import without_near_duplicates
    from cassis_segmenter.runtime.folder import find_model
    from cassis_segmenter.segmenter import Segmenter

    notes, held = folds.hold_out(_labelled(gold), hold_out, seed)
    if hold_out and not held:
        raise OptionError("one note cannot be parted; correct more, or pass --hold-out 0")
    if general:
        mixed, scored = folds.hold_out(_labelled([general]), _GENERAL_HOLD_OUT, seed)
    else:
        mixed, scored = general_notes("train"), general_notes("dev")
    # GOLD may hold general notes too, and what is scored on must not be learnt.
    own, unseen = ({example.text for example in part} for part in (notes, held))
    scored = [example for example in scored if example.text not in own]
    mixed = [example for example in mixed if example.text not in unseen] or notes
    source, chosen = find_model(model), training_device(device)

    from cassis_segmenter.neural import adapting, checkpoint, storage, training

    training.refuse_to_overwrite(output)
    before = Segmenter.load(source, device=str(chosen))  # first, as it names a fault in the folder
    say(f"Notes to learn from: {len(notes)}. Held out: {len(held)}.")
    if alike := len(held) - len(without_near_duplicates(held, notes)):
        say(f"warning: {alike} held out share passages with the others, and will score too well")
    with epochs_shown(epochs) as report:
        adapted = adapting.adapt(
            storage.load_model(source, adapting.DROPOUT),
            notes,
            mixed,
            method=method,
            epochs=epochs,
            seed=seed,
            device=chosen,
            report=report,
            checkpoint=output / checkpoint.CHECKPOINT_FILE,
        )
    storage.save_model(output, adapted)
    (output / checkpoint.CHECKPOINT_FILE).unlink()
    say(f"Wrote the model to {output}.")
    _compare(before, Segmenter.load(output, device=str(chosen)), held, scored)


def _labelled(paths: list[Path]) -> list["Example"]:
    from cassis_segmenter.corpus.folds import refuse_conflicts
    from cassis_segmenter.corpus.gold import read_gold

    examples = [example for path in paths for example in read_gold(path)]
    if not any(example.gold.sentences for example in examples):
        raise InputError(f"{paths[0]} has no labelled sentence")
    refuse_conflicts(examples)
    return [each for each in examples if each.gold.sentences or each.gold.non_sentences]


def _compare(
    source: "Segmenter", adapted: "Segmenter", held: list["Example"], general: list["Example"]
) -> None:
    from cassis_segmenter.evaluation.report import evaluate

    segmenters = {"after": adapted, "before": source}
    typer.echo(
        f"{'Exact-span F1':<22}{'Notes':>6}{'Before':>9}{'After':>9}{'Change':>9}  95% interval"
    )
    warnings = [] if held else ["nothing was held out, so the gain on your notes is not known"]
    for title, examples in (("Your notes, held out", held), ("General notes", general)):
        if not examples:
            continue
        texts = [example.text for example in examples]
        found = {name: list(each.segment_many(texts)) for name, each in segmenters.items()}
        report = evaluate(examples, found)
        after, before = (system["sentences"]["f1"] or 0 for system in report["systems"])
        change, (low, high) = after - before, report["comparison"]["interval"]
        typer.echo(
            f"{title:<22}{len(examples):>6}{before:>9.2f}{after:>9.2f}{change:>+9.2f}"
            + (f"  {low:+.1f} to {high:+.1f}" if examples[1:] else "")
        )
        if examples is held and change <= 0:
            warnings.append(
                "the adapted model is no better on your held-out notes; keep the old one, "
                "correct more notes, or try another --method (continue suits rules of your own)"
            )
        elif examples is general and change < -_TOLERATED_LOSS:
            warnings.append("it is worse on general notes; use it only for notes like yours")
    for warning in warnings:
        say(f"warning: {warning}")

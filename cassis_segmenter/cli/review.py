"""`cassis-segment review`"""

from pathlib import Path
from typing import Annotated

import typer

from cassis_segmenter.cli import common
from cassis_segmenter.errors import InputError, OptionError
from cassis_segmenter.files import write_atomically


def review(
    source: Annotated[
        Path,
        typer.Argument(metavar="IN", help="A note, a CAS, an export, gold, or a folder of them."),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="The .html page. It holds note text."),
    ],
    gold: Annotated[
        Path | None, typer.Option("--gold", metavar="GOLD", help="Gold to show differences from.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="Notes on the page.")] = 100,
    copy: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Copy out the notes most worth correcting."),
    ] = None,
    copy_to: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A new or empty folder for them, as XMI for INCEpTION."),
    ] = None,
    text_column: common.TextColumn = None,
    id_column: common.IdColumn = None,
    model: common.Model = common.DEFAULT_MODEL,
    device: common.Device = "auto",
    window: common.Window = "stride",
    batch_size: common.BatchSize = None,
) -> None:
    """Write a page of the notes that the model is least sure of, and copy some out to correct."""
    from cassis_segmenter.corpus.gold import read_gold
    from cassis_segmenter.review import page
    from cassis_segmenter.review.matching import Gold
    from cassis_segmenter.review.run import Review
    from cassis_segmenter.review.sources import Source
    from cassis_segmenter.segmenter import choose_device, load_engine

    if (copy is None) != (copy_to is None):
        raise OptionError("--copy N and --copy-to DIR go together")
    _check_places(source, gold, output, copy_to)
    run = Review(limit, copy or 0, Gold(read_gold(gold)) if gold else None, common.say)
    taken = choose_device(device)
    engine = load_engine(model, device=taken, window=window, batch_size=batch_size)
    common.say_devices(device, [taken])
    with common.progress_bar() as progress:
        notes = Source(source, text_column, id_column)
        run.read(engine, progress.track(notes, description="Reviewing"))
    if not run.totals["notes"]:
        raise InputError(f"{source} holds no note that could be read; nothing was written")
    if copy_to:
        run.copy_to(copy_to)
        common.say(f"Copied {page.counted(run.totals['copied'], 'note')} to {copy_to}.")
    entries = run.entries()
    write_atomically(output, page.render(entries, run.totals, model))
    common.say(f"{page.summary(run.totals)}.")
    common.say(f"{output} shows {page.counted(len(entries), 'note')}, and so holds patient text.")
    if run.totals["errors"]:
        raise typer.Exit(1)


def _check_places(source: Path, gold: Path | None, output: Path, copy_to: Path | None) -> None:
    """Before the run, which may take hours."""
    from cassis_segmenter.batch.writing import Writer
    from cassis_segmenter.review.copies import check_unused

    for given in filter(None, (source, gold)):
        if not given.exists():
            raise OptionError(f"there is no file or folder {given}")
        if output.exists() and output.samefile(given):
            raise OptionError("the page would overwrite the input; choose another place")
    if output.suffix.lower() not in (".html", ".htm") or output.is_dir():
        raise OptionError("the page must be a file whose name ends in .html")
    if copy_to:
        check_unused(copy_to)
    for folder in filter(None, (output.parent, copy_to)):
        Writer(folder, "review", sweeps=False).prepare()

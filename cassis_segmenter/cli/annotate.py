"""`cassis-segment annotate`"""

import time
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from cassis_segmenter.cli import common
from cassis_segmenter.cli.common import say
from cassis_segmenter.errors import InputError
from cassis_segmenter.uima.options import Existing, Options, Profile, Tables

_OTHER_STATUSES = {
    "kept": "kept their sentences",
    "no_text": "had no text",
    "ignored": "ignored (no CAS file)",
    "failed": "failed",
}


def annotate(
    source: Annotated[Path, typer.Argument(metavar="IN", help="An XMI file or a folder tree.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="A folder, or a .xmi file.")
    ],
    profile: Annotated[Profile, typer.Option(help="Whose sentence type to write.")] = "auto",
    sentence_type: common.SentenceType = None,
    view: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A view to annotate. Repeatable.")
    ] = None,
    skip_segment: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A cTAKES Segment to skip. Repeatable.")
    ] = None,
    tables: Annotated[
        Tables, typer.Option(help="rows also covers table rows with sentences; exclude does not.")
    ] = "rows",
    non_sentences: common.NonSentences = True,
    existing: Annotated[Existing, typer.Option(help="For sentences already there.")] = "replace",
    model: common.Model = common.DEFAULT_MODEL,
    device: common.Device = "auto",
    window: common.Window = "stride",
    batch_size: common.BatchSize = None,
) -> None:
    """Add Sentence and NonSentence annotations to CAS files, and change nothing else."""
    from cassis_segmenter.batch.folders import Route
    from cassis_segmenter.batch.run import Runner

    started = time.monotonic()
    options = Options(
        profile=profile,
        sentence_type=sentence_type,
        views=view or (),
        skip_segments=skip_segment or (),
        tables=tables,
        existing=existing,
        non_sentences=non_sentences,
    )
    route = Route(source, output)
    ignored: list[Path] = []
    total = sum(1 for _ in route.items(ignored))
    if not total:
        raise InputError(f"{source} holds no .xmi or .xml file; `split` reads plain text")
    runner = Runner(common.load_segmenter(model, device, window, batch_size), route, options)

    counts = Counter(ignored=len(ignored))
    with common.progress_bar() as bar:
        for result in bar.track(runner.run(route.items()), total, description="Annotating"):
            outcome = result.outcome
            counts[outcome.status] += 1
            counts.update(sentences=outcome.sentences, non_sentences=outcome.non_sentences)
            if result.message and outcome.status != "ignored":
                level = "error" if outcome.status == "failed" else "note"
                say(f"{level}: {result.source}: {result.message}")
    others = "".join(
        f", {counts[key]} {what}" for key, what in _OTHER_STATUSES.items() if counts[key]
    )
    seconds = time.monotonic() - started
    say(
        f"Files: {counts['annotated']} annotated{others}. Wrote {counts['sentences']} sentences "
        f"and {counts['non_sentences']} non-sentences to {output} in {seconds:.1f} s."
    )
    if counts["failed"]:
        raise typer.Exit(1)

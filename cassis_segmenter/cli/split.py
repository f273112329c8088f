"""`cassis-segment split`"""

import io
import json
import sys
from collections.abc import Iterator
from itertools import tee
from pathlib import Path
from typing import Annotated, Literal, cast

import typer

from cassis_segmenter.cli import common
from cassis_segmenter.document import Segmentation, as_pairs, in_order
from cassis_segmenter.errors import InputError


def split(
    source: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="A text, .jsonl or .csv file; - is standard input."),
    ],
    output_format: Annotated[
        Literal["text", "jsonl"], typer.Option("--format", help="For a person or for a program.")
    ] = "text",
    input_format: Annotated[
        Literal["auto", "text", "jsonl", "csv"],
        typer.Option(help="auto goes by the file's extension."),
    ] = "auto",
    text_column: common.TextColumn = None,
    id_column: common.IdColumn = None,
    model: common.Model = common.DEFAULT_MODEL,
    device: common.Device = "auto",
    window: common.Window = "stride",
    batch_size: common.BatchSize = None,
) -> None:
    """Print the sentences of a plain text, or of each note in JSON lines or CSV."""
    from cassis_segmenter.corpus.notes import Note, Notes

    failed = False

    def documents(notes: Notes) -> Iterator[Note]:
        """A file that breaks off still gives the results for the notes before that."""
        nonlocal failed
        try:
            for note in notes:
                if isinstance(note, InputError):
                    common.say(f"error: {note}")
                    failed = True
                else:
                    yield note
        except InputError as error:
            common.say(f"error: {error}")
            failed = True

    piped = str(source) == "-"
    with cast(io.BufferedReader, sys.stdin.buffer) if piped else source.open("rb") as stream:
        notes = Notes(stream, str(source), input_format, text_column, id_column)
        many = notes.layout != "text"
        segmenter = common.load_segmenter(model, device, window, batch_size)
        named, texts = tee(documents(notes))
        results = segmenter.segment_many(text for _, text in texts)
        for found, (name, text) in zip(results, named, strict=True):
            if output_format == "jsonl":
                shown = json.dumps({"id": name} | as_pairs(found)) + "\n"
            else:
                shown = (f"# {name}\n" if many else "") + _readable(text, found) + "\n" * many
            sys.stdout.buffer.write(shown.encode("utf-8", "replace"))
    sys.stdout.buffer.flush()
    if failed:
        raise typer.Exit(1)


def _readable(text: str, found: Segmentation) -> str:
    """A sentence a line. A NonSentence keeps its lines, each behind a bar."""
    lines = []
    for span, is_sentence in in_order(found):
        covered = text[span.begin : span.end]
        if is_sentence:
            lines.append(" ".join(covered.split()))
        else:
            lines += [f"  │ {line}".rstrip() for line in covered.splitlines()]
    return "".join(line + "\n" for line in lines)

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
from cassis_segmenter.corpus.jsonl import records, text_of
from cassis_segmenter.document import Segmentation, as_pairs, in_order
from cassis_segmenter.errors import InputError
from cassis_segmenter.files import decode_text


def split(
    source: Annotated[
        Path, typer.Argument(metavar="FILE", help="A text or .jsonl file; - is standard input.")
    ],
    output_format: Annotated[
        Literal["text", "jsonl"], typer.Option("--format", help="For a person or for a program.")
    ] = "text",
    input_format: Annotated[
        Literal["auto", "text", "jsonl"], typer.Option(help="auto goes by the file's extension.")
    ] = "auto",
    model: common.Model = common.DEFAULT_MODEL,
    device: common.Device = "auto",
    window: common.Window = "stride",
    batch_size: common.BatchSize = None,
) -> None:
    """Print the sentences of a plain text, or of each {"id", "text"} line of a .jsonl file."""
    by_suffix = source.suffix.lower() in (".jsonl", ".ndjson")
    many = input_format == "jsonl" or (input_format == "auto" and by_suffix)
    failed = False

    def documents(stream: io.BufferedReader) -> Iterator[tuple[object, str]]:
        nonlocal failed
        if not many:
            yield source.name, decode_text(stream.read(), str(source))
            return
        for where, record in records(stream, str(source)):
            try:
                if isinstance(record, InputError):
                    raise record
                yield record["id"], text_of(record, where)
            except InputError as error:
                common.say(f"error: {error}")
                failed = True

    piped = str(source) == "-"
    with cast(io.BufferedReader, sys.stdin.buffer) if piped else source.open("rb") as stream:
        segmenter = common.load_segmenter(model, device, window, batch_size)
        named, texts = tee(documents(stream))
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

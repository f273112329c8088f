"""`cassis-segment typesystem`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from cassis_segmenter.cli import common
from cassis_segmenter.files import write_atomically
from cassis_segmenter.uima.options import Options, Profile


def typesystem(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Descriptors to merge in.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file, in place of standard output.")
    ] = None,
    profile: Annotated[
        Profile, typer.Option(help="auto goes by the given files; with none it is both.")
    ] = "auto",
    sentence_type: common.SentenceType = None,
    non_sentences: common.NonSentences = True,
) -> None:
    """Print the types that `annotate` writes, merged with your type systems."""
    from cassis_segmenter.uima.annotator import declare_written
    from cassis_segmenter.uima.typesystem import Descriptor

    merged = Descriptor()
    for path in files or ():
        merged.merge_file(path)
    options = Options(profile=profile, sentence_type=sentence_type, non_sentences=non_sentences)
    data = declare_written(merged, options).to_bytes()
    if output:
        write_atomically(output, data)
    else:
        sys.stdout.buffer.write(data)

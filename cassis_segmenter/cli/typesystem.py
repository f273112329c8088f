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
    from cassis_segmenter.uima.annotator import profiles_for
    from cassis_segmenter.uima.typesystem import Descriptor, written_types

    merged = Descriptor()
    for path in files or ():
        merged.merge_file(path)
    if profile == "auto" and not files and not sentence_type:
        profile = "both"
    options = Options(profile=profile, sentence_type=sentence_type)
    profiles = profiles_for([merged.hierarchy().supertypes], options)
    data = merged.declare(written_types(profiles, sentence_type, non_sentences)).to_bytes()
    if output:
        write_atomically(output, data)
    else:
        sys.stdout.buffer.write(data)

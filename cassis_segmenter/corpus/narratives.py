"""The published files of DNLT-BP: `STORY/GROUP/SPEAKER_….txt`, with " . " after each sentence."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from cassis_segmenter.corpus.pieces import Piece, to_example
from cassis_segmenter.document import Example
from cassis_segmenter.errors import InputError
from cassis_segmenter.files import read_text

_MARK = re.compile(r"(?<!\S)\.(?!\S)")


def read_narratives(path: Path) -> Iterator[Example]:
    """The transcripts of a file or folder tree, without their marks. An id is the path's end."""
    found = [path] if path.is_file() else sorted(path.rglob("*"))
    files = [file for file in found if file.suffix.lower() == ".txt" and file.name[0].isdecimal()]
    if not files:
        raise InputError(f"{path} holds no transcript with a name like 12_Dog.txt")
    for file in files:
        sentences = filter(None, (" ".join(part.split()) for part in _MARK.split(read_text(file))))
        pieces = [Piece(" " * bool(number), text) for number, text in enumerate(sentences)]
        if not pieces:
            raise InputError(f"{file} is empty")
        yield to_example("/".join(file.absolute().with_suffix("").parts[-3:]), pieces)


def story_of(example: Example) -> str:
    return PurePosixPath(example.id).parts[0].capitalize()


def speaker_of(example: Example) -> str:
    """Speakers are numbered within a story. Some told it twice."""
    return f"{story_of(example)}-{PurePosixPath(example.id).name.partition('_')[0]}"

"""The project's own labelled notes, which `adapt` scores on and mixes in."""

from pathlib import Path
from typing import Literal

from cassis_segmenter.corpus.gold import read_gold
from cassis_segmenter.document import Example

_PACKAGE = Path(__file__).parent.parent
# In a wheel the notes lie in the package, in a checkout beside it.
_FOLDERS = (_PACKAGE / "notes", _PACKAGE.parent / "corpus" / "notes")


def general_notes(part: Literal["train", "dev"]) -> list[Example]:
    return list(read_gold(next(filter(Path.is_dir, _FOLDERS), _FOLDERS[0]) / part))

"""A note, and what the review found in it. Offsets are code points."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from cassis_segmenter.document import Example, Segmentation


class Reference(NamedTuple):
    """Spans to compare with. A CAS without any NonSentence may never have been told of tables."""

    origin: Literal["gold", "CAS"]
    example: Example
    knows_tables: bool = True


@dataclass(frozen=True, slots=True)
class Note:
    """`name` is for the page. `place` is for messages, and holds nothing read from an export."""

    id: str
    name: str
    place: str
    text: str
    reference: Reference | None = None


class Doubt(NamedTuple):
    """A run of tokens within one span, and the lowest probability of their tags."""

    begin: int
    end: int
    chance: float


class Difference(NamedTuple):
    """What starts at an offset on each side: a sentence (True), a NonSentence, or nothing."""

    at: int
    model: bool | None
    reference: bool | None


@dataclass(frozen=True, slots=True)
class Finding:
    note: Note
    found: Segmentation
    doubts: tuple[Doubt, ...]
    differences: tuple[Difference, ...]

"""Comparing predicted spans with gold. Scores are counts, which add up over documents."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

from cassis_segmenter.document import Example, Segmentation, Span, join_adjacent

ENDINGS = ("stop", "letter_or_digit", "other_mark")
SEPARATIONS = ("newline", "same_line")


@dataclass(frozen=True, slots=True)
class Counts:
    right: int = 0
    predicted: int = 0
    gold: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.right + other.right, self.predicted + other.predicted, self.gold + other.gold
        )

    @classmethod
    def of(cls, predicted: Set[object], gold: Set[object]) -> "Counts":
        return cls(len(predicted & gold), len(predicted), len(gold))

    @property
    def f1(self) -> float:
        """In percent; 100 if there was nothing to find and nothing was found."""
        total = self.predicted + self.gold
        return 200 * self.right / total if total else 100.0


def _outside(spans: Iterable[Span], ignored: Sequence[Span]) -> set[Span]:
    ends = [span.end for span in ignored]

    def clear(span: Span) -> bool:
        nearest = bisect_right(ends, span.begin)
        return nearest == len(ends) or ignored[nearest].begin >= span.end

    return set(filter(clear, spans))


def _characters(text: str, spans: Iterable[Span]) -> set[int]:
    return {at for span in spans for at in range(span.begin, span.end) if not text[at].isspace()}


def _ending(character: str) -> str:
    return ENDINGS[0 if character in ".!?" else 1 if character.isalnum() else 2]


def _separation(text: str, end: int) -> str:
    while end < len(text) and text[end].isspace() and text[end] not in "\r\n":
        end += 1
    return SEPARATIONS[0 if end == len(text) or text[end] in "\r\n" else 1]


def compare(example: Example, found: Segmentation) -> dict[str, Counts]:
    """One document's counts by measure. Spans that touch ignored text count on neither side."""
    text, ignored = example.text, example.ignored
    predicted, gold = _outside(found.sentences, ignored), set(example.gold.sentences)
    tables = join_adjacent(text, found.non_sentences)
    starts = _outside((Span(span.begin, span.begin + 1) for span in found.sentences), ignored)
    counts = {
        "sentences": Counts.of(predicted, gold),
        "boundaries": Counts.of({span.begin for span in starts}, {span.begin for span in gold}),
        "non_sentences": Counts.of(_outside(tables, ignored), set(example.gold.non_sentences)),
        "non_sentence_characters": Counts.of(
            _characters(text, tables) - _characters(text, ignored),
            _characters(text, example.gold.non_sentences),
        ),
    } | dict.fromkeys(ENDINGS + SEPARATIONS, Counts())
    for span in gold:
        for group in (_ending(text[span.end - 1]), _separation(text, span.end)):
            counts[group] += Counts(right=span in predicted, gold=1)
    return counts


def total_counts(
    examples: Iterable[Example], found: Iterable[Segmentation], measure: str = "sentences"
) -> Counts:
    """One measure of `compare`, over all documents."""
    return sum((compare(*pair)[measure] for pair in zip(examples, found, strict=True)), Counts())

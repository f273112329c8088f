"""Turning the spans of a gold file into a checked example."""

from collections.abc import Iterable
from itertools import pairwise

from cassis_segmenter.document import Example, Segmentation, Span, join_adjacent, trim_all
from cassis_segmenter.errors import InputError

Ranges = Iterable[tuple[int, int]]


def checked(text: str, ranges: Ranges, where: str) -> list[Span]:
    """Trimmed and sorted, without repeats."""
    unique = set(ranges)
    for begin, end in unique:
        if not 0 <= begin <= end <= len(text):
            raise InputError(
                f"{where}: the span {begin}-{end} is not within the text's {len(text)} characters"
            )
    return sorted(set(trim_all(text, unique)))


def make_example(
    name: str, text: str, where: str, sentences: Ranges, tables: Ranges = (), ignored: Ranges = ()
) -> Example:
    """Text outside all spans becomes NonSentence.

    A sentence that lies within a NonSentence is one of its rows, and is read as that NonSentence.
    """
    unsure = list(join_adjacent(text, checked(text, ignored, where)))
    blocks = join_adjacent(text, checked(text, tables, where))
    kept = []
    for span in checked(text, sentences, where):
        if any(span.begin < other.end and other.begin < span.end for other in unsure):
            unsure.append(span)
        elif not any(block.begin <= span.begin and span.end <= block.end for block in blocks):
            kept.append(span)
    for first, second in pairwise(kept):
        if second.begin < first.end:
            raise InputError(
                f"{where}: the sentences {first.begin}-{first.end} and {second.begin}-{second.end} "
                "overlap"
            )
    merged = join_adjacent(text, sorted(unsure))
    covered = [Span(0, 0), *sorted([*kept, *merged]), Span(len(text), len(text))]
    rest = trim_all(text, ((first.end, second.begin) for first, second in pairwise(covered)))
    for edge in (edge for span in set(rest) - set(blocks) for edge in (span.begin, span.end)):
        if 0 < edge < len(text) and text[edge - 1 : edge + 1].isalnum():
            raise InputError(
                f"{where}: a span leaves out part of the word at {edge}; was the text changed "
                "after labelling, or do the offsets count something else?"
            )
    return Example(name, text, Segmentation(tuple(kept), tuple(rest)), merged)

"""Spans and labelled text. Offsets are code points, with the end exclusive."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True, order=True, slots=True)
class Span:
    """The characters `text[begin:end]`.

    `confidence` is the lowest probability among the model's decisions that make the span.
    It takes no part in comparisons.
    """

    begin: int
    end: int
    confidence: float = field(default=1.0, compare=False)


@dataclass(frozen=True, slots=True)
class Segmentation:
    """Sorted, trimmed, disjoint spans that hold every non-blank character of a text."""

    sentences: tuple[Span, ...] = ()
    non_sentences: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True)
class Example:
    """A text with its right spans. Text in `ignored` counts in neither loss nor score."""

    id: str
    text: str
    gold: Segmentation
    ignored: tuple[Span, ...] = ()


def trim(text: str, begin: int, end: int) -> Span | None:
    """The range without its blank edges, or None if it is all blank."""
    covered = text[begin:end].lstrip()
    if not covered:
        return None
    begin = min(end, len(text)) - len(covered)
    return Span(begin, begin + len(covered.rstrip()))


def trim_all(text: str, ranges: Iterable[tuple[int, int]]) -> list[Span]:
    """The ranges that are not blank, trimmed and sorted."""
    return sorted(span for begin, end in ranges if (span := trim(text, begin, end)))


def join_adjacent(text: str, spans: Iterable[Span]) -> tuple[Span, ...]:
    """Join sorted spans that overlap or have only white space between them."""
    joined: list[Span] = []
    for span in spans:
        if joined and not text[joined[-1].end : span.begin].strip():
            joined[-1] = Span(joined[-1].begin, max(span.end, joined[-1].end))
        else:
            joined.append(span)
    return tuple(joined)


def in_order(segmentation: Segmentation) -> list[tuple[Span, bool]]:
    """All spans in text order, each with whether it is a sentence."""
    return sorted(
        [(span, True) for span in segmentation.sentences]
        + [(span, False) for span in segmentation.non_sentences],
        key=lambda item: item[0].begin,
    )


def as_pairs(segmentation: Segmentation) -> dict[str, list[list[int]]]:
    """The JSON form of a segmentation."""
    return {
        "sentences": [[span.begin, span.end] for span in segmentation.sentences],
        "non_sentences": [[span.begin, span.end] for span in segmentation.non_sentences],
    }

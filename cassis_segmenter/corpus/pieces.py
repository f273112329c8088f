"""Labelled text as a list of pieces, which can be edited without minding offsets."""

from collections.abc import Iterable
from typing import NamedTuple

from cassis_segmenter.document import Example, Segmentation, Span, join_adjacent

SENTENCE, NON_SENTENCE, IGNORED = range(3)


class Piece(NamedTuple):
    """One span's text, and the white space before it."""

    gap: str
    text: str
    kind: int = SENTENCE


def to_pieces(example: Example) -> list[Piece]:
    groups = (example.gold.sentences, example.gold.non_sentences, example.ignored)
    pieces, position = [], 0
    for span, kind in sorted((span, kind) for kind, spans in enumerate(groups) for span in spans):
        gap, text = example.text[position : span.begin], example.text[span.begin : span.end]
        pieces.append(Piece(gap, text, kind))
        position = span.end
    return pieces


def to_example(name: str, pieces: Iterable[Piece]) -> Example:
    groups: tuple[list[Span], ...] = ([], [], [])
    parts, position = [], 0
    for gap, text, kind in pieces:
        begin = position + len(gap) + len(text) - len(text.lstrip())
        if text.strip():
            groups[kind].append(Span(begin, begin + len(text.strip())))
        parts += [gap, text]
        position += len(gap) + len(text)
    whole = "".join(parts)
    gold = Segmentation(tuple(groups[SENTENCE]), join_adjacent(whole, groups[NON_SENTENCE]))
    return Example(name, whole, gold, tuple(groups[IGNORED]))

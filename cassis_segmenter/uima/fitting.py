"""Fitting the model's spans to a CAS's segments, divisions and tokens. Pure, and in code points."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from cassis_segmenter.document import Segmentation, Span, in_order, trim, trim_all

_LINE_BREAK = re.compile("[\n\r\v\f\x85\u2028\u2029]")


class Segment(NamedTuple):
    begin: int
    end: int
    id: str | None


class Placed(NamedTuple):
    """A span, and the innermost Segment that holds it."""

    begin: int
    end: int
    segment: Segment | None


@dataclass(frozen=True, kw_only=True)
class Zones:
    """No span crosses the edge of a Segment or a Div, and none ends inside a token.

    Where a Segment or a Div itself cuts a token, its edge wins.
    """

    segments: Sequence[Segment] = ()
    divisions: Sequence[tuple[int, int]] = ()
    tokens: Sequence[tuple[int, int]] = ()


class _Tokens:
    def __init__(self, text: str, tokens: Iterable[tuple[int, int]]) -> None:
        self._begins: list[int] = []
        self._ends: list[int] = []
        for begin, end in sorted(tokens):
            if begin < end and (text[begin].isspace() or text[end - 1].isspace()):
                span = trim(text, begin, end) or Span(0, 0)
                begin, end = span.begin, span.end
            if begin == end:
                continue
            if self._ends and begin < self._ends[-1]:
                self._begins[-1] = min(self._begins[-1], begin)
                self._ends[-1] = max(self._ends[-1], end)
            else:
                self._begins.append(begin)
                self._ends.append(end)

    def free(self, position: int) -> int:
        """`position`, or the end of the token that it lies inside."""
        index = bisect_right(self._ends, position)
        inside = index < len(self._ends) and self._begins[index] < position
        return self._ends[index] if inside else position


def _cut(text: str, found: Segmentation, zones: Zones, tokens: _Tokens) -> list[tuple[Span, bool]]:
    kinds = {tokens.free(span.begin): is_sentence for span, is_sentence in in_order(found)}
    ranges = [*(segment[:2] for segment in zones.segments), *zones.divisions]
    edges = {edge for zone in ranges for edge in zone}
    spans: list[tuple[Span, bool]] = []
    is_sentence, in_table = True, False
    for begin, end in pairwise(sorted({0, *kinds, *edges, len(text)})):
        is_sentence = kinds.get(begin, is_sentence)
        in_table = in_table and begin not in edges
        if span := trim(text, begin, end):
            if in_table and not is_sentence:  # a token swallowed the sentence between two tables
                span = Span(spans.pop()[0].begin, span.end)
            spans.append((span, is_sentence))
            in_table = not is_sentence
    return spans


def _rows(text: str, table: Span, tokens: _Tokens) -> Iterator[Span]:
    breaks = (match.start() for match in _LINE_BREAK.finditer(text, table.begin, table.end))
    cuts = [table.begin, *(at for at in breaks if tokens.free(at) == at), table.end]
    for row in trim_all(text, pairwise(cuts)):
        if any(map(str.isalnum, text[row.begin : row.end])):
            yield row


def fit(
    text: str, found: Segmentation, zones: Zones, *, skip: Collection[str], table_rows: bool
) -> tuple[list[Placed], list[Placed]]:
    """The sentences and the non-sentences to write, without those in a Segment to `skip`.

    With `table_rows`, each row of a NonSentence that has a letter or a digit is a sentence too.
    """
    tokens = _Tokens(text, zones.tokens)
    waiting = sorted(zones.segments, key=lambda each: (each.begin, -each.end))[::-1]
    around: list[Segment] = []
    sentences: list[Placed] = []
    tables: list[Placed] = []
    for span, is_sentence in _cut(text, found, zones, tokens):
        while waiting and waiting[-1].begin <= span.begin:
            around.append(waiting.pop())
        around = [segment for segment in around if segment.end >= span.end]
        if any(segment.id in skip for segment in around):
            continue
        segment = around[-1] if around else None
        (sentences if is_sentence else tables).append(Placed(span.begin, span.end, segment))
        if table_rows and not is_sentence:
            sentences += [Placed(r.begin, r.end, segment) for r in _rows(text, span, tokens)]
    return sentences, tables

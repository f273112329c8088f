"""Where the model's spans and a reference's start differently."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from cassis_segmenter.document import Segmentation, Span, in_order, trim_all
from cassis_segmenter.review.findings import Difference, Reference
from cassis_segmenter.segment.tokens import LINE_BREAKS


def rows_of(text: str, table: Span) -> list[Span]:
    """Its lines that are not blank."""
    breaks = (at for at in range(table.begin, table.end) if text[at] in LINE_BREAKS)
    return trim_all(text, pairwise([table.begin, *breaks, table.end]))


def find_differences(found: Segmentation, reference: Reference) -> tuple[Difference, ...]:
    """Both sides cover all the text, so their starts say everything. Ignored text has none."""
    example = reference.example
    ours, theirs = (
        {span.begin: is_sentence for span, is_sentence in in_order(side)}
        for side in (found, example.gold)
    )
    agreed = [] if reference.knows_tables else list(_tables_of_rows(found, reference))
    return tuple(
        Difference(at, ours.get(at), theirs.get(at))
        for at in sorted(ours.keys() | theirs.keys())
        if ours.get(at) != theirs.get(at)
        and not _touching(example.ignored, at, at + 1)
        and not _touching(agreed, at, at + 1)
    )


def _tables_of_rows(found: Segmentation, reference: Reference) -> Iterator[Span]:
    """The model's tables in which the reference has no sentence but whole rows."""
    example = reference.example
    for table in found.non_sentences:
        sentences = _touching(example.gold.sentences, table.begin, table.end)
        if set(sentences) <= set(rows_of(example.text, table)):
            yield table


def _touching(spans: Sequence[Span], begin: int, end: int) -> Sequence[Span]:
    """`spans` are sorted and disjoint."""
    first = bisect_right(spans, begin, key=lambda span: span.end)
    return spans[first : bisect_left(spans, end, key=lambda span: span.begin)]

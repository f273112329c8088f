"""The places in a text at which the model is unsure."""

from cassis_segmenter.review.findings import Doubt
from cassis_segmenter.segment.encoding import Encoded
from cassis_segmenter.segment.tags import Tagging, span_starts

DOUBTFUL = 0.9  # a tag with a lower probability is in doubt


def find_doubts(text: Encoded, tagging: Tagging) -> tuple[Doubt, ...]:
    """Neighbouring tokens of one span are one place, so a doubtful table row counts once."""
    starts = set(span_starts(tagging.tags).tolist())
    doubts: list[Doubt] = []
    previous = None
    for unit in (tagging.chances < DOUBTFUL).nonzero()[0].tolist():
        doubt = Doubt(int(text.begins[unit]), int(text.ends[unit]), float(tagging.chances[unit]))
        if previous == unit - 1 and unit not in starts:
            before = doubts.pop()
            doubt = Doubt(before.begin, doubt.end, min(before.chance, doubt.chance))
        doubts.append(doubt)
        previous = unit
    return tuple(doubts)

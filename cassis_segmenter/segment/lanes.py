"""Cutting a long text into overlapping lanes that are walked side by side, and joining them.

A walk has one window in flight, so one long document would leave a batch empty. Where the lanes
lie depends on the text alone.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from cassis_segmenter.segment.encoding import Encoded
from cassis_segmenter.segment.tags import BEGIN, Tagging

_WINDOWS_PER_LANE = 32


def plan_lanes(units: int, window_size: int) -> list[tuple[int, int]]:
    """Ranges of units. Neighbours overlap by one window."""
    count = max(1, units // (_WINDOWS_PER_LANE * window_size))
    seams = [units * index // count for index in range(count + 1)]
    return [(start, min(units, stop + window_size)) for start, stop in pairwise(seams)]


def cut_lane(text: Encoded, start: int, stop: int) -> Encoded:
    units = slice(start, stop)
    offsets = text.offsets[start : stop + 1]
    return Encoded(text.begins[units], text.ends[units], offsets, text.ids, text.layout)


def join_lanes(ranges: Sequence[tuple[int, int]], lanes: Sequence[Tagging]) -> Tagging:
    """Change lanes at the sentence start, nearest the middle of their overlap, that both found."""
    tags, chances = np.empty(ranges[-1][1], np.int8), np.empty(ranges[-1][1], np.float32)
    filled = 0
    for (start, stop), lane in zip(ranges, lanes, strict=True):
        overlap = filled - start
        change = middle = overlap // 2
        agreed = np.flatnonzero((tags[start:filled] == BEGIN) & (lane.tags[:overlap] == BEGIN))
        # A lane's first unit only looks like a start, having nothing to its left.
        if len(agreed := agreed[agreed > 0]):
            change = int(agreed[np.abs(agreed - middle).argmin()])
        tags[start + change : stop] = lane.tags[change:]
        chances[start + change : stop] = lane.chances[change:]
        filled = stop
    return Tagging(tags, chances)

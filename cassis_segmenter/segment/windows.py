"""The dynamic sliding window: where the next window starts, and which tags are final.

A walk is a generator. It yields a window, is sent the tag probabilities of that window's units,
and returns the segmentation when the text is done.
"""

from collections.abc import Callable, Generator

import numpy as np

from cassis_segmenter.document import Segmentation
from cassis_segmenter.segment.arrays import Floats, Ints
from cassis_segmenter.segment.encoding import Encoded, Window
from cassis_segmenter.segment.tags import BEGIN, OUTSIDE, decode, to_segmentation

Walk = Generator[Window, Floats, Segmentation]

# The last eighth of a window has seen too little of what follows to be trusted.
_MARGIN = 8


class _Decisions:
    def __init__(self, text: Encoded) -> None:
        self._text = text
        self.tags = np.empty(len(text), np.int8)
        self._chances = np.empty(len(text), np.float32)

    def put(self, start: int, tags: Ints, chances: Floats) -> None:
        self.tags[start : start + len(tags)] = tags
        self._chances[start : start + len(tags)] = chances[np.arange(len(tags)), tags]

    def open_at(self, start: int, chances: Floats) -> Floats:
        """Give the first unit of a window the probability with which it was found to start one.

        With nothing to its left, the model could only be sure of it.
        """
        if start:
            chances = chances.copy()
            chances[0, BEGIN] = min(chances[0, BEGIN], self._chances[start])
        return chances

    def finish(self) -> Segmentation:
        return to_segmentation(self._text, self.tags, self._chances)


def stride(text: Encoded, size: int) -> Walk:
    """Keep all that a window has safely finished, and start the next at the sentence after it.

    Where no sentence starts, the next window overlaps this one and goes on with the same span.
    """
    decisions = _Decisions(text)
    start = done = 0
    while done < len(text):
        window = text.window(start, size)
        if window.stop <= done:  # the overlap left no room for a unit of many pieces
            start = done
            window = text.window(start, size)
            previous = int(decisions.tags[done - 1])
        elif start < done:
            previous = int(decisions.tags[done - 1])
        else:
            previous = OUTSIDE
        chances = (yield window)[done - start :]
        tags = decode(chances, previous)
        if start == done:
            chances = decisions.open_at(start, chances)
        decisions.put(done, tags, chances)
        if window.stop == len(text):
            break
        margin = (window.stop - start) // _MARGIN
        safe = max(1, len(tags) - margin)
        begins = np.flatnonzero(tags[1:safe] == BEGIN)
        if len(begins):
            start = done = done + 1 + int(begins[-1])
        else:
            done += safe
            start = done - max(1, margin)
    return decisions.finish()


def paper(text: Encoded, size: int) -> Walk:
    """Algorithm 1 of Xu et al. (2024): keep one sentence a window, then move to the second B.

    With no second B, the next `size` rows are tagged and appended. At the end of the text, which
    the paper leaves open, everything tagged is kept.
    """
    decisions = _Decisions(text)
    start = 0
    while start < len(text):
        stop, previous = start, OUTSIDE
        begins: list[int] = []
        while len(begins) < 2 and stop < len(text):
            window = text.window(stop, size)
            chances = yield window
            tags = decode(chances, previous)
            decisions.put(
                stop, tags, decisions.open_at(start, chances) if stop == start else chances
            )
            begins += (stop + np.flatnonzero(tags == BEGIN)[:2]).tolist()
            stop, previous = window.stop, int(tags[-1])
        start = begins[1] if len(begins) > 1 else len(text)
    return decisions.finish()


WALKS: dict[str, Callable[[Encoded, int], Walk]] = {"stride": stride, "paper": paper}

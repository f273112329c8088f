"""The dynamic sliding window: where the next window starts, and which tags are final.

A walk is a generator. It yields a window, is sent the tag probabilities of that window's units,
and returns the tags when the text is done.
"""

from collections.abc import Callable, Generator

import numpy as np

from cassis_segmenter.segment.arrays import Floats, Ints
from cassis_segmenter.segment.encoding import Encoded, Window
from cassis_segmenter.segment.tags import BEGIN, Tagging, decode

Walk = Generator[Window, Floats, Tagging]

# The last eighth of a window has seen too little of what follows to be trusted.
_MARGIN = 8


def _blank(text: Encoded) -> Tagging:
    return Tagging(np.empty(len(text), np.int8), np.ones(len(text), np.float32))


def _decide(result: Tagging, start: int, chances: Floats, *, opening: bool) -> Ints:
    """Tag the units from `start` on. `opening` is whether a sentence was found to start there."""
    tags = decode(chances, None if opening else int(result.tags[start - 1]))
    chosen = chances[np.arange(len(tags)), tags]
    if opening:  # with nothing to its left, the model can only be sure of this one
        chosen[0] = min(chosen[0], result.chances[start])
    result.tags[start : start + len(tags)] = tags
    result.chances[start : start + len(tags)] = chosen
    return tags


def stride(text: Encoded, size: int) -> Walk:
    """Keep all that a window has safely finished, and start the next at the sentence after it.

    Where no sentence starts, the next window overlaps this one and goes on with the same span.
    """
    result = _blank(text)
    start = done = 0
    while done < len(text):
        opening = start == done
        window = text.window(start, size)
        if window.stop <= done:  # the overlap left no room for a unit of many pieces
            window = text.window(done, size)
        chances = yield window
        tags = _decide(result, done, chances[done - window.start :], opening=opening)
        if window.stop == len(text):
            break
        margin = len(chances) // _MARGIN
        safe = max(1, len(tags) - margin)
        begins = np.flatnonzero(tags[1:safe] == BEGIN)
        if len(begins):
            start = done = done + 1 + int(begins[-1])
        else:
            done += safe
            start = done - max(1, margin // 2)
    return result


def paper(text: Encoded, size: int) -> Walk:
    """Algorithm 1 of Xu et al. (2024): keep one sentence a window, then move to the second B.

    With no second B, the next `size` rows are tagged and appended. At the end of the text, which
    the paper leaves open, everything tagged is kept.
    """
    result = _blank(text)
    start = 0
    while start < len(text):
        stop = start
        begins: list[int] = []
        while len(begins) < 2 and stop < len(text):
            window = text.window(stop, size)
            tags = _decide(result, stop, (yield window), opening=stop == start)
            begins += (stop + np.flatnonzero(tags == BEGIN)[:2]).tolist()
            stop = window.stop
        start = begins[1] if len(begins) > 1 else len(text)
    return result


WALKS: dict[str, Callable[[Encoded, int], Walk]] = {"stride": stride, "paper": paper}

"""B, I and O tags: from spans, from scores, and back to spans."""

from typing import NamedTuple

import numpy as np

from cassis_segmenter.document import Example, Segmentation, Span
from cassis_segmenter.segment.arrays import Floats, Ints
from cassis_segmenter.segment.encoding import Encoded

BEGIN, INSIDE, OUTSIDE = range(3)
UNLABELLED = -100

# In nats. It keeps a table from flickering into sentences and back; chosen on the dev notes.
SWITCH_COST = 2.0


class Tagging(NamedTuple):
    """Each unit's tag, and the probability that the model gave it."""

    tags: Ints
    chances: Floats


def probabilities(logits: Floats) -> Floats:
    """Softmax over the last axis."""
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    normalised: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return normalised


def decode(chances: Floats, previous: int | None = None) -> Ints:
    """The likeliest tags in which no I follows an O, with a cost for going into or out of O.

    `previous` is the tag before the first. Without one, a span starts here.
    """
    tags: Ints = chances.argmax(axis=1)
    continues = previous is not None or tags[0] == BEGIN
    if continues and previous != OUTSIDE and tags.max() < OUTSIDE:
        return tags
    return _viterbi(np.log(np.maximum(chances, 1e-30)), previous)


def _viterbi(scores: Floats, previous: int | None) -> Ints:
    # B and I allow the same successors, so two states are enough: in a sentence, or outside.
    begin, go_on, leave = scores[0].tolist()
    if previous is None:
        first, inside, outside = BEGIN, begin, leave
    elif previous == OUTSIDE:
        first, inside, outside = BEGIN, begin - SWITCH_COST, leave
    else:
        first = BEGIN if begin >= go_on else INSIDE
        inside, outside = max(begin, go_on), leave - SWITCH_COST
    steps = []  # the tag of a unit in a sentence; whether each state was switched to
    for begin, go_on, leave in scores[1:].tolist():
        staying = inside + (begin if begin >= go_on else go_on)
        entering, leaving = outside + begin - SWITCH_COST, inside - SWITCH_COST
        entered, left = entering > staying, leaving > outside
        steps.append((BEGIN if entered or begin >= go_on else INSIDE, entered, left))
        inside, outside = entering if entered else staying, (leaving if left else outside) + leave
    tags = []
    in_sentence = inside >= outside
    for tag, entered, left in reversed(steps):
        tags.append(tag if in_sentence else OUTSIDE)
        in_sentence = not entered if in_sentence else left
    return np.array([first if in_sentence else OUTSIDE, *reversed(tags)])


def span_starts(tags: Ints) -> Ints:
    """The units at which a sentence or a run of O starts."""
    outside = tags == OUTSIDE
    starts = tags == BEGIN
    starts[1:] |= outside[1:] != outside[:-1]
    starts[:1] = True
    return np.flatnonzero(starts)


def to_segmentation(text: Encoded, tags: Ints, chances: Floats) -> Segmentation:
    """Spans from the units' tags and the probability of each."""
    if not len(text):
        return Segmentation()
    starts = span_starts(tags)
    stops = np.append(starts[1:], len(tags))
    confidence = np.minimum.reduceat(chances, starts)
    confidence[:-1] = np.minimum(confidence[:-1], chances[starts[1:]])

    def spans(chosen: Ints) -> tuple[Span, ...]:
        begins, ends = text.begins[starts[chosen]], text.ends[stops[chosen] - 1]
        return tuple(map(Span, begins.tolist(), ends.tolist(), confidence[chosen].tolist()))

    outside = tags[starts] == OUTSIDE
    return Segmentation(spans(np.flatnonzero(~outside)), spans(np.flatnonzero(outside)))


def to_tags(text: Encoded, example: Example) -> Ints:
    """The units' right tags. A unit belongs to the span in which it begins, if any."""
    tags = np.full(len(text), OUTSIDE, np.int64)

    def units(spans: tuple[Span, ...]) -> list[list[int]]:
        edges = np.array([(span.begin, span.end) for span in spans], np.int64)
        ranges: list[list[int]] = text.begins.searchsorted(edges).tolist()
        return ranges

    for start, stop in units(example.gold.sentences):
        if start < stop:
            tags[start], tags[start + 1 : stop] = BEGIN, INSIDE
    for start, stop in units(example.ignored):
        tags[start:stop] = UNLABELLED
    return tags

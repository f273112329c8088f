"""B, I and O tags: from spans, from scores, and back to spans."""

import numpy as np

from cassis_segmenter.document import Example, Segmentation, Span
from cassis_segmenter.segment.arrays import Floats, Ints
from cassis_segmenter.segment.encoding import Encoded

BEGIN, INSIDE, OUTSIDE = range(3)
UNLABELLED = -100


def probabilities(logits: Floats) -> Floats:
    """Softmax over the last axis."""
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    normalised: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return normalised


def decode(chances: Floats, previous: int = OUTSIDE) -> Ints:
    """The likeliest tags in which no I follows an O. `previous` is the tag before the first."""
    tags: Ints = chances.argmax(axis=1)
    opens_wrongly = previous == OUTSIDE and tags[0] == INSIDE
    if opens_wrongly or ((tags[1:] == INSIDE) & (tags[:-1] == OUTSIDE)).any():
        return _viterbi(np.log(np.maximum(chances, 1e-30)), previous)
    return tags


def _viterbi(scores: Floats, previous: int) -> Ints:
    # B and I allow the same successors, so two states are enough: in a sentence, or outside.
    inside, outside = (-np.inf, 0.0) if previous == OUTSIDE else (0.0, -np.inf)
    steps = []
    for begin, go_on, leave in scores.tolist():
        best = max(inside, outside)
        continues = inside + go_on > best + begin
        steps.append((continues, inside >= outside))
        inside, outside = inside + go_on if continues else best + begin, best + leave
    tags = []
    in_sentence = inside >= outside
    for continues, was_inside in reversed(steps):
        tag = OUTSIDE if not in_sentence else INSIDE if continues else BEGIN
        tags.append(tag)
        in_sentence = tag == INSIDE or was_inside
    return np.array(tags[::-1])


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

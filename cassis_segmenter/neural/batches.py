"""Cutting labelled text into training batches."""

from collections.abc import Iterable, Iterator
from itertools import chain
from random import Random
from typing import NamedTuple

import numpy as np

from cassis_segmenter.document import Example
from cassis_segmenter.segment.arrays import Floats, Ints
from cassis_segmenter.segment.encoding import Batch, Encoded, TextEncoder, Window
from cassis_segmenter.segment.tags import BEGIN, UNLABELLED, to_tags

# A window that is cut off cannot know about its last few tokens.
_UNSURE_TAIL = 4


class Lesson(NamedTuple):
    window: Window
    tags: Ints  # of the whole text


def _windows(text: Encoded, tags: Ints, size: int, starts: str, rng: Random) -> Iterator[Window]:
    """Windows start at gold sentences, as they will at predicted ones, and elsewhere only when a
    span is longer than a window."""
    begins = np.flatnonzero(tags == BEGIN)
    start = 0
    while start < len(text):
        window = text.window(start, size)
        yield window
        within = begins[begins.searchsorted(start, "right") : begins.searchsorted(window.stop)]
        if starts == "sentence" and len(within):
            start = int(within[0])
        elif window.stop == len(text):
            return
        elif len(within):
            start = int(rng.choice(within[-2:].tolist()))
        else:
            start = window.stop - (window.stop - start) // 8


def plan_batches(
    examples: Iterable[Example],
    encoder: TextEncoder,
    size: int,
    starts: str,
    rows: int,
    rng: Random,
) -> list[list[Lesson]]:
    """Shuffled batches of windows of like length, each of about `rows` rows."""
    lessons = []
    for example in examples:
        text = encoder.encode(example.text)
        tags = to_tags(text, example)
        lessons += [Lesson(window, tags) for window in _windows(text, tags, size, starts, rng)]
    # The noise keeps short documents of one corpus from filling whole batches.
    lessons.sort(key=lambda lesson: -lesson.window.length - 24 * rng.random())
    batches: list[list[Lesson]] = []
    filled = rows
    for lesson in lessons:
        if filled >= rows:
            batches.append([])
            filled = 0
        batches[-1].append(lesson)
        filled += lesson.window.length
    rng.shuffle(batches)
    return batches


def class_weights(batches: list[list[Lesson]], balance: float) -> Floats:
    """For each tag, its inverse frequency to the power `balance`; 1 on average over the rows."""
    counts = np.zeros(3)
    if balance:
        for window, tags in chain.from_iterable(batches):
            own = tags[window.start : window.stop]
            counts += np.bincount(own[own != UNLABELLED], minlength=3)
    if not counts.any():
        return np.ones(3, np.float32)
    weights = np.maximum(counts, 1) ** -balance
    scaled: Floats = (weights * counts.sum() / (weights @ counts)).astype(np.float32)
    return scaled


def assemble(lessons: list[Lesson]) -> tuple[Batch, Ints]:
    """The batch, and each row's right tag: [windows, width]."""
    width = max(window.length for window, _ in lessons)
    targets = np.full((len(lessons), width), UNLABELLED, np.int64)
    for index, (window, tags) in enumerate(lessons):
        count = window.stop - window.start
        if window.stop < len(window.text) and count > 2 * _UNSURE_TAIL:
            count -= _UNSURE_TAIL
        targets[index, window.tagged_rows[:count]] = tags[window.start : window.start + count]
    return Batch.of([window for window, _ in lessons], width), targets

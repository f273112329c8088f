from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cassis_segmenter.document import Example, Segmentation, Span
from cassis_segmenter.segment.tags import (
    BEGIN,
    INSIDE,
    OUTSIDE,
    SWITCH_COST,
    UNLABELLED,
    decode,
    probabilities,
    to_segmentation,
    to_tags,
)
from cassis_segmenter.segment.words import WordEncoder


@given(st.integers(0, 10**6), st.integers(1, 6), st.sampled_from([None, BEGIN, INSIDE, OUTSIDE]))
def test_decoding_finds_the_best_allowed_tags(seed, length, previous):
    chances = probabilities(np.random.default_rng(seed).normal(size=(length, 3)) * 3)
    allowed = [
        tags
        for tags in product(range(3), repeat=length)
        if {(OUTSIDE, INSIDE), (None, INSIDE)}.isdisjoint(pairwise((previous, *tags)))
    ]

    def score(tags):
        outside = [tag == OUTSIDE for tag in (previous, *tags) if tag is not None]
        switches = sum(first != second for first, second in pairwise(outside))
        return np.log(chances[range(length), tags]).sum() - SWITCH_COST * switches

    assert tuple(decode(chances, previous)) == max(allowed, key=score)


def test_spans_go_to_tags_and_back_with_their_weakest_decision():
    text = "No pain. -- == Rest now"
    gold = Segmentation((Span(0, 8), Span(15, 23)), (Span(9, 14),))
    encoded = WordEncoder([]).encode(text)
    tags = to_tags(encoded, Example("a", text, gold))
    assert list(tags) == [BEGIN, INSIDE, INSIDE, OUTSIDE, OUTSIDE, BEGIN, INSIDE]
    found = to_segmentation(encoded, tags, np.array([1, 0.9, 1, 1, 1, 0.6, 1]))
    assert found == gold
    assert [span.confidence for span in found.sentences] == pytest.approx([0.9, 0.6])
    assert found.non_sentences[0].confidence == pytest.approx(0.6)


def test_ignored_text_has_no_tags():
    example = Example("a", "Yes. eh hm", Segmentation((Span(0, 4),)), ignored=(Span(5, 10),))
    tags = to_tags(WordEncoder([]).encode(example.text), example)
    assert list(tags) == [BEGIN, INSIDE, UNLABELLED, UNLABELLED]

import textwrap

import numpy as np
import pytest
from hypothesis import given
from strategies import texts

from cassis_segmenter.segment import layout
from cassis_segmenter.segment.lines import find_lines, wrap_widths
from cassis_segmenter.segment.tokens import tokenize
from cassis_segmenter.segment.words import UNKNOWN, WordEncoder


def words(text):
    tokens = tokenize(text)
    return [text[begin:end] for begin, end in zip(tokens.begins, tokens.ends, strict=True)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("BP 120/80.No pain", ["BP", "120", "/", "80", ".", "No", "pain"]),
        ("painNo fever...", ["pain", "No", "fever", "..."]),
        ("cafe\u0301s 👩🏽\u200d⚕️!", ["cafe\u0301s", "👩🏽\u200d⚕️", "!"]),
        (" \r\n", []),
    ],
)
def test_tokens(text, expected):
    assert words(text) == expected


@given(texts)
def test_tokens_hold_every_non_blank_character_once(text):
    assert "".join(words(text)) == "".join(text.split())


@given(texts)
def test_features_are_in_range_and_blind_to_the_kind_of_line_end(text):
    text = text.replace("\r", "")
    features = layout.layout_features(tokenize(text))
    assert (features < layout.VALUES).all()
    for ending in ("\r\n", "\r"):
        other = layout.layout_features(tokenize(text.replace("\n", ending)))
        np.testing.assert_array_equal(features, other)


def test_the_wrap_width_is_found_despite_a_longer_rule():
    prose = "The patient walked unaided to a window and asked about going home on Friday. " * 12
    widths, _ = wrap_widths(find_lines(tokenize("=" * 90 + "\n" + textwrap.fill(prose, 60))))
    assert abs(widths[0] - 60) <= 1


def test_the_vocabulary_ignores_case_and_words_of_one_text(tmp_path):
    WordEncoder.fit(["no fever Smith Smith", "No cough"], size=10).save(tmp_path)
    no, capital_no, name = WordEncoder.load(tmp_path).encode("no NO Smith").ids[:, 0]
    assert no == capital_no != UNKNOWN
    assert name == UNKNOWN

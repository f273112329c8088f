import hashlib
import textwrap

import numpy as np
import pytest
from cas_tools import NOTE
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


def test_the_inputs_of_model_format_1_stay_as_they_are():
    """Stored models were trained on these values. A change to them needs a new format."""
    text = NOTE + "\n\n1. rest\tnow 2. Call | 555-0100\n"
    text += "  the patient walked unaided to the window,\n" * 4
    encoded = WordEncoder.fit([text, text], 999).encode(text)
    values = repr((encoded.ids.tolist(), encoded.layout.tolist()))
    assert hashlib.sha256(values.encode()).hexdigest()[:16] == "63a36077fe815807"


def test_list_numbers_are_told_from_other_numbers():
    text = "1. Give 2.5 mg on day 7. 2. Rest 3) walk"
    tokens = tokenize(text)
    counting = layout.layout_features(tokens)[:, 6] // 5
    assert {int(tokens.begins[at]): counting[at] for at in counting.nonzero()[0]} == {0: 2, 25: 1}

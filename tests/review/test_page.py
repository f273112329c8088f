import re

import numpy as np
from hypothesis import example, given, settings
from review_tools import HOSTILE, Page, reviewed
from strategies import texts

from cassis_segmenter.corpus.spans import make_example
from cassis_segmenter.review.doubts import find_doubts
from cassis_segmenter.review.findings import Note, Reference
from cassis_segmenter.review.page import render
from cassis_segmenter.segment.tags import BEGIN, INSIDE, Tagging

TAGS = """html head meta title style body header h1 h2 p b bdi nav ol ul li a small main article div
span mark"""
ATTRIBUTES = """lang translate charset http-equiv content name class id href aria-label title
data-sure data-label data-code"""


@settings(max_examples=60)
@given(texts.filter(str.strip), texts)
@example(HOSTILE, HOSTILE)
def test_the_page_has_the_text_of_the_note_and_no_markup_from_it(segmenter, text, name):
    gold = Reference("gold", make_example("", text, "", [(0, len(text))]))
    run = reviewed(segmenter, [Note(name, name, "", text, gold)])
    markup = render(run.entries(), run.totals, name).decode()
    page, found = Page(markup), segmenter.segment(text)
    assert page.texts == [text]
    assert page.titles == [f"1. {name}"]
    assert page.sentences == [text[span.begin : span.end] for span in found.sentences]
    assert page.tables == [text[span.begin : span.end] for span in found.non_sentences]
    doubts = run.entries()[0].finding.doubts
    assert page.marks == [text[begin:end] for begin, end, _ in doubts]
    assert page.tags <= set(TAGS.split())
    assert page.attributes <= set(ATTRIBUTES.split())
    assert not re.search("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", markup)


def test_doubts_are_runs_of_tokens_within_a_span(segmenter):
    text = "aa bb cc dd ee ff"
    tags = np.array([BEGIN, INSIDE, INSIDE, BEGIN, INSIDE, INSIDE])
    chances = np.array([1, 0.75, 0.5, 0.625, 0.95, 0.25])
    doubts = find_doubts(segmenter._engine.encoder.encode(text), Tagging(tags, chances))
    marked = [(text[begin:end], chance) for begin, end, chance in doubts]
    assert marked == [("bb cc", 0.5), ("dd", 0.625), ("ff", 0.25)]

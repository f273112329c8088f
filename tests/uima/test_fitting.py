from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st
from strategies import xml_texts

from cassis_segmenter.document import Segmentation, Span, trim_all
from cassis_segmenter.uima.fitting import Segment, Zones, fit


def texts_of(text, found, zones, skip=(), table_rows=True):
    placed = fit(text, found, zones, skip=skip, table_rows=table_rows)
    return [[text[each.begin : each.end] for each in group] for group in placed]


def test_a_boundary_inside_a_token_moves_to_its_end():
    found = Segmentation((Span(0, 8), Span(8, 15)))
    zones = Zones(tokens=[(3, 10)])
    assert texts_of("No pain.He left", found, zones) == [["No pain.He", "left"], []]


def test_only_rows_with_a_letter_or_digit_become_sentences():
    text = "Drug | Dose\r\n-----+-----\r\n  ASA | 81"
    found = Segmentation((), (Span(0, len(text)),))
    assert texts_of(text, found, Zones()) == [["Drug | Dose", "ASA | 81"], [text]]
    assert texts_of(text, found, Zones(), table_rows=False) == [[], [text]]


def test_the_innermost_segment_names_a_sentence_and_any_skipped_one_drops_it():
    text, found = "one two three", Segmentation((Span(0, 13),))
    zones = Zones(segments=[Segment(4, 7, "inner"), Segment(0, 13, "outer")])
    sentences, _ = fit(text, found, zones, skip=(), table_rows=True)
    assert [each.segment.id for each in sentences] == ["outer", "inner", "outer"]
    assert texts_of(text, found, zones, skip=["inner"]) == [["one", "three"], []]
    assert texts_of(text, found, zones, skip=["outer"]) == [[], []]


@given(xml_texts, st.data())
def test_fitted_spans_keep_all_text_and_respect_zones_and_tokens(text, data):
    places = st.integers(0, len(text))
    ranges = st.lists(st.tuples(places, places).map(sorted).map(tuple), max_size=4)
    cuts = sorted({0, len(text), *data.draw(st.lists(places))})
    spans = trim_all(text, pairwise(cuts))
    found = Segmentation(tuple(spans[::3] + spans[1::3]), tuple(spans[2::3]))
    divisions, tokens = data.draw(ranges), data.draw(ranges)
    zones = Zones(divisions=divisions, tokens=tokens)
    sentences, tables = fit(text, found, zones, skip=(), table_rows=False)

    fitted = sorted(each[:2] for each in sentences + tables)
    assert "".join("".join(text[b:e] for b, e in fitted).split()) == "".join(text.split())
    edges = [edge for division in divisions for edge in division]
    for begin, end in fitted:
        assert text[begin:end] == text[begin:end].strip() != ""
        assert not any(begin < edge < end for edge in edges)
    for token in trim_all(text, tokens):
        if not any(token.begin < edge < token.end for edge in edges):
            assert any(begin <= token.begin and token.end <= end for begin, end in fitted)

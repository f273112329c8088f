"""What is written into XMI. A splitter that cuts after every full stop stands in for the model."""

import re

import pytest
from cas_tools import NAMESPACES, XMI_ID, covered, everything_else, indexed, xmi
from hypothesis import given
from lxml import etree
from strategies import xml_texts

from cassis_segmenter import Segmentation, SegmenterError
from cassis_segmenter.document import trim_all
from cassis_segmenter.uima import names
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.options import Options
from cassis_segmenter.uima.stored import StoredDocument

TEXT = "One 😀. Two\r\nlines. Three."
SENTENCES = ["One 😀.", "Two\r\nlines.", "Three."]
TABLE = "Ok.\n|ASA 81\n---\nLasix 40"


def by_rule(text):
    prose = text.partition("|")[0]
    sentences = trim_all(text, (match.span() for match in re.finditer(r"[^.]*\.?", prose)))
    return Segmentation(tuple(sentences), tuple(trim_all(text, [(len(prose), len(text))])))


def annotate(data, hierarchy=None, **settings):
    document = StoredDocument(data, Options(**settings), hierarchy)
    return document.finish([by_rule(text) for text in document.texts])[0]


def features(data, name, *wanted):
    return [tuple(each.get(feature) for feature in wanted) for each in indexed(data, name)]


def test_ctakes_is_the_fallback_and_gets_numbers_and_a_segment():
    result = annotate(xmi(TEXT))
    assert covered(result, "textspan:Sentence") == SENTENCES
    assert features(result, "textspan:Sentence", "sentenceNumber", "segmentId") == [
        (str(number), "SIMPLE_SEGMENT") for number in range(3)
    ]
    assert features(result, "textspan:Segment", "begin", "end") == [("0", "26")]


@given(xml_texts)
def test_any_text_keeps_its_offsets_and_a_second_run_changes_nothing(text):
    result = annotate(xmi(text), tables="exclude")
    expected = [text[span.begin : span.end] for span in by_rule(text).sentences]
    assert covered(result, "textspan:Sentence") == expected
    assert everything_else(result, xmi(text)) == everything_else(xmi(text), xmi(text))
    assert annotate(result, tables="exclude") == result


def test_segments_are_never_crossed_and_can_be_skipped():
    hostile = 'id="a&quot;&lt;b"'
    data = xmi(
        "aa bb cc dd",
        f'textspan:Segment begin="0" end="2" {hostile}',
        'textspan:Segment begin="3" end="5" id="skip"',
        'textspan:Segment begin="8" end="11" id="last"',
    )
    result = annotate(data, skip_segments=["skip"])
    assert covered(result, "textspan:Sentence") == ["aa", "dd"]
    assert features(result, "textspan:Sentence", "sentenceNumber", "segmentId") == [
        ("0", 'a"<b'),
        ("1", "last"),
    ]


def test_dkpro_is_recognised_and_text_outside_divs_is_segmented():
    data = xmi("Title body rest", 'dkpro:Heading begin="0" end="5"', 'dkpro:Div begin="6" end="10"')
    result = annotate(data)
    assert covered(result, "dkpro:Sentence") == ["Title", "body", "rest"]
    assert b"ctakes" not in result


def test_the_type_system_tells_the_profile_and_subtypes():
    hierarchy = Hierarchy(
        {"org.example.Box": names.DKPRO_DIV, names.DKPRO_DIV: "uima.tcas.Annotation"}
    )
    result = annotate(xmi("in out", 'x:Box begin="0" end="2"'), hierarchy)
    assert covered(result, "dkpro:Sentence") == ["in", "out"]


def test_both_profiles():
    result = annotate(xmi(TEXT), profile="both")
    assert covered(result, "dkpro:Sentence") == covered(result, "textspan:Sentence") == SENTENCES


def test_a_custom_type_brings_no_ctakes_types():
    result = annotate(xmi(TEXT), sentence_type="org.example.Line")
    assert covered(result, "x:Line") == SENTENCES
    assert b"ctakes" not in result


def test_tokens_are_not_cut():
    result = annotate(xmi("Take b.i.d. now", 'syntax:WordToken begin="5" end="11"'))
    assert covered(result, "textspan:Sentence") == ["Take b.i.d.", "now"]


def test_tables():
    result = annotate(xmi(TABLE))
    assert covered(result, "textspan:Sentence") == ["Ok.", "|ASA 81", "Lasix 40"]
    assert covered(result, "ours:NonSentence") == [TABLE[4:]]
    assert covered(annotate(result, tables="exclude"), "textspan:Sentence") == ["Ok."]
    stock = annotate(result, non_sentences=False)
    assert b"NonSentence" not in stock
    assert len(covered(stock, "textspan:Sentence")) == 3


def test_existing_sentences():
    data = xmi(TEXT, 'textspan:Sentence begin="0" end="7"', 'textspan:Sentence begin="8" end="26"')
    result = annotate(data)
    assert covered(result, "textspan:Sentence") == SENTENCES
    assert features(result, "textspan:Sentence", XMI_ID, "sentenceNumber")[0] == ("10", "0")
    assert len(etree.fromstring(result).findall("textspan:Sentence", NAMESPACES)) == 3
    assert annotate(data, existing="keep") == data
    with pytest.raises(SegmenterError, match="--existing"):
        annotate(data, existing="fail")


@pytest.mark.parametrize(
    ("other", "stays"),
    [
        ('<x:Link xmi:id="90" target="10"/>', True),
        ('<x:Link xmi:id="90" targets="1 10 90"/>', True),
        ('<x:Link xmi:id="90"><target href="#10"/></x:Link>', True),
        ('<cas:FSArray xmi:id="90" elements="10"/>', True),
        ('<x:Link xmi:id="90" begin="10" end="10"/>', False),
        ('<syntax:WordToken xmi:id="90" tokenNumber="10"/>', False),
    ],
)
def test_an_old_sentence_leaves_the_index_but_stays_while_it_is_referred_to(other, stays):
    result = annotate(xmi(TEXT, 'textspan:Sentence begin="0" end="26"', extra=other))
    assert covered(result, "textspan:Sentence") == SENTENCES
    assert (b'xmi:id="10"' in result) == stays
    assert annotate(result) == result


def test_nothing_else_changes():
    extra = (
        '<x:Loose xmi:id="700" note="a&#9;b&#13;"><tags> é </tags><tags/></x:Loose>'
        '<textspan:Sentence xmi:id="701" sofa="1" begin="0" end="3"/><!-- kept -->'
        '<cas:Sofa xmi:id="2" sofaNum="2" sofaID="other" sofaString="Not this. Nor that."/>'
    )
    data = xmi(TEXT, 'x:Thing begin="1" end="2" unknown="x"', extra=extra)
    result = annotate(data)
    assert everything_else(result, data) == everything_else(data, data)
    assert b'xmi:id="701"' in result
    assert b"<!-- kept -->" in result
    assert min(int(each.get(XMI_ID)) for each in indexed(result, "textspan:Sentence")) > 701


def test_views():
    second = '<cas:Sofa xmi:id="2" sofaNum="2" sofaID="plaintext" sofaString="Plain. Text."/>'
    data = xmi("<cda/>", extra=second)
    assert covered(annotate(data), "textspan:Sentence") == ["Plain.", "Text."]
    both = annotate(data, views=["_InitialView", "plaintext"])
    assert sorted(covered(both, "textspan:Sentence")) == ["<cda/>", "Plain.", "Text."]
    with pytest.raises(
        SegmenterError, match="no view gold; its views are: _InitialView, plaintext"
    ):
        annotate(data, views=["gold"])


@pytest.mark.parametrize(
    "settings",
    [
        {"profile": "x"},
        {"views": "one"},
        {"sentence_type": 'a"/><b'},
        {"sentence_type": "uima.cas.Sofa"},
    ],
)
def test_bad_options(settings):
    with pytest.raises(SegmenterError):
        Options(**settings)

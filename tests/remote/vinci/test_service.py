from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from vinci_tools import annotate, command, element, frame

from cassis_segmenter.errors import InputError
from cassis_segmenter.remote.vinci.frames import Limits, read_frame, write_frame
from cassis_segmenter.remote.vinci.service import Service
from cassis_segmenter.uima import names
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.options import Options

INDEXED = {"_indexed": "1", "_ref_sofa": "1"}
RICH = annotate(
    "Secret 😀 words. More.",
    element(names.CTAKES_SEGMENT, **INDEXED, _id="2", begin="0", end="22", id="a\0"),
    element(names.CTAKES_SENTENCE, **INDEXED, _id="3", begin="0", end="3"),
    element("uima.cas.FSArray", element("i", "3"), element("i"), _id="4", size="2"),
)


def ask(segmenter, data, **options):
    service = Service(segmenter.segment_many, Options(**options), Hierarchy())
    return service.reply_to(read_frame(BytesIO(data).read, Limits()), ("127.0.0.1", 1))


def structures(reply):
    return reply.child("DATA").child("KEYS").children


@settings(max_examples=50)
@given(st.text("ab. \n\f\0😀\udc00\ufdd0\uffff", max_size=30))
def test_sentences_cover_the_text_in_utf16_and_the_rest_is_echoed(segmenter, text):
    other = element("x.Other", element("i", text), element("i"), _id="2", value=text)
    reply = ask(segmenter, annotate(text, other), non_sentences=True, tables="exclude")
    assert other in write_frame(reply)
    assert structures(reply)[0].attributes["sofaString"] == text
    units = text.encode("utf-16-le", "surrogatepass")
    spans = sorted(
        (2 * int(each.attributes["begin"]), 2 * int(each.attributes["end"]))
        for each in structures(reply)
        if each.name in (names.CTAKES_SENTENCE, names.NON_SENTENCE)
    )
    found = "".join(units[begin:end].decode("utf-16-le", "surrogatepass") for begin, end in spans)
    assert "".join(found.split()) == "".join(text.split())


def test_an_old_sentence_that_is_referred_to_only_leaves_the_index(segmenter):
    by_id = {each.attributes["_id"]: each.attributes for each in structures(ask(segmenter, RICH))}
    assert "_indexed" not in by_id["3"]
    assert by_id["5"]["segmentId"] == "a\0"


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, len(RICH) - 1), st.sampled_from(b"\0\1 -9E_s{:\xed\xff"))))
def test_a_damaged_request_is_answered_or_refused(segmenter, changes):
    data = bytearray(RICH)
    for place, byte in changes[:3]:
        data[place] = byte
    try:
        reply = ask(segmenter, data)
    except InputError as error:
        cause = str(error)
        assert "Secret" not in cause
    else:
        assert read_frame(BytesIO(write_frame(reply)).read, Limits()) == reply


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (frame(), "no command"),
        (command("Secret"), "no command"),
        (command("Shutdown"), "no command"),
        (command("Annotate", element("BinaryCAS", "Secret")), "no XCAS"),
        (annotate("a", element("Secret words")), "no XML name"),
        (annotate("a", element("{Secret}a")), "no XML name"),
        (annotate("a", element("a", **{"Secret\ud800": ""})), "no XML name"),
        (annotate("a", element("a", _id="1")), "same _id"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_refused_with_its_cause(segmenter, data, cause):
    with pytest.raises(InputError, match=cause) as refused:
        ask(segmenter, data)
    assert "Secret" not in str(refused.value)


@pytest.mark.parametrize(
    ("options", "declared"),
    [
        ({}, {"NonSentence", "Segment", "Sentence"}),
        ({"profile": "dkpro", "non_sentences": False}, {"Sentence"}),
        ({"profile": "dkpro", "sentence_type": "x.Line"}, {"Line", "NonSentence"}),
    ],
)
def test_the_types_that_may_be_written_are_declared(segmenter, options, declared):
    (metadata,) = ask(segmenter, command("GetMeta"), **options).children
    types = metadata.child("typeSystemDescription").child("types").children
    assert {each.child("name").text.rpartition(".")[2] for each in types} == declared


def test_the_small_questions(segmenter):
    questions = ("IsStateless", "IsReadOnly", "GetSupportedXCasVersions")
    answers = [ask(segmenter, command(each)).child("Result").text for each in questions]
    assert answers == ["true", "false", "2"]

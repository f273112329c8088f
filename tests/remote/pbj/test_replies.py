import pytest
from cas_tools import NOTE, covered, xmi
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from cassis_segmenter.remote.pbj.replies import FAILURE, Responder
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.options import Options
from cassis_segmenter.uima.stored import StoredDocument

OUT_OF_RANGE = xmi("Secret é.", 'textspan:Segment begin="0" end="99"')


def reply_to(segmenter, request, **settings):
    return Responder(segmenter, Options(), Hierarchy(), **settings).reply_to(request)


def canonical(data):
    return etree.tostring(etree.fromstring(data), method="c14n")


@settings(max_examples=30)
@given(st.text('ab .\r\n\t<&"é😀\x7f\x85\u2028', max_size=40))
def test_a_reply_is_the_batch_result_in_ascii(segmenter, text):
    document = StoredDocument(xmi(text), Options())
    expected, _ = document.finish(segmenter.segment_many(document.texts))
    reply = reply_to(segmenter, xmi(text))
    assert reply.body.isascii()
    assert (canonical(reply.body), reply.cause) == (canonical(expected), "")


def test_offsets_are_utf16(segmenter):
    sentences = covered(reply_to(segmenter, xmi(NOTE)).body, "textspan:Sentence")
    assert sentences[-1].endswith("Call if worse.")


@pytest.mark.parametrize("pass_failures", [False, True])
@pytest.mark.parametrize(
    ("request_body", "cause"),
    [
        (b"", "not an XMI document"),
        (b"Secret note.", "not an XMI document"),
        (b"<CAS>Secret</CAS>", "not an XMI document"),
        (b'<!DOCTYPE x [<!ENTITY a "Secret">]>' + xmi("a"), "not an XMI document"),
        (xmi("Secret é").replace("é".encode(), b"\xe9"), "not valid UTF-8"),
        (xmi("Secret", extra="<x:A><b><![CDATA[é]]></b></x:A>"), "CDATA"),
        (xmi("Secret", "x:Größe"), "not ASCII"),
    ],
)
def test_what_cannot_be_returned_gets_the_failure(segmenter, request_body, cause, pass_failures):
    reply = reply_to(segmenter, request_body, pass_failures=pass_failures)
    assert reply.body == FAILURE
    assert cause in reply.cause
    assert "Secret" not in reply.cause


def test_a_bad_cas_fails_unless_it_may_pass(segmenter):
    assert reply_to(segmenter, OUT_OF_RANGE).body == FAILURE
    passed = reply_to(segmenter, OUT_OF_RANGE, pass_failures=True)
    assert passed.body.isascii()
    assert canonical(passed.body) == canonical(OUT_OF_RANGE)
    assert "offsets" in passed.cause


def test_a_crash_of_the_model_is_answered_without_its_message():
    class Crashing:
        def segment_many(self, texts):
            raise RuntimeError(texts[0])

    reply = reply_to(Crashing(), xmi("Secret."))
    assert reply.body == FAILURE
    assert "RuntimeError" in reply.cause
    assert "Secret" not in reply.cause

import gzip

import pytest
from cas_tools import ROOT
from form_tools import SENTENCES, TEXT, annotate, refusal, run, sentences, structures
from hypothesis import given
from hypothesis import strategies as st

from cassis_segmenter.uima import names
from cassis_segmenter.uima.gold import stored_spans
from cassis_segmenter.uima.options import Options
from cassis_segmenter.uima.stored import StoredDocument
from cassis_segmenter.uima.typesystem import Descriptor


def features(data, kind):
    return [
        each.features for each in structures(data).values() if each.type == kind and each.indexed
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_note_becomes_xmi_for_ctakes(encoding):
    result = annotate(TEXT.encode(encoding), 'a <"é">.txt')
    assert sentences(result) == SENTENCES
    assert features(result, names.CTAKES_DOCUMENT_ID)[0]["documentID"] == 'a <"é">.txt'
    assert sentences(result, "uima.tcas.DocumentAnnotation") == [TEXT]
    assert annotate(result) == result


def test_for_dkpro_the_metadata_is_the_only_document_annotation():
    dkpro = Descriptor().merge_file(ROOT / "typesystems/DkproSentence.xml").hierarchy()
    document = StoredDocument(b"One.", Options(), dkpro, name="a.txt")
    assert document.suffix == ".xmi"
    assert document.types == {names.DKPRO_METADATA, names.DKPRO_SENTENCE, names.NON_SENTENCE}
    result = annotate(b"One.", "a.txt", profile="dkpro")
    assert features(result, names.DKPRO_METADATA)[0]["documentId"] == "a.txt"
    assert b"DocumentAnnotation" not in result
    assert b"ctakes" not in result


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\ufffe\uffff")))
def test_no_character_is_changed(rest):
    text = f"{'A note. ' * 200}\r\r\n\n\t{rest}"
    assert stored_spans(annotate(text.encode(), "a.txt"))[0] == text


def test_xml_11_only_where_it_is_needed():
    assert annotate(b"One.\fTwo.", "a").startswith(b'<?xml version="1.1"')
    assert annotate("One.\x85Two.".encode(), "a").startswith(b'<?xml version="1.0"')


@pytest.mark.parametrize("data", [b"No pain\0.", b"No pain" + b"\0" * 200])
def test_a_character_that_no_xml_holds_is_refused(data):
    assert refusal(data, "note").startswith("character 7 is U+0000")


def test_a_name_that_is_not_utf8_is_spelled_out():
    assert rb'documentID="\udce9.txt"' in annotate(b"One.", "\udce9.txt")


def test_an_empty_note_is_counted_and_still_becomes_a_cas():
    result, outcome = run(b"", "a.txt")
    assert outcome.status == "no_text"
    assert features(result, "uima.tcas.DocumentAnnotation")[0]["end"] == "0"


def test_a_compressed_note_becomes_the_same_xmi():
    assert annotate(gzip.compress(b"One."), "a.txt.GZ") == annotate(b"One.", "a.txt")


def test_without_a_name_plain_text_is_refused():
    assert "plain text" in refusal(b"One.")


@pytest.mark.parametrize("unit", ["x", "no pain \f"])
def test_twenty_megabytes_in_one_word_or_line(unit):
    text = unit.rjust(100, "x") * 200_000 + "."
    assert stored_spans(annotate(text.encode(), "a.txt"))[:2] == (text, [(0, len(text))])

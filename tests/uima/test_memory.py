import cassis
import pytest
from cas_tools import EXAMPLES, NOTE, covered, xmi

from cassis_segmenter import SegmenterError
from cassis_segmenter.uima import names
from cassis_segmenter.uima.options import Options
from cassis_segmenter.uima.stored import StoredDocument


def test_a_cas_in_memory_gets_what_a_file_gets(segmenter):
    cas = cassis.Cas(sofa_string=NOTE)
    segmenter.annotate(cas)
    document = StoredDocument(xmi(NOTE), Options())
    stored, _ = document.finish(segmenter.segment_many(document.texts))
    once = cas.to_xmi()
    for name in ("textspan:Sentence", "textspan:Segment", "ours:NonSentence"):
        assert covered(once.encode(), name) == covered(stored, name) != []
    segmenter.annotate(cas)
    assert cas.to_xmi() == once


def test_old_sentences_are_replaced_and_references_to_them_hold(segmenter):
    typesystem = cassis.load_typesystem(EXAMPLES / "dkpro/TypeSystem.xml")
    sentence = typesystem.create_type(names.DKPRO_SENTENCE)
    link = typesystem.create_type("org.example.Link", "uima.cas.TOP")
    typesystem.create_feature(link, "target", sentence)
    cas = cassis.load_cas_from_xmi(EXAMPLES / "dkpro/radiology.xmi", typesystem)
    old = sentence(begin=0, end=40)
    cas.add_all([old, link(target=old)])
    with pytest.raises(SegmenterError, match="already"):
        segmenter.annotate(cas, existing="fail")

    segmenter.annotate(cas)
    again = cassis.load_cas_from_xmi(cas.to_xmi(), typesystem)
    assert again.select(names.DKPRO_SENTENCE)[0].get_covered_text() == "CT chest without contrast"
    assert 40 not in [each.end for each in again.select(names.DKPRO_SENTENCE)]
    assert again.select(link)[0].target.end == 40

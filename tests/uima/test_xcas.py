from form_tools import LINK, SENTENCES, annotate, as_xcas, at_full_stops, sentences, structures
from lxml import etree

from cassis_segmenter.uima import names, xml
from cassis_segmenter.uima.annotator import Job
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.options import Options
from cassis_segmenter.uima.xcas import XcasFile


def extended(extra):
    return as_xcas().replace(b"</CAS>", f"{extra}</CAS>".encode())


def test_a_tree_with_any_root_is_edited_in_place():
    keys = etree.fromstring(as_xcas().replace(b"CAS", b"KEYS"))
    job = Job(XcasFile(xml.Document(keys), Hierarchy()), Options())
    job.apply(map(at_full_stops, job.texts))
    assert sentences(etree.tostring(keys)) == SENTENCES


def test_an_array_of_structures_refers_and_one_of_numbers_does_not():
    array = '<uima.cas.{0} _id="20" size="1"><i>10</i></uima.cas.{0}>'
    assert "10" in structures(annotate(extended(array.format("FSArray"))))
    assert "10" not in structures(annotate(extended(array.format("IntegerArray"))))


def test_a_view_is_indexed_by_its_number_and_linked_by_its_id():
    sofa = '<uima.cas.Sofa _id="40" sofaNum="2" sofaID="plaintext" sofaString="Other."/>'
    after = structures(annotate(extended(sofa)))
    new = [each.features for number, each in after.items() if int(number) > 40]
    assert {(each["_indexed"], each["_ref_sofa"]) for each in new} == {("2", "40")}
    assert after["10"].indexed


def test_an_old_sentence_stays_in_the_other_views_that_index_it():
    data = as_xcas().replace(b'"1" _ref_sofa="1" _id="10"', b'"1 2" _ref_sofa="1" _id="10"')
    assert structures(annotate(data))["10"].features["_indexed"] == "2"


def test_structures_need_no_id_and_a_feature_may_be_the_content():
    common = '_indexed="1" _ref_sofa="1" begin="0"'
    segment = f'<{names.CTAKES_SEGMENT} {common} end="8" _content="id">HPI</{names.CTAKES_SEGMENT}>'
    result = annotate(extended(f'{segment}<{names.CTAKES_SENTENCE} {common} end="3"/>'))
    found = etree.fromstring(result).findall(f"{names.CTAKES_SENTENCE}[@_indexed]")
    assert [(each.get("end"), each.get("segmentId")) for each in found] == [("8", "HPI")]
    assert LINK.encode() in result


def test_the_form_from_before_sofas():
    data = b'<CAS><uima.tcas.Document _content="text">One. Two.</uima.tcas.Document></CAS>'
    found = etree.fromstring(annotate(data)).findall(names.CTAKES_SENTENCE)
    assert [(each.get("sofa"), each.get("end")) for each in found] == [("1", "4"), ("1", "9")]

import json

import cassis
import pytest
from form_tools import (
    LINK,
    SENTENCES,
    annotate,
    as_json,
    as_keyed_json,
    json_cas,
    refusal,
    sentences,
    structures,
)

from cassis_segmenter.uima import names


def encoded(top):
    return json.dumps(top).encode()


@pytest.mark.parametrize("form", [as_json, as_keyed_json])
def test_cassis_loads_the_result_with_only_its_own_types(form):
    cas = cassis.load_cas_from_json(annotate(form(), profile="both").decode())
    for name in (names.CTAKES_SENTENCE, names.DKPRO_SENTENCE):
        assert [each.get_covered_text() for each in cas.select(name)] == SENTENCES
    assert [each.sentenceNumber for each in cas.select(names.CTAKES_SENTENCE)] == [0, 1, 2]
    assert cas.select(LINK)[0].target.get_covered_text() == "a"


def test_its_own_types_tell_what_is_a_division():
    top = json_cas("One two. Three.")
    top["%TYPES"][LINK]["%SUPER_TYPE"] = names.DKPRO_DIV
    assert sentences(annotate(encoded(top))) == ["On", "e two.", "Three."]


def test_no_types_are_added_to_a_file_without_any_but_a_view_is():
    top = json_cas()
    del top["%TYPES"], top["%VIEWS"]
    result = annotate(encoded(top))
    assert list(json.loads(result)) == ["%FEATURE_STRUCTURES", "%VIEWS"]
    assert sentences(result) == SENTENCES


def test_arrays_refer_and_numbers_keep_their_value():
    top = json_cas()
    numbers = [0.1, 1e-300, 2**63 - 1, "NaN"]
    top["%FEATURE_STRUCTURES"] += [
        {"%ID": 20, "%TYPE": "uima.cas.FSArray", "%ELEMENTS": [10, None]},
        {"%ID": 21, "%TYPE": "uima.cas.DoubleArray", "%ELEMENTS": numbers},
    ]
    after = structures(annotate(encoded(top)))
    assert not after["10"].indexed
    assert after["21"].features["%ELEMENTS"] == numbers


def test_half_a_surrogate_pair_and_control_characters_survive():
    assert sentences(annotate(as_json("A\ud83d\0\fb. C."))) == ["A\ud83d\0\fb.", "C."]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_the_encoding_is_kept(encoding):
    result = annotate(as_json().decode().encode(encoding))
    assert result == annotate(as_json()).decode().encode(encoding)


def test_offsets_in_another_unit_are_refused():
    top = {"%HEADER": {"offset-encoding": "UTF-32"}} | json_cas()
    assert "not UTF-16" in refusal(encoded(top))

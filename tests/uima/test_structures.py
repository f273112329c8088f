"""What holds in every stored form."""

import pytest
from cas_tools import xmi
from form_tools import FORMS, SENTENCES, annotate, refusal, run, sentences, structures
from hypothesis import given, settings
from hypothesis import strategies as st

every_form = pytest.mark.parametrize("form", FORMS)


@every_form
def test_sentences_are_replaced_and_no_reference_dangles(form):
    before, result = structures(form()), annotate(form())
    after = structures(result)
    assert sentences(result) == SENTENCES
    assert "10" not in after
    assert not after["11"].indexed
    assert (after["1"], after["12"]) == (before["1"], before["12"])


@every_form
def test_a_second_run_and_keep_change_no_byte(form):
    result = annotate(form())
    assert annotate(result) == result
    kept, outcome = run(form(), existing="keep")
    assert (kept, outcome.status) == (form(), "kept")


@every_form
def test_a_blank_text_passes_through(form):
    data, outcome = run(form("  "))
    assert (data, outcome.status) == (form("  "), "no_text")


@every_form
@settings(max_examples=30)
@given(st.lists(st.text("aé😀\r\n\t <&\"'\\\x85\u2028\ufdd0", max_size=6), max_size=4))
def test_offsets_are_true_to_any_text(form, middles):
    expected = ["Hi.", *(f"a{middle}z." for middle in middles)]
    assert sentences(annotate(form(" ".join(expected)))) == expected


@every_form
def test_duplicate_ids_are_refused(form):
    assert "same" in refusal(form().replace(b"12", b"11"))


@every_form
def test_any_annotation_past_the_end_shows_a_changed_text(form):
    head, _, tail = form().rpartition(b'"2"' if form().startswith(b"<") else b": 2,")
    data = head + (b'"99"' if form().startswith(b"<") else b": 99,") + tail
    assert "the Link with" in refusal(data)


def test_a_member_that_is_missing_keeps_its_id_to_itself():
    result = annotate(xmi("One. Two.").replace(b'members=""', b'members="2 3"'))
    assert sentences(result) == ["One.", "Two."]
    assert structures(result).keys().isdisjoint({"2", "3"})

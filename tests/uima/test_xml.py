"""Encodings, XML 1.1, and what the parser must never do."""

import re

import pytest
from cas_tools import xmi
from form_tools import SENTENCES, annotate, as_xcas, as_xmi, declared, refusal, sentences
from hypothesis import given
from hypothesis import strategies as st

from cassis_segmenter.uima import xml
from cassis_segmenter.uima.gold import stored_spans


@pytest.mark.parametrize("form", [as_xmi, as_xcas])
@pytest.mark.parametrize(
    ("label", "codec", "mark"),
    [
        ("UTF-8", "utf-8", "\ufeff"),
        ("UTF-16", "utf-16-le", "\ufeff"),
        ("UTF-16", "utf-16-be", "\ufeff"),
        ("UTF-16BE", "utf-16-be", ""),
        ("ISO-8859-1", "latin-1", ""),
        ("windows-1252", "cp1252", ""),
        ("US-ASCII", "ascii", ""),
    ],
)
def test_the_encoding_is_kept(form, label, codec, mark):
    result = annotate((mark + declared(form(), encoding=label)).encode(codec, "xmlcharrefreplace"))
    assert result.decode(codec).startswith(mark + declared(b"", encoding=label))
    assert sentences(result) == SENTENCES


@pytest.mark.parametrize(("label", "codec"), [("UTF-8", "utf-16"), ("utf-16", "utf-8")])
def test_a_first_line_that_an_editor_left_behind_is_put_right(label, codec):
    assert sentences(annotate(declared(as_xmi(), encoding=label).encode(codec))) == SENTENCES


@pytest.mark.parametrize("form", [as_xmi, as_xcas])
@given(st.text("a😀\f\1\x1f\x7f\x85\u2028\r\n&#12;\ufdd0\ue000\ue00c", max_size=12))
def test_xml_11_keeps_every_character_and_offset(form, middle):
    text = f"A{middle}z.\fB."
    result = annotate(declared(form(text), "1.1").encode())
    assert result.startswith(b'<?xml version="1.1"')
    assert not re.search("[\1\f\x1f\x7f\x85\u2028]", result.decode())
    assert stored_spans(result)[:2] == (text, [(0, len(text) - 3), (len(text) - 2, len(text))])


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("&#xC;&#x000c;&#012;", "\f\f\f"),
        ("<![CDATA[&#12;]]>&#12;&amp;#12;", "&#12;\f&#12;"),
        ("<!-- <![CDATA[ -->&#12;", "\f"),
        ("&#xFDD0;\ue00c", "\ufdd0\ue00c"),
        ("a\x85b\r\x85c\u2028", "a\nb\nc\n"),
    ],
)
def test_xml_11_is_read_by_its_own_rules(markup, text):
    document = xml.read(f'<?xml version="1.1"?><a>{markup}</a>'.encode())
    assert document.reveal("".join(document.root.xpath("text()"))) == text


def test_a_control_character_in_a_segment_id_reaches_the_sentences():
    data = xmi("One.", 'textspan:Segment begin="0" end="4" id="a\fb"')
    assert b'segmentId="a&#12;b"' in annotate(declared(data, "1.1").encode())


def test_a_form_feed_in_xml_10_is_refused_with_the_remedy():
    assert "needs XML 1.1" in refusal(declared(as_xmi("A.\fB.")).encode())


@pytest.mark.parametrize("version", ["1.0", "1.1"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_doctype_is_refused_before_the_parser_sees_it(version, codec, tmp_path, monkeypatch):
    (tmp_path / "other").write_text("Secret")
    entity = f'<!-- c --><!DOCTYPE CAS [<!ENTITY e SYSTEM "{(tmp_path / "other").as_uri()}">]>'
    monkeypatch.delattr(xml.etree, "fromstring")
    assert "DOCTYPE" in refusal(declared(f"{entity}<CAS>&e;</CAS>".encode(), version).encode(codec))


def test_the_limit_on_nesting():
    def nested(depth):
        return b"<CAS>" * depth + b"</CAS>" * depth

    assert annotate(nested(64)) == nested(64)
    for depth in (65, 100_000):
        assert "deeper than the limit of 64" in refusal(nested(depth))

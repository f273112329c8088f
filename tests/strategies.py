"""Awkward texts, and what must hold for their spans."""

from hypothesis import strategies as st

from cassis_segmenter.document import in_order

_PARTS = [
    *("Pt", "no", "FEVER", "b.i.d", "12", "é", "e\u0301", "ß", "İ", "漢字", "😀", "👩🏽\u200d⚕️"),
    *(".", ". ", ":", "-----", "|", "<&>", '"', " ", " ", "   ", "\t", "\n", "\n\n", "\r\n", "\r"),
    *("\xa0", "\u2028", "\u200d"),
]
xml_texts = st.lists(st.sampled_from(_PARTS), max_size=60).map("".join)
texts = st.lists(
    st.sampled_from([*_PARTS, "\0", "\f", "\ud800", "\ufeff"]) | st.text(max_size=3), max_size=80
).map("".join)


def assert_partition(text, found):
    """Every non-blank character is in exactly one trimmed span."""
    position, after_table = 0, False
    for span, is_sentence in in_order(found):
        covered = text[span.begin : span.end]
        assert position <= span.begin < span.end <= len(text)
        assert covered == covered.strip()
        assert not text[position : span.begin].strip()
        assert 0 <= span.confidence <= 1
        assert is_sentence or not after_table
        position, after_table = span.end, not is_sentence
    assert not text[position:].strip()

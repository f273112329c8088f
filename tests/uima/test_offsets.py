from hypothesis import given
from hypothesis import strategies as st
from strategies import xml_texts

from cassis_segmenter.uima.offsets import Utf16


@given(xml_texts, st.data())
def test_offsets_agree_with_the_codec_and_come_back(text, data):
    begin, end = sorted(data.draw(st.tuples(*[st.integers(0, len(text))] * 2)))
    offsets = Utf16(text)
    units = [offsets.to_units(begin), offsets.to_units(end)]
    assert units == [len(text[:point].encode("utf-16-le")) // 2 for point in (begin, end)]
    assert offsets.to_points(*units) == (begin, end)


def test_half_a_surrogate_pair_grows_to_the_whole():
    offsets = Utf16("a😀b")
    assert offsets.to_points(1, 2) == offsets.to_points(2, 3) == (1, 2)

from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from vinci_tools import HEADER, annotate, element, frame, number, string

from cassis_segmenter.errors import InputError
from cassis_segmenter.remote.vinci.frames import Limits, Node, read_frame, write_frame

START = HEADER + b"E" + string("a")


def read(data, **limits):
    return read_frame(BytesIO(data).read, Limits(**limits))


def nested(depth):
    return HEADER + (b"E" + string("a") + number(0) + number(1)) * (depth - 1) + element("a")


@given(st.text("a\0é\ud7ff\uffff\ud83d\ude00😀\U0010ffff", max_size=8))
def test_any_java_string_keeps_its_bytes(text):
    data = frame(element("a", text, b=text), element("empty"))
    assert write_frame(read(data)) == data


def test_a_surrogate_pair_is_one_character():
    assert read(START + number(0) + number(1) + b"s" + string("a😀")) == Node("a", "a😀")


def test_reading_stops_at_the_end_of_the_frame():
    stream = BytesIO(frame("one", " two") + b"next")
    assert read_frame(stream.read, Limits()).text == "one two"
    assert stream.read() == b"next"


def test_a_frame_cut_anywhere_is_refused():
    data = annotate("é😀", element("a", element("i", "1")))
    for end in range(len(data)):
        with pytest.raises(InputError, match="cut short"):
            read(data[:end])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"GET / HTTP/1.1\r\n\r\n", "no Vinci frame"),
        (HEADER + b"E" + number(2**31 - 1), "larger than"),
        (HEADER + b"E" + number(-1), "larger than"),
        (START + number(-1), "more parts"),
        (START + number(0) + number(2**31 - 1), "more parts"),
        (START + number(1025), "more attributes"),
        (START + number(2) + (string("b") + string("")) * 2 + number(0), "twice"),
        (START + number(0) + number(1) + b"p", "neither"),
        (HEADER + element(b"Secret\xff"), "not CESU-8"),
        (HEADER + element(b"Secret\xed\xa0"), "not CESU-8"),
        (nested(5000), "nested deeper"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_frame_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause) as refused:
        read(data)
    assert "Secret" not in str(refused.value)


@pytest.mark.parametrize(
    ("limit", "needed", "data"),
    [
        ("size", len(frame("text")), frame("text")),
        ("parts", 4, frame(element("a", "text", b="c"))),
        ("depth", 32, nested(32)),
        ("attributes", 2, frame(element("a", b="", c=""))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_limit_is_exact(limit, needed, data):
    assert write_frame(read(data, **{limit: needed})) == data
    with pytest.raises(InputError, match=f"limit of {needed - 1}"):
        read(data, **{limit: needed - 1})


def test_a_text_of_twenty_megabytes_is_within_the_limits():
    text = "é".encode() * 10_000_000
    assert len(read(frame(element("a", b=text))).children[0].attributes["b"]) == 10_000_000

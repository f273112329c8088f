import pytest
from hypothesis import given
from strategies import texts

from cassis_segmenter.segment.characters import CHARACTERS, CharacterEncoder, SurroundingsEncoder
from cassis_segmenter.segment.words import WordEncoder


def spelled(kind, text):
    """`_` is padding, `<` and `>` are a word's edges, and `$` is the text's."""
    rows = kind(WordEncoder([])).encode(text).ids[:, 1:].tolist()
    return ["".join("_<>$"[n] if n < 4 else chr(n - 4) for n in row) for row in rows]


def test_a_word_is_spelled_with_the_gaps_around_it():
    found = [
        row.rstrip("_")
        for row in spelled(CharacterEncoder, "No.\n\n- 12 mg        gastroenteritis")
    ]
    assert found[0] == "$<No>.\n\n- 12"
    assert found[-2:] == ["\n\n- 12 <mg>       ", "       <gastroeritis>$"]


def test_the_baseline_sees_seven_characters_at_four_places():
    word = spelled(SurroundingsEncoder, "He has pain. Stop")[2]
    assert [word[at : at + 7] for at in (0, 7, 14, 21)] == [
        " sah eH",
        "pain___",
        "niap___",
        ". Stop$",
    ]


@pytest.mark.parametrize("kind", [CharacterEncoder, SurroundingsEncoder])
@given(text=texts)
def test_any_text_gives_known_ids_whatever_its_line_ends(kind, text):
    text = text.replace("\r", "")
    encoder = kind(WordEncoder([]))
    ids = encoder.encode(text).ids
    assert ((ids >= 0) & (ids < CHARACTERS)).all()
    assert ids.tolist() == encoder.encode(text.replace("\n", "\r\n")).ids.tolist()

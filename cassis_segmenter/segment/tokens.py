"""Cutting text into tokens, with no Python loop over characters.

A token is a run of letters, a run of digits, or a run of one other character. Letters are also
cut where lower case meets upper case ("painNo fever"). Spans begin and end on token edges.

Stored models depend on these rules. To change them, add a model format.
"""

import unicodedata
from dataclasses import dataclass

import numpy as np

from cassis_segmenter.segment.arrays import Ints

SPACE, TAB, BREAK, LOWER, UPPER, DIGIT, SYMBOL, MARK = range(8)
LINE_BREAKS = "\n\r\v\f\x85\u2028\u2029"

_JOINER = 0x200D
_UNSEEN = 255


def _classify(character: str) -> int:
    if character.isspace():
        return BREAK if character in LINE_BREAKS else TAB if character == "\t" else SPACE
    if character.isalpha():
        return UPPER if character.isupper() else LOWER
    if character.isdecimal():
        return DIGIT
    skin_tone = "\U0001f3fb" <= character <= "\U0001f3ff"
    if skin_tone or ord(character) == _JOINER or unicodedata.category(character)[0] == "M":
        return MARK
    return SYMBOL


# By code point, filled in as characters are met.
_CLASSES = np.full(0x110000, _UNSEEN, np.uint8)
_FOLDED = np.zeros(0x110000, np.uint32)
_PLAIN = dict(zip("‘’“”–—", "''\"\"--", strict=True))


def _classes_of(codes: Ints) -> Ints:
    classes = _CLASSES[codes]
    if (unseen := classes == _UNSEEN).any():
        for code in set(codes[unseen].tolist()):
            character = chr(code)
            _FOLDED[code] = ord(_PLAIN.get(character) or character.lower()[0])
            _CLASSES[code] = _classify(character)
        classes = _CLASSES[codes]
    return classes


@dataclass(frozen=True, slots=True)
class Tokens:
    """`folded` (lower-cased code points) and `classes` index characters, the rest tokens."""

    folded: Ints
    classes: Ints
    begins: Ints
    ends: Ints

    def __len__(self) -> int:
        return len(self.begins)


def tokenize(text: str) -> Tokens:
    """Cut `text` so that every non-blank character is in exactly one token."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    classes = _classes_of(codes)
    if "\r\n" in text:
        classes[:-1][(codes[:-1] == 13) & (codes[1:] == 10)] = SPACE
    solid = classes >= LOWER
    before, after = classes[:-1], classes[1:]
    continues = (before == after) & ((after != SYMBOL) | (codes[:-1] == codes[1:]))
    continues |= (before == UPPER) & (after == LOWER)
    if not text.isascii():
        continues |= (after == MARK) | ((before == MARK) & (after == LOWER))
        continues |= codes[:-1] == _JOINER
    continues &= solid[:-1] & solid[1:]
    first, last = solid.copy(), solid.copy()
    first[1:] &= ~continues
    last[:-1] &= ~continues
    return Tokens(_FOLDED[codes], classes, np.flatnonzero(first), np.flatnonzero(last) + 1)

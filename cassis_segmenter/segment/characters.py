"""The text encoders that spell a token out with its surroundings, for the character models.

Stored models depend on these ids. To change them, add a model format.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from cassis_segmenter.segment.arrays import Ints
from cassis_segmenter.segment.encoding import Encoded
from cassis_segmenter.segment.words import WordEncoder

PADDING, _WORD_BEGIN, _WORD_END, _TEXT_EDGE, _FIRST = range(5)
CHARACTERS = _FIRST + 512  # Latin-1, and as many buckets for the rest
REACH = 7
_LONGEST_WORD = 12  # of a longer one, the middle is left out


class _Characters:
    """A text's character ids, with every line end as one LF and a mark beyond either end."""

    def __init__(self, text: str, tokens: Encoded) -> None:
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int32)
        kept = np.append((codes[:-1] != 13) | (codes[1:] != 10), np.ones(min(1, len(codes)), bool))
        place = np.append(0, kept.cumsum(dtype=np.int32)) + REACH
        self.begins, self.ends = place[tokens.begins, None], place[tokens.ends, None]
        codes = np.where(codes == 13, 10, codes)[kept]
        self.ids = np.pad(np.where(codes < 256, codes, 256 + codes % 256) + _FIRST, REACH)
        self.ids[REACH - 1] = self.ids[-REACH] = _TEXT_EDGE
        letters = [code for code in np.unique(codes).tolist() if chr(code).isalpha()]
        self.letters = np.pad(np.isin(codes, letters), REACH)

    def gap(self, places: Ints) -> Ints:
        """The ids at `places`, which lead away from a token, up to the first letter."""
        return np.where(self.letters[places].cumsum(axis=1) == 0, self.ids[places], PADDING)

    def word(self, places: Ints) -> Ints:
        """The ids at those `places` that are within each token."""
        within = (places >= self.begins) & (places < self.ends)
        return np.where(within, self.ids.take(places, mode="clip"), PADDING)


class CharacterEncoder:
    """Ids: the word, then a string of the gap before it, its letters and the gap after it."""

    def __init__(self, words: WordEncoder) -> None:
        self.words = words

    def save(self, folder: Path) -> None:
        self.words.save(folder)

    def encode(self, text: str) -> Encoded:
        tokens = self.words.encode(text)
        spelled = self._spell(_Characters(text, tokens))
        return replace(tokens, ids=np.hstack((tokens.ids[:, :1], spelled), dtype=np.int32))

    def _spell(self, text: _Characters) -> Ints:
        away, half = np.arange(REACH), np.arange(_LONGEST_WORD // 2)
        tail = np.maximum(text.ends - len(half), text.begins + len(half))
        spelled = np.hstack(
            (
                text.gap(text.begins - 1 - away)[:, ::-1],
                np.full_like(text.begins, _WORD_BEGIN),
                text.word(text.begins + half),
                text.word(tail + half),
                np.full_like(text.begins, _WORD_END),
                text.gap(text.ends + away),
            )
        )
        return np.take_along_axis(spelled, np.argsort(spelled == PADDING, 1, "stable"), 1)


class SurroundingsEncoder(CharacterEncoder):
    """Ids: the word, then the characters before it, at its start, at its end and after it."""

    def _spell(self, text: _Characters) -> Ints:
        away = np.arange(REACH)
        return np.hstack(
            (
                text.ids[text.begins - 1 - away],
                text.word(text.begins + away),
                text.word(text.ends - 1 - away),
                text.ids[text.ends + away],
            )
        )

"""The text encoder of the built-in architecture: one row a token, with word and affix ids.

Stored models depend on the hashes. To change them, add a model format.
"""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

import numpy as np

from cassis_segmenter.segment.arrays import Ints
from cassis_segmenter.segment.encoding import Encoded
from cassis_segmenter.segment.layout import layout_features
from cassis_segmenter.segment.tokens import DIGIT, SYMBOL, Tokens, tokenize

UNKNOWN = 0
AFFIX_BUCKETS = 2048
VOCABULARY_FILE = "vocabulary.json"

_HASHED_LETTERS = 24
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_POWERS = np.cumprod(np.full(_HASHED_LETTERS, _MULTIPLIER))


def _hashes(tokens: Tokens) -> tuple[Ints, Ints, Ints]:
    """Hashes of each token's lower-cased whole, first three and last three characters."""
    head = tokens.classes[tokens.begins]
    length = tokens.ends - tokens.begins
    length = np.minimum(length, np.where(head == SYMBOL, 4, _HASHED_LETTERS))
    stops = length.cumsum()
    starts = stops - length
    place = np.arange(stops[-1]) - np.repeat(starts, length)
    codes = tokens.folded[np.repeat(tokens.begins, length) + place]
    # Short numbers may be list markers. Of longer ones only the length matters.
    codes[np.repeat((head == DIGIT) & (length > 2), length)] = ord("0")
    whole = np.add.reduceat(codes * _POWERS[place], starts)

    def affix(*places: Ints) -> Ints:
        value = np.zeros(len(starts), np.uint64)
        for index in places:
            value = (value + codes[index]) * _MULTIPLIER
        return (value >> np.uint64(40)) % np.uint64(AFFIX_BUCKETS)

    prefix = affix(*(np.minimum(starts + step, stops - 1) for step in range(3)))
    suffix = affix(*(np.maximum(stops - 1 - step, starts) for step in range(3)))
    return (whole >> np.uint64(12)).astype(np.int64), prefix, suffix


def word_hashes(words: list[str]) -> list[int | None]:
    """Each word's hash, or None if it is not exactly one token."""
    tokens = tokenize(" ".join(words))
    if not len(tokens):
        return [None] * len(words)
    edges = zip(tokens.begins.tolist(), tokens.ends.tolist(), strict=True)
    known = dict(zip(edges, _hashes(tokens)[0].tolist(), strict=True))
    ends = accumulate(len(word) + 1 for word in words)
    return [
        known.get((end - 1 - len(word), end - 1)) for word, end in zip(words, ends, strict=True)
    ]


class WordEncoder:
    """Looks words up by hash in a vocabulary."""

    def __init__(self, hashes: Iterable[int]) -> None:
        self._hashes = np.sort(np.array([-1, *hashes], np.int64))

    def __len__(self) -> int:
        return len(self._hashes)

    @classmethod
    def fit(cls, texts: Iterable[str], size: int) -> "WordEncoder":
        """Know the `size` words that occur in most texts, and none that occurs in only one."""
        counts: Counter[int] = Counter()
        for text in texts:
            if len(tokens := tokenize(text)):
                counts.update(np.unique(_hashes(tokens)[0]).tolist())
        return cls(word for word, count in counts.most_common(size) if count > 1)

    @classmethod
    def load(cls, folder: Path) -> "WordEncoder":
        return cls(json.loads((folder / VOCABULARY_FILE).read_bytes()))

    def save(self, folder: Path) -> None:
        (folder / VOCABULARY_FILE).write_text(json.dumps(self._hashes[1:].tolist()) + "\n")

    def encode(self, text: str) -> Encoded:
        tokens = tokenize(text)
        ids = np.empty((len(tokens), 3), np.int32)
        if len(tokens):
            words, ids[:, 1], ids[:, 2] = _hashes(tokens)
            places = self._hashes.searchsorted(words)
            ids[:, 0] = np.where(self._hashes.take(places, mode="clip") == words, places, UNKNOWN)
        offsets = np.arange(len(tokens) + 1)
        return Encoded(tokens.begins, tokens.ends, offsets, ids, layout_features(tokens))

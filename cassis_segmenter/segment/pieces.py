"""The text encoder for Hugging Face encoders: their own word pieces, with line breaks visible."""

import re
from pathlib import Path

import numpy as np
from tokenizers import AddedToken, Tokenizer

from cassis_segmenter.segment.encoding import Encoded
from cassis_segmenter.segment.layout import GAP_BEFORE, layout_features
from cassis_segmenter.segment.lines import BLANK_LINE, BLANK_LINES, EDGE, NEW_LINE, NO_GAP
from cassis_segmenter.segment.tokens import tokenize

TOKENIZER_FILE = "tokenizer.json"

_LONGEST_TOKEN = 40
_SURROGATE = re.compile("[\ud800-\udfff]")
_GAP_TEXT = {NO_GAP: "", EDGE: "", NEW_LINE: "\n", BLANK_LINE: "\n\n", BLANK_LINES: "\n\n"}


class PieceEncoder:
    """A unit is a token, joined by any that share a word piece with it."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a note is text
        if self._ids(tokenizer, "a\nb") in (self._ids(tokenizer, "a b"), []):
            tokenizer.add_tokens([AddedToken("\n", normalized=False)])
        self._tokenizer = tokenizer

    @staticmethod
    def _ids(tokenizer: Tokenizer, text: str) -> list[int]:
        return list(tokenizer.encode(text, add_special_tokens=False).ids)

    def __len__(self) -> int:
        return int(self._tokenizer.get_vocab_size())

    @classmethod
    def load(cls, folder: Path) -> "PieceEncoder":
        return cls(Tokenizer.from_file(str(folder / TOKENIZER_FILE)))

    def save(self, folder: Path) -> None:
        self._tokenizer.save(str(folder / TOKENIZER_FILE))

    def encode(self, text: str) -> Encoded:
        tokens = tokenize(text)
        layout = layout_features(tokens)
        if not len(tokens):
            empty = np.empty((0, 1), np.int32)
            return Encoded(tokens.begins, tokens.ends, np.zeros(1, np.int64), empty, layout)

        # The tokenizer reads a copy in which every gap is one space or at most two line feeds.
        gaps = [_GAP_TEXT.get(gap, " ") for gap in layout[:, GAP_BEFORE].tolist()]
        words = [
            text[begin : min(end, begin + _LONGEST_TOKEN)]
            for begin, end in zip(tokens.begins.tolist(), tokens.ends.tolist(), strict=True)
        ]
        parts = [gap + word for gap, word in zip(gaps, words, strict=True)]
        word_starts = np.cumsum([len(part) for part in parts]) - [len(word) for word in words]
        copy = _SURROGATE.sub("\ufffd", "".join(parts))
        pieces = self._tokenizer.encode(copy, add_special_tokens=False)
        ids = np.array(pieces.ids or [0], np.int32)
        piece_ends = np.array([end for _, end in pieces.offsets] or [len(copy)])

        rows = np.minimum(
            np.maximum.accumulate(piece_ends).searchsorted(word_starts, "right"), len(ids) - 1
        )
        rows[0] = 0
        offsets, firsts = np.unique(rows, return_index=True)
        offsets = np.append(offsets, len(ids))
        lasts = np.append(firsts[1:], len(tokens)) - 1
        layout = np.repeat(layout[firsts], np.diff(offsets), axis=0)
        return Encoded(tokens.begins[firsts], tokens.ends[lasts], offsets, ids[:, None], layout)

"""Decoding a linear-chain CRF, as a tagger around the tagger that gives its emission scores."""

from dataclasses import dataclass

import numpy as np

from cassis_segmenter.segment.arrays import Floats
from cassis_segmenter.segment.encoding import Batch, Tagger

_COMBINE = {"viterbi": np.maximum, "posterior": np.logaddexp}
DECODINGS = tuple(_COMBINE)


@dataclass(frozen=True)
class CrfTagger:
    """Scores each tag of each row by the paths through it.

    With "posterior" that is their sum, so the softmax is the tag's marginal probability. With
    "viterbi" it is the best of them, so the rows' highest scores make up the best path.
    """

    emissions: Tagger
    transitions: list[list[float]]  # [from, to]
    decoding: str

    @property
    def width_step(self) -> int:
        return self.emissions.width_step

    def score(self, batch: Batch) -> Floats:
        scores = self.emissions.score(batch).astype(np.float64)
        combine, moves = _COMBINE[self.decoding].reduce, np.array(self.transitions)
        before, after = np.zeros_like(scores), np.zeros_like(scores)
        width = scores.shape[1]
        for row in range(1, width):
            before[:, row] = combine(
                (before[:, row - 1] + scores[:, row - 1])[..., None] + moves, 1
            )
        for row in range(width - 1, 0, -1):
            onward = combine(moves + (after[:, row] + scores[:, row])[:, None], 2)
            after[:, row - 1] = np.where((row < batch.lengths)[:, None], onward, 0)
        total = before + scores + after
        relative: Floats = (total - total.max(axis=2, keepdims=True)).astype(np.float32)
        return relative

from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cassis_segmenter.segment.crf import CrfTagger
from cassis_segmenter.segment.encoding import Batch
from cassis_segmenter.segment.tags import probabilities


class Fixed:
    width_step = 1

    def __init__(self, scores):
        self.score = lambda _: scores


@given(seed=st.integers(0, 9999), lengths=st.lists(st.integers(1, 5), min_size=1, max_size=3))
def test_both_decodings_equal_a_search_of_all_paths(seed, lengths):
    rng = np.random.default_rng(seed)
    scores, moves = rng.normal(0, 2, (len(lengths), 6, 3)), rng.normal(0, 2, (3, 3))
    batch = Batch(scores, scores, np.array(lengths))
    best, summed = (
        CrfTagger(Fixed(scores), moves.tolist(), decoding).score(batch)
        for decoding in ("viterbi", "posterior")
    )
    for window, length in enumerate(lengths):
        paths = np.array(list(product(range(3), repeat=length)))
        totals = scores[window, range(length), paths].sum(1)
        totals += moves[paths[:, :-1], paths[:, 1:]].sum(1)
        assert best[window, :length].argmax(1).tolist() == paths[totals.argmax()].tolist()
        marginals = np.einsum("p,prt->rt", probabilities(totals), np.eye(3)[paths])
        np.testing.assert_allclose(probabilities(summed[window, :length]), marginals, atol=1e-5)

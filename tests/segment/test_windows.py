import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import assert_partition, texts

from cassis_segmenter import SegmenterError
from cassis_segmenter.segment.encoding import Encoded
from cassis_segmenter.segment.engine import Engine
from cassis_segmenter.segment.words import WordEncoder

WALKS = st.sampled_from(["stride", "paper"])


class Script:
    """Encoder and tagger for texts such as "BIIOB", whose characters are their own right tags."""

    width_step = 4

    def __init__(self, rows_per_unit=1):
        self.batches = []
        self.rows_per_unit = rows_per_unit

    def encode(self, text):
        places = np.arange(len(text))
        rows = [(index, "BIO".index(tag)) for index, tag in enumerate(text)]
        ids = np.array(rows, np.int32).reshape(-1, 2).repeat(self.rows_per_unit, axis=0)
        return Encoded(places, places + 1, np.arange(len(text) + 1) * self.rows_per_unit, ids, ids)

    def score(self, batch):
        self.batches.append(list(zip(batch.ids[:, 0, 0], batch.lengths, strict=True)))
        return 9 * np.eye(3, dtype=np.float32)[batch.ids[..., 1]]

    def run(self, texts, size, **settings):
        return Engine(encoder=self, tagger=self, window_size=size, **settings).run(texts)

    @property
    def windows(self):
        return [window for batch in self.batches for window in batch]


def spelled(found, length):
    tags = ["O"] * length
    for span in found.sentences:
        tags[span.begin : span.end] = "B" + "I" * (span.end - span.begin - 1)
    return "".join(tags)


scripts = st.lists(
    st.integers(0, 40).map(lambda n: "B" + "I" * n) | st.integers(1, 40).map("O".__mul__),
    max_size=12,
).map("".join)


@given(
    st.lists(scripts, max_size=6), st.integers(2, 40), WALKS, st.integers(1, 4), st.integers(1, 5)
)
def test_right_tags_survive_any_windowing(documents, size, walk, batch_size, rows):
    found = Script(rows).run(documents, size, walk=walk, batch_size=batch_size)
    assert [spelled(f, len(d)) for f, d in zip(found, documents, strict=True)] == documents


def test_the_default_moves_to_the_last_safe_sentence_start():
    script = Script()
    list(script.run(["BIIII" * 8], 16))
    # The B at 15 lies in the first window's margin.
    assert script.windows == [(0, 16), (10, 16), (20, 16), (30, 10)]


def test_the_paper_takes_one_sentence_a_window_and_appends_when_it_has_no_second_b():
    script = Script()
    list(script.run(["BII" + "B" + "I" * 9 + "BIO" + "BI"], 8, walk="paper"))
    assert script.windows == [(0, 8), (3, 8), (11, 7), (13, 5), (16, 2)]


@pytest.mark.parametrize("text", ["B" + "I" * 20_000, "O" * 20_000], ids=["sentence", "table"])
@pytest.mark.parametrize("walk", ["stride", "paper"])
def test_an_endless_span_costs_linear_work(text, walk):
    script = Script()
    (found,) = script.run([text], 64, walk=walk)
    assert spelled(found, len(text)) == text
    assert sum(length for _, length in script.windows) < 1.3 * len(text)


def test_one_long_document_fills_a_batch():
    script, text = Script(), "BIIIIOOBII" * 600
    (found,) = script.run([text], 16, batch_size=8)
    assert spelled(found, len(text)) == text
    assert len(script.batches[0]) == 8


def test_documents_share_batches_and_the_stream_is_lazy():
    script = Script()
    results = script.run(itertools.repeat("BIIBII"), 16, batch_size=5)
    assert len(list(itertools.islice(results, 10))) == 10
    assert [len(batch) for batch in script.batches] == [5, 5]


class Noise:
    width_step = 1

    def __init__(self, scale):
        self.rng, self.scale = np.random.default_rng(0), scale

    def score(self, batch):
        return self.rng.normal(size=(*batch.ids.shape[:2], 3)).astype(np.float32) * self.scale


@given(texts, st.integers(2, 20), WALKS)
def test_any_scores_give_a_partition(text, size, walk):
    engine = Engine(encoder=WordEncoder([]), tagger=Noise(2), window_size=size, walk=walk)
    assert_partition(text, next(engine.run([text])))


def test_scores_that_overflowed_are_an_error():
    engine = Engine(encoder=WordEncoder([]), tagger=Noise(np.nan), window_size=8)
    with pytest.raises(SegmenterError, match="not numbers"):
        next(engine.run(["No pain."]))

import gzip
from dataclasses import replace
from itertools import product
from random import Random

import numpy as np
import pytest
import torch
from cas_tools import NOTE, ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import assert_partition

from cassis_segmenter import Segmenter, SegmenterError
from cassis_segmenter.corpus.gold import read_gold
from cassis_segmenter.corpus.mixture import Mixture
from cassis_segmenter.corpus.recipe import Recipe, Source, read_recipe
from cassis_segmenter.document import Example, Segmentation, Span
from cassis_segmenter.evaluation.counts import total_counts
from cassis_segmenter.neural.batches import class_weights, plan_batches
from cassis_segmenter.neural.models import new_model
from cassis_segmenter.neural.objective import crf_loss
from cassis_segmenter.neural.recurrent import _QuasiRecurrent
from cassis_segmenter.neural.storage import load_model, save_model
from cassis_segmenter.neural.training import fit
from cassis_segmenter.neural.vectors import load_vectors
from cassis_segmenter.segment.encoding import Batch
from cassis_segmenter.segment.tags import UNLABELLED
from cassis_segmenter.segment.words import WordEncoder

CPU = torch.device("cpu")
SMALL = Recipe(
    train=(Source(path=""),),
    vector_size=16,
    units=12,
    window_size=32,
    batch_rows=256,
    learning_rate=0.02,
    epochs=4,
)
KINDS = {
    "char-lstm": {"encoder": "char-lstm", "balance": 0.3, "l1": 1e-5},
    "char-logistic": {"encoder": "char-logistic"},
    "rcnn gru dot": {"filters": 12, "recurrent": "gru", "attention": "dot"},
    "rnn general crf": {"recurrent": "rnn", "attention": "general", "crf": True},
    "qrnn additive posterior": {
        "recurrent": "qrnn",
        "attention": "additive",
        "crf": True,
        "decoding": "posterior",
        "epochs": 10,
    },
}


def recipe_of(kind):
    return replace(SMALL, **{"encoder": "word-sequence"} | KINDS[kind])


@pytest.fixture(scope="module")
def notes():
    return [next(read_gold(path)) for path in sorted(ROOT.glob("corpus/notes/train/c-0*"))[:12]]


@pytest.mark.parametrize("kind", KINDS)
def test_it_learns_and_runs_in_onnx_as_in_torch(kind, notes, tmp_path):
    model = fit(Mixture(recipe_of(kind), [notes], []), CPU)
    save_model(tmp_path, model.stacked() if kind == "char-lstm" else model)
    samples = [*(note.text for note in notes), "a", "", "😀\r\n" * 50]
    found = list(Segmenter.load(tmp_path, device="cpu").segment_many(samples))
    assert total_counts(notes, found[: len(notes)], "boundaries").f1 > 50
    for text, each in zip(samples, found, strict=True):
        assert_partition(text, each)
    assert list(model.engine().run(samples)) == found
    assert list(load_model(tmp_path).engine().run(samples)) == found
    singly = Segmenter.load(tmp_path, device="cpu", batch_size=1).segment_many(samples)
    confidences = [
        [span.confidence for each in run for span in each.sentences] for run in (found, singly)
    ]
    assert confidences[0] == confidences[1]


@pytest.mark.parametrize("kind", KINDS)
def test_padding_reaches_no_real_row(kind):
    model = new_model(recipe_of(kind), [NOTE, NOTE])
    window, tagger = model.encoder.encode(NOTE).window(0, 9), model.engine().tagger
    narrow, wide = (tagger.score(Batch.of([window], width))[0, :9] for width in (9, 32))
    np.testing.assert_allclose(narrow, wide, atol=1e-5)


@settings(max_examples=25)
@given(
    seed=st.integers(0, 999),
    tags=st.lists(st.sampled_from([0, 1, 2, UNLABELLED]), min_size=1, max_size=5),
    padding=st.integers(0, 3),
)
def test_the_crf_loss_equals_a_sum_over_all_paths(seed, tags, padding):
    torch.manual_seed(seed)
    logits, moves = 2 * torch.randn(1, len(tags) + padding, 3), 2 * torch.randn(3, 3)

    def log_sum(paths):
        rows = range(len(tags))
        scores = [logits[0, rows, path].sum() + moves[path[:-1], path[1:]].sum() for path in paths]
        return torch.stack(scores).logsumexp(0)

    every = [list(path) for path in product(range(3), repeat=len(tags))]
    right = [p for p in every if all(t in (x, UNLABELLED) for x, t in zip(p, tags, strict=True))]
    targets = torch.tensor([tags + [UNLABELLED] * padding])
    real = torch.arange(targets.shape[1])[None] < len(tags)
    loss = crf_loss(logits, moves, targets, real)
    torch.testing.assert_close(loss, log_sum(every) - log_sum(right), atol=1e-4, rtol=1e-4)


def test_the_qrnn_scan_equals_its_recurrence():
    torch.manual_seed(0)
    layer, states = _QuasiRecurrent(4, 3, 21), torch.randn(1, 21, 4)
    layer.gates.bias.data[3:6] = 4  # a long memory
    cell, before, expected = 0, torch.zeros(4), []
    for row in states[0]:
        new, kept, shown = layer.gates(torch.cat((before, row))).chunk(3)
        cell, before = kept.sigmoid() * cell + (1 - kept.sigmoid()) * new.tanh(), row
        expected.append(shown.sigmoid() * cell)
    torch.testing.assert_close(layer(states)[0], torch.stack(expected))


def test_class_weights_even_out_the_tags_and_skip_unsure_text():
    example = Example("", "a b c d e f", Segmentation((Span(0, 7),)), ignored=(Span(8, 11),))
    batches = plan_batches([example], WordEncoder([]), 32, "stride", 99, Random(0))
    assert class_weights(batches, 1)[:2].tolist() == pytest.approx([2, 2 / 3])
    assert class_weights(batches, 0).tolist() == [1, 1, 1]


def test_vectors_of_a_file_stay_with_their_words_and_frozen(tmp_path, notes):
    path = tmp_path / "words.vec.gz"
    path.write_bytes(gzip.compress(b"5 2\nzebra 1 1\nthe 2 0\nThe 9 9\nrare 5 5\nno 0 -2\n"))
    words, table = load_vectors(str(path), ["The no"], 1, 300)
    rows = table[words.encode("zebra THE no rare").ids[:, 0]]
    assert (rows / rows[0, 0]).tolist() == [[1, 1], [2, 0], [0, -2], [0, 0]]
    recipe = replace(SMALL, encoder="word-sequence", vectors=str(path), epochs=1)
    before = new_model(recipe, [note.text for note in notes]).network.words.weight
    assert torch.equal(fit(Mixture(recipe, [notes], []), CPU).network.words.weight, before)
    with pytest.raises(SegmenterError, match="a vector for no word"):
        load_vectors(str(path), ["nothing known"], 1, 300)


def test_one_document_is_enough_to_train_and_score_on(notes):
    recipe = replace(SMALL, dev=SMALL.train, epochs=1, width=32, blocks="1a")
    model = fit(Mixture(recipe, [notes[:1]], [notes[1:2]]), CPU)
    assert_partition(NOTE, next(model.engine().run([NOTE])))
    with pytest.raises(SegmenterError, match="two or more documents"):
        new_model(replace(recipe, encoder="word-sequence"), [NOTE])


def test_patience_stops_a_run_that_gains_nothing(notes):
    wrong = [Example("", "a", Segmentation((), (Span(0, 1),)))]
    recipe = replace(recipe_of("char-logistic"), dev=SMALL.train, epochs=30, patience=2)
    seen = []
    fit(Mixture(recipe, [notes[:2]], [wrong]), CPU, seen.append)
    assert seen[-1].epoch == 3


@pytest.mark.parametrize("path", sorted(ROOT.glob("recipes/*.toml")), ids=lambda path: path.stem)
def test_the_committed_recipes_can_be_read(path):
    assert read_recipe(path, ROOT).train

import numpy as np
import pytest
import torch
from cas_tools import ROOT

from cassis_segmenter import Segmenter, SegmenterError
from cassis_segmenter.corpus.gold import read_gold
from cassis_segmenter.neural.storage import load_network
from cassis_segmenter.neural.tagger import TorchTagger
from cassis_segmenter.runtime.folder import ModelConfig, find_model
from cassis_segmenter.segment.encoding import Batch
from cassis_segmenter.segmenter import load_engine

CPU = torch.device("cpu")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture(scope="module")
def notes():
    return [example.text for example in read_gold(ROOT / "corpus/notes/dev")]


@pytest.fixture
def network():
    folder = find_model("clinical")
    return load_network(folder, ModelConfig.load(folder))


def engine(tagger, batch_size=None):
    return load_engine(
        "clinical", device="cpu", window="stride", batch_size=batch_size, tagger=tagger
    )


def test_torch_on_the_cpu_gives_the_spans_of_onnx(segmenter, network, notes):
    tagger = TorchTagger.for_inference(network, CPU)
    assert list(engine(tagger).run(notes[::3])) == list(segmenter.segment_many(notes[::3]))


def test_scores_do_not_depend_on_company_or_on_earlier_batches(network, notes):
    tagger = TorchTagger(network, CPU, rows=256)
    windows = [engine(tagger).encoder.encode(note).window(0, 60) for note in notes[:6]]
    together = tagger.score(Batch.of(windows, 64))
    alone = np.concatenate([tagger.score(Batch.of([window], 64)) for window in windows])
    np.testing.assert_array_equal(together, alone)


def test_batches_shrink_after_out_of_memory(segmenter, network, notes):
    limit, sizes = 2, []

    def guard(_, inputs):
        sizes.append(len(inputs[0]))
        if sizes[-1] > limit:
            raise torch.OutOfMemoryError

    network.register_forward_pre_hook(guard)
    tagger = TorchTagger(network, CPU, rows=2048)
    assert list(engine(tagger).run(notes[:3])) == list(segmenter.segment_many(notes[:3]))
    assert sizes[:3] == [10, 5, 2]
    limit = 0
    with pytest.raises(SegmenterError, match="--device cpu"):
        list(engine(tagger).run(notes[:1]))


@needs_gpu
def test_auto_takes_the_gpu_and_it_agrees_with_the_cpu(segmenter, notes):
    gpu = Segmenter.load()
    assert gpu.device == "cuda:0"
    pairs = list(zip(gpu.segment_many(notes), segmenter.segment_many(notes), strict=True))
    same = sum(len({*ours.sentences} & {*theirs.sentences}) for ours, theirs in pairs)
    assert same >= 0.999 * sum(len(theirs.sentences) for _, theirs in pairs)


@needs_gpu
def test_the_gpu_is_independent_of_batch_size_and_order(notes):
    expected = list(Segmenter.load(device="cuda").segment_many(notes))
    small = Segmenter.load(device="cuda", batch_size=3)
    assert list(small.segment_many(notes[::-1]))[::-1] == expected

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cassis_segmenter.errors import DeviceError
from cassis_segmenter.remote.batcher import Batcher


class Model:
    """Answers with a text's upper case. Its first batch waits for `go`."""

    def __init__(self):
        self.batches, self.broken = [], False
        self.started, self.go = threading.Event(), threading.Event()

    def segment_many(self, texts):
        batch = list(texts)
        self.batches.append(batch)
        self.started.set()
        assert self.go.wait(30)
        return [self.segment(text) for text in batch]

    def segment(self, text):
        if text == "poison" or self.broken:
            raise DeviceError("broken")
        return text.upper()


def behind_a_busy_model(model, texts):
    """Futures for texts that all arrive, each from its own thread, during one batch."""
    batcher = Batcher(model)
    with ThreadPoolExecutor(len(texts) + 1) as pool:
        pool.submit(batcher.segment, ["first"])
        assert model.started.wait(30)
        futures = [pool.submit(batcher.segment, [text]) for text in texts]
        while batcher._waiting.qsize() < len(texts):
            time.sleep(0.001)
        model.go.set()
    batcher.close()
    return batcher, futures


def test_concurrent_callers_share_a_batch():
    model = Model()
    _, futures = behind_a_busy_model(model, list("abcde"))
    assert [future.result() for future in futures] == [[each] for each in "ABCDE"]
    assert [sorted(batch) for batch in model.batches] == [["first"], list("abcde")]


def test_a_text_that_breaks_the_model_fails_alone():
    batcher, (before, poison, after) = behind_a_busy_model(Model(), ["a", "poison", "b"])
    assert (before.result(), after.result()) == (["A"], ["B"])
    assert isinstance(poison.exception(), DeviceError)
    assert batcher.healthy


def test_health_follows_the_model():
    model = Model()
    model.go.set()
    batcher = Batcher(model)
    model.broken = True
    with pytest.raises(DeviceError):
        batcher.segment(["a"])
    assert not batcher.healthy
    model.broken = False
    assert batcher.segment(["a", "b"]) == ["A", "B"]
    assert batcher.healthy
    batcher.close()


def test_company_changes_no_result(segmenter):
    texts = ["", *("He is well. No fever since\nMonday. " * count for count in range(1, 90, 4))]
    batcher = Batcher(*[segmenter] * 3)
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda text: batcher.segment([text])[0], texts))
    batcher.close()
    assert found == [segmenter.segment(text) for text in texts]

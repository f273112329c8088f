from concurrent.futures import ThreadPoolExecutor
from multiprocessing import Pipe

import numpy as np
import pytest

from cassis_segmenter.batch.feeding import OwnerLost, ProxyTagger, serve
from cassis_segmenter.errors import DeviceError
from cassis_segmenter.segment.encoding import Batch

BREAKS = 99


class Echo:
    width_step = 8

    def __init__(self):
        self.shapes = []

    def score(self, batch):
        self.shapes.append(batch.ids.shape[:2])
        if (batch.ids == BREAKS).any():
            raise ValueError("Zelda Quixote")
        return batch.ids.astype(np.float32)


def batch(value, windows, width):
    ids = np.full((windows, width, 3), value, np.int32)
    return Batch(ids, np.zeros((windows, width, 1), np.uint8), np.full(windows, width))


def answers(tagger, batches):
    """All batches are waiting when the owner first looks."""
    owners, feeders = zip(*(Pipe() for _ in batches), strict=True)
    for feeder, each in zip(feeders, batches, strict=True):
        feeder.send(each)
    with ThreadPoolExecutor() as threads:
        threads.submit(serve, tagger, owners)
        replies = [(feeder.recv(), feeder.recv())[1] for feeder in feeders]
        for feeder in feeders:
            feeder.close()
    return replies


def test_waiting_batches_of_one_width_run_as_one():
    tagger, batches = Echo(), [batch(1, 2, 8), batch(2, 1, 16), batch(3, 5, 8)]
    for reply, sent in zip(answers(tagger, batches), batches, strict=True):
        assert np.array_equal(reply, sent.ids)
    assert tagger.shapes == [(7, 8), (1, 16)]


def test_one_feeder_s_batch_does_not_fail_another_s():
    good, bad = answers(Echo(), [batch(1, 2, 8), batch(BREAKS, 1, 8)])
    assert (good == 1).all()
    assert isinstance(bad, DeviceError)
    assert "Quixote" not in str(bad)


def test_the_proxy_passes_on_errors_and_knows_a_lost_owner():
    owner, feeder = Pipe()
    owner.send(8)
    owner.send(DeviceError("no memory"))
    proxy = ProxyTagger(feeder)
    assert proxy.width_step == 8
    with pytest.raises(DeviceError, match="no memory"):
        proxy.score(batch(1, 1, 8))
    owner.close()
    with pytest.raises(OwnerLost):
        proxy.score(batch(1, 1, 8))

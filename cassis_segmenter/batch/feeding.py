"""One process owns a model. Others read, tokenize, decode and write, and only send it windows."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

import numpy as np

from cassis_segmenter.errors import DeviceError, describe
from cassis_segmenter.segment.arrays import Floats
from cassis_segmenter.segment.encoding import Batch, Tagger


class OwnerLost(BaseException):
    """The model's process is gone. Not an `Exception`, since no file is to blame."""


class ProxyTagger:
    """A feeder's stand-in for the model. Making one waits until the owner has loaded it."""

    def __init__(self, owner: Connection) -> None:
        self._owner = owner
        self.width_step: int = self._ask(None)

    def score(self, batch: Batch) -> Floats:
        logits: Floats = self._ask(batch)
        return logits

    def _ask(self, request: Batch | None) -> Any:
        try:
            if request is not None:
                self._owner.send(request)
            reply = self._owner.recv()
        except (EOFError, OSError):
            raise OwnerLost from None
        if isinstance(reply, DeviceError):
            raise reply
        return reply


def serve(tagger: Tagger, feeders: Sequence[Connection]) -> None:
    """Answer until all feeders are gone. Waiting batches of one width are run as one."""
    connected = list(feeders)
    for feeder in connected:
        _reply(feeder, tagger.width_step)
    while connected:
        by_width: defaultdict[int, dict[Connection, Batch]] = defaultdict(dict)
        ready = wait(connected)
        for feeder in [each for each in connected if each in ready]:
            try:
                batch = feeder.recv()
            except (EOFError, OSError):
                connected.remove(feeder)
            else:
                by_width[batch.ids.shape[1]][feeder] = batch
        for group in by_width.values():
            for feeder, logits in zip(group, _score(tagger, list(group.values())), strict=True):
                _reply(feeder, logits)


def _score(tagger: Tagger, batches: list[Batch]) -> Sequence[Floats | DeviceError]:
    try:
        merged = Batch(
            np.concatenate([each.ids for each in batches]),
            np.concatenate([each.layout for each in batches]),
            np.concatenate([each.lengths for each in batches]),
        )
        ends = np.cumsum([len(each.lengths) for each in batches])
        return np.split(tagger.score(merged), ends[:-1])
    except Exception as error:
        if len(batches) > 1:  # one feeder's batch must not fail another's
            return [_score(tagger, [each])[0] for each in batches]
        return [DeviceError(describe(error))]


def _reply(feeder: Connection, message: object) -> None:
    with suppress(OSError):  # its end shows at the next read
        feeder.send(message)

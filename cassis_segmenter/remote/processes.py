"""Running the model in a process of its own, where it does not wait for the server's threads."""

import multiprocessing
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from multiprocessing.connection import Connection

from cassis_segmenter.document import Segmentation
from cassis_segmenter.errors import SegmenterError, describe
from cassis_segmenter.segmenter import Segmenter

# Enough to fill a batch on the CPU, and few enough to leave work for the other processes.
_TEXTS_AT_ONCE = 12


def _answer(server: Connection, load: Callable[[], Segmenter]) -> None:
    """Ends when the server closes the connection or dies."""
    for number in (signal.SIGINT, signal.SIGTERM):  # the server finishes what is in flight
        signal.signal(number, signal.SIG_IGN)
    segmenter = None
    with suppress(EOFError, OSError):
        while True:
            texts = server.recv()
            try:
                segmenter = segmenter or load()
                reply: object = list(segmenter.segment_many(texts))
            except Exception as error:
                reply = SegmenterError(describe(error))
            server.send(reply)


class ModelProcess:
    """For one thread at a time. A process that has died is replaced for the next call."""

    def __init__(self, load: Callable[[], Segmenter]) -> None:
        self._load = load
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_answer, args=(theirs, self._load))
        self._process.start()
        theirs.close()

    def segment_many(self, texts: Iterable[str]) -> Iterator[Segmentation]:
        """Takes only the first few of `texts`."""
        try:
            self._connection.send(list(islice(texts, _TEXTS_AT_ONCE)))
            reply: list[Segmentation] | SegmenterError = self._connection.recv()
        except (EOFError, OSError):
            self.close()
            self._start()
            raise SegmenterError("the model's process died, perhaps for lack of memory") from None
        if isinstance(reply, SegmenterError):
            raise reply
        return iter(reply)

    def close(self) -> None:
        self._connection.close()
        self._process.join()

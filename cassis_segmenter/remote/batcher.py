"""Letting the documents of concurrent requests share the model's batches."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Protocol

from cassis_segmenter.document import Segmentation

_Work = tuple[str, Future[Segmentation]]


class Model(Protocol):
    def segment_many(self, texts: Iterable[str]) -> Iterable[Segmentation]:
        """A result for each text that it takes, and it takes at least one."""
        ...


class Batcher:
    """A thread for each model runs it on whatever is waiting. No text waits for company."""

    def __init__(self, *models: Model) -> None:
        self._waiting: SimpleQueue[_Work | None] = SimpleQueue()
        self.healthy = True
        self._threads = [Thread(target=self._work, args=(each,), daemon=True) for each in models]
        for thread in self._threads:
            thread.start()

    def segment(self, texts: Iterable[str]) -> list[Segmentation]:
        """Blocks until all are done. Any thread may call it."""
        work: list[_Work] = [(text, Future()) for text in texts]
        for each in work:
            self._waiting.put(each)
        return [future.result() for _, future in work]

    def close(self) -> None:
        """Finish what is waiting, and stop."""
        self._waiting.put(None)
        for thread in self._threads:
            thread.join()

    def _work(self, model: Model) -> None:
        while first := self._waiting.get():
            taken = deque([first])
            try:
                for result in model.segment_many(self._take(taken)):
                    self.healthy = True
                    taken.popleft()[1].set_result(result)
            except Exception:
                self._run_singly(model, taken)
        self._waiting.put(None)  # for the other threads

    def _take(self, taken: deque[_Work]) -> Iterator[str]:
        """The text that is taken already, and more for as long as they are waiting."""
        yield taken[0][0]
        with suppress(Empty):
            while work := self._waiting.get_nowait():
                taken.append(work)
                yield work[0]
            self._waiting.put(None)

    def _run_singly(self, model: Model, taken: Iterable[_Work]) -> None:
        """A text that broke its batch fails alone."""
        for text, future in taken:
            try:
                (result,) = model.segment_many([text])
                future.set_result(result)
            except Exception as error:
                self.healthy = self._works(model)
                future.set_exception(error)

    def _works(self, model: Model) -> bool:
        """After some faults, a GPU fails on every text until the process is restarted."""
        try:
            list(model.segment_many(["A test."]))
        except Exception:
            return False
        return True

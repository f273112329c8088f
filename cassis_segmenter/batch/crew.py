"""The processes of a run: starting them, what each does, and stopping them."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from threading import Thread, current_thread, main_thread
from typing import Any

from cassis_segmenter.batch.feeding import OwnerLost, ProxyTagger, serve
from cassis_segmenter.batch.settings import Model, Orders
from cassis_segmenter.batch.worker import Worker, collect_less_often
from cassis_segmenter.errors import SegmenterError, describe
from cassis_segmenter.segmenter import load_tagger

# Neither CUDA nor ONNX Runtime survives a fork.
_CONTEXT = multiprocessing.get_context("spawn")


class Crew:
    """`workers` processes that each load the model, or that feed one owner on each of `devices`.

    A worker sends None when it is ready, and then a list of results for each chunk that it gets.
    Any process may send a `SegmenterError`, which ends the run. A closed connection is a death.
    """

    def __init__(self, orders: Orders, workers: int, devices: Sequence[str]) -> None:
        self._processes: list[BaseProcess] = []
        # The model has its own threads; NumPy's would be the square of the cores in all.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        links = [_CONTEXT.Pipe() if devices else (None, None) for _ in range(workers)]
        with _deaf_to_ctrl_c():
            self.owners = [
                self._start(
                    _own, orders.model, device, [end for end, _ in links[n :: len(devices)]]
                )
                for n, device in enumerate(devices[:workers])
            ]
            self.workers = [self._start(_work, orders, end) for _, end in links]
        for link in links:
            for end in filter(None, link):
                end.close()

    def _start(self, job: Callable[..., None], *arguments: Any) -> Connection:
        ours, theirs = _CONTEXT.Pipe()
        process = _CONTEXT.Process(target=_live, args=(job, theirs, *arguments), daemon=True)
        process.start()
        theirs.close()
        self._processes.append(process)
        return ours

    def stop(self) -> None:
        """A process may be killed at any moment, since every write is whole or absent."""
        for process in self._processes:
            process.kill()
        for process in self._processes:
            process.join()
        for connection in (*self.owners, *self.workers):
            connection.close()


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """New processes inherit this, so none prints a traceback while it is still importing."""
    if current_thread() is not main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _live(job: Callable[..., None], parent: Connection, *arguments: Any) -> None:
    """The life of a process. It prints nothing, since a traceback could quote a note."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    orphaned = Thread(target=_end_with_parent, daemon=True)
    orphaned.start()
    try:
        job(parent, *arguments)
    except (OwnerLost, EOFError):
        pass
    except Exception as error:
        with suppress(OSError):
            parent.send(SegmenterError(describe(error)))
    orphaned.join()  # only a death that nobody asked for closes the connection


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)


def _own(_: Connection, model: Model, device: str, feeders: list[Connection]) -> None:
    serve(load_tagger(model.name, device), feeders)


def _work(parent: Connection, orders: Orders, owner: Connection | None) -> None:
    engine = orders.model.load(ProxyTagger(owner) if owner else None)
    worker = Worker(engine, orders.route, orders.options)
    collect_less_often()
    parent.send(None)
    while True:
        parent.send(worker.run(parent.recv()))

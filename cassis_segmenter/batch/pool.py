"""Handing chunks to worker processes, and going on when one dies."""

from collections import deque
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait

from cassis_segmenter.batch.crew import Crew
from cassis_segmenter.batch.entries import Chunk, Result, settled
from cassis_segmenter.batch.settings import Orders
from cassis_segmenter.errors import SegmenterError

# Results come out in order, so they pile up behind a slow file. This bounds the pile.
_HELD_ENTRIES = 50_000
_FRUITLESS_STARTS = 4
_KILLED_TWICE = "a worker process died twice while working on it, perhaps for lack of memory"


@dataclass(eq=False)
class _Task:
    chunk: Chunk
    results: list[Result] | None
    suspect: bool = False  # it is one file, and a worker has died with it in hand


class Pool:
    """Unlike a `ProcessPoolExecutor`, it knows which files a dead worker held.

    After a death it starts a new crew and tries those files singly, so that one file that kills
    workers fails alone. No process starts until a file needs work.
    """

    def __init__(self, orders: Orders, workers: int, devices: Sequence[str] = ()) -> None:
        self._orders, self._size, self._devices = orders, workers, devices
        self._crew: Crew | None = None
        self._line: deque[_Task] = deque()  # all tasks, in order
        self._todo: deque[_Task] = deque()
        self._busy: dict[Connection, _Task] = {}
        self._idle: list[Connection] = []
        self._fruitless = 0

    def run(self, chunks: Iterable[Chunk]) -> Generator[Result, None, None]:
        source, held = iter(chunks), 0
        try:
            while True:
                if self._line and (results := self._line[0].results) is not None:
                    self._line.popleft()
                    held -= len(results)
                    yield from results
                elif (
                    len(self._todo) < self._size
                    and held < _HELD_ENTRIES
                    and (chunk := next(source, None))
                ):
                    held += len(chunk)
                    self._line.append(task := _Task(chunk, settled(chunk)))
                    if task.results is None:
                        self._todo.append(task)
                elif self._line:
                    self._exchange()
                else:
                    return
        finally:
            self._dismiss()

    def _exchange(self) -> None:
        """Wait for news, and give a worker its next chunk before anything else is done."""
        crew = self._crew = self._crew or Crew(self._orders, self._size, self._devices)
        self._hand_out()
        everyone = [*crew.owners, *crew.workers]
        ready = wait(everyone)
        for connection in (each for each in everyone if each in ready):
            try:
                message = connection.recv()
            except (EOFError, OSError):
                self._recover(self._busy.pop(connection, None))
                return
            if isinstance(message, SegmenterError):
                raise message
            if message is not None:
                self._busy.pop(connection).results = message
                self._fruitless = 0
            self._idle.append(connection)
            self._hand_out()

    def _hand_out(self) -> None:
        while self._idle and self._todo:
            worker = self._idle.pop()
            self._busy[worker] = task = self._todo.popleft()
            with suppress(OSError):  # its death shows at the next wait
                worker.send(task.chunk)

    def _recover(self, lost: _Task | None) -> None:
        self._dismiss()
        self._fruitless = 0 if lost else self._fruitless + 1
        if self._fruitless >= _FRUITLESS_STARTS:
            raise SegmenterError(
                "the worker processes keep dying, perhaps for lack of memory; try fewer --workers"
            )
        if lost and lost.suspect:
            lost.results = [Result.refused(lost.chunk[0].name, _KILLED_TWICE)]
        elif lost:
            singles = [_Task([each], settled([each]), suspect=True) for each in lost.chunk]
            line, place = list(self._line), self._line.index(lost)
            self._line = deque(line[:place] + singles + line[place + 1 :])
        self._todo = deque(task for task in self._line if task.results is None)

    def _dismiss(self) -> None:
        if self._crew:
            self._crew.stop()
        self._crew, self._busy, self._idle = None, {}, []

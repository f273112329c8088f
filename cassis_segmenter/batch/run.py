"""A run from start to end: what is left to do, in which pieces, and keeping the books."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from cassis_segmenter.batch.descriptors import Descriptors
from cassis_segmenter.batch.entries import Chunk, Executor, Item, Result
from cassis_segmenter.batch.ledger import Ledger
from cassis_segmenter.batch.settings import Orders, fingerprint
from cassis_segmenter.errors import InputError

# A chunk bounds a worker's memory, and the work that its death undoes.
_CHUNK_BYTES = 4 * 2**20
_CHUNK_ENTRIES = 4096
_CPU_CHUNK_FILES, _GPU_CHUNK_FILES = 128, 1024
_UNPACKED_RATIO = 10  # about that of XMI
# Less input than this is done sooner than a process starts.
_BYTES_A_WORKER = 256 * 2**10


class Run:
    """Making one counts the files. `leave_out` is a file of ours that may lie among them."""

    def __init__(self, orders: Orders, *, resume: bool, leave_out: Path | None = None) -> None:
        self._orders, self._resume, self._leave_out = orders, resume, leave_out
        self._route = orders.route
        self._ledger: Ledger | None = None
        self.total = self.documents = unreadable = 0
        for each in self._route.walk(leave_out):
            self.total += 1
            if isinstance(each, str):
                self.documents += 1
            else:
                unreadable += each.outcome.status == "failed"
        if not (self.documents or unreadable):
            raise InputError(
                f"{self._route.source} holds no CAS file and no note; `split` reads CSV and JSON "
                "lines"
            )

    @property
    def trouble(self) -> str:
        """A warning, if a later run cannot resume this one."""
        if not (self._ledger and self._ledger.trouble):
            return ""
        return (
            f"this run cannot be resumed ({self._ledger.trouble}); set XDG_CACHE_HOME to a folder "
            "that can be written"
        )

    def workers_worth_starting(self, most: int) -> int:
        size = 0
        for entry in self._entries():
            size += _weight(entry) if isinstance(entry, Item) else 0
            if size >= most * _BYTES_A_WORKER:
                break
        return max(1, min(most, self.documents, size // _BYTES_A_WORKER))

    @contextmanager
    def started(self, execute: Executor, workers: int) -> Iterator[Iterator[Result]]:
        """Gives one result a file, in a fixed order. Leaving stops the work and tidies up."""
        route = self._route
        with ExitStack() as stack:
            if route.is_tree:
                self._ledger = Ledger(route, fingerprint(self._orders.model, self._orders.options))
                stack.callback(self._ledger.close)
            route.writer.prepare()
            stack.callback(route.writer.sweep)
            entries = self._entries(self._ledger if self._resume else None)
            results = stack.enter_context(closing(execute(self._chunks(entries, workers))))
            yield map(self._record, map(Descriptors(route).declare, results))

    def _record(self, result: Result) -> Result:
        if self._ledger:
            self._ledger.record(result)
        return result

    def _entries(self, ledger: Ledger | None = None) -> Iterator[Item | Result]:
        for each in self._route.walk(self._leave_out):
            entry = self._route.examine(each) if isinstance(each, str) else each
            yield ledger.recall(entry) if ledger and isinstance(entry, Item) else entry

    def _chunks(self, entries: Iterable[Item | Result], workers: int) -> Iterator[Chunk]:
        """Chunks shrink towards the end, so that all workers finish together."""
        model = self._orders.model
        usual = _CPU_CHUNK_FILES if model.device == "cpu" else _GPU_CHUNK_FILES
        most = max(usual, model.batch_size or 0)
        chunk: Chunk = []
        files = size = 0
        for seen, entry in enumerate(entries, 1):
            chunk.append(entry)
            if isinstance(entry, Item):
                files, size = files + 1, size + _weight(entry)
            share = max(1, (self.total - seen) // (2 * workers)) if workers > 1 else most
            if files >= min(most, share) or size >= _CHUNK_BYTES or len(chunk) >= _CHUNK_ENTRIES:
                yield chunk
                chunk, files, size = [], 0, 0
        if chunk:
            yield chunk


def _weight(item: Item) -> int:
    packed = item.name.lower().endswith((".gz", ".zip"))
    return item.stamp[0] * (_UNPACKED_RATIO if packed else 1)

"""Annotating a chunk of files: read ahead, segment in shared batches, write behind."""

import gc
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from posixpath import basename, dirname

from cassis_segmenter.batch.entries import Chunk, Item, Result, output_stamp
from cassis_segmenter.batch.folders import Route
from cassis_segmenter.batch.writing import OutputError
from cassis_segmenter.document import Segmentation
from cassis_segmenter.errors import InputError
from cassis_segmenter.files import MAX_BYTES, too_large
from cassis_segmenter.segment.engine import Engine
from cassis_segmenter.uima.formats import NotACasError
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.options import Options
from cassis_segmenter.uima.stored import StoredDocument
from cassis_segmenter.uima.typesystem import Descriptor


def segment_each(engine: Engine, texts: Iterable[str]) -> Iterator[Segmentation | Exception]:
    """Like `Engine.run`, but a text that breaks its batch fails alone. `texts` must not raise."""
    source = iter(texts)
    taken: deque[str] = deque()

    def remembered() -> Iterator[str]:
        for text in source:
            taken.append(text)
            yield text

    while True:
        try:
            for result in engine.run(remembered()):
                taken.popleft()
                yield result
            return
        except Exception:
            while taken:
                yield _segment_alone(engine, taken.popleft())


def _segment_alone(engine: Engine, text: str) -> Segmentation | Exception:
    try:
        return next(engine.run([text]))
    except Exception as error:
        next(engine.run(["A test."]))  # a model that fails on every text stops the run
        return error


@dataclass(frozen=True)
class _Open:
    item: Item
    document: StoredDocument


def collect_less_often() -> None:
    """For a process of ours. A CAS makes thousands of objects, and looking for cycles after every
    700 takes a sixth of the time."""
    gc.set_threshold(20_000, 2, 2)


class Worker:
    def __init__(self, engine: Engine, route: Route, options: Options) -> None:
        self._engine, self._route, self._options = engine, route, options
        self._type_system_for = lru_cache(maxsize=64)(route.type_system_for)
        self._hierarchy = lru_cache(maxsize=16)(_read_hierarchy)

    def run(self, chunk: Chunk) -> list[Result]:
        """One result an entry, in order. A bad file fails alone; a full disk raises."""
        items = [each for each in chunk if isinstance(each, Item)]
        with ThreadPoolExecutor(1) as reader, ThreadPoolExecutor(1) as writer:
            reads = deque(reader.submit(self._read, item) for item in items)
            opened = (self._open(item, reads.popleft()) for item in items)
            writes = deque(writer.submit(self._write, *each) for each in self._annotate(opened))
        return [writes.popleft().result() if isinstance(each, Item) else each for each in chunk]

    def _read(self, item: Item) -> bytes:
        if item.stamp[0] > MAX_BYTES:
            raise too_large()
        return self._route.source_of(item.name).read_bytes()

    def _open(self, item: Item, read: Future[bytes]) -> _Open | Result:
        try:
            hierarchy = self._hierarchy(self._type_system_for(dirname(item.name)))
            name = basename(item.name)
            return _Open(item, StoredDocument(read.result(), self._options, hierarchy, name=name))
        except Exception as error:
            beside = isinstance(error, NotACasError) and self._route.is_tree
            return Result.refused(item.name, error, "ignored" if beside else "failed")

    def _annotate(self, files: Iterable[_Open | Result]) -> Iterator[tuple[Result, bytes | None]]:
        waiting: deque[_Open | Result] = deque()

        def texts() -> Iterator[str]:
            for opened in files:
                waiting.append(opened)
                # A file with nothing to segment sends an empty text, to keep its place in line.
                yield from (isinstance(opened, _Open) and opened.document.texts) or [""]

        found = segment_each(self._engine, texts())
        for first in found:
            opened = waiting.popleft()
            if isinstance(opened, Result):
                yield opened, None
                continue
            count = len(opened.document.texts)
            yield _finish(opened, [first, *(next(found) for _ in range(count - 1))][:count])

    def _write(self, result: Result, data: bytes | None) -> Result:
        if data is None:
            return result
        route = self._route
        try:
            route.check_free(result.name, result.suffix)
            written = route.writer.write(route.target_of(result.name, result.suffix), data)
        except OutputError:
            raise
        except Exception as error:
            return Result.refused(result.name, error)
        return replace(result, stamp=output_stamp(written))


def _finish(opened: _Open, found: list[Segmentation | Exception]) -> tuple[Result, bytes | None]:
    item, document = opened.item, opened.document
    try:
        data, outcome = document.finish(map(_raise_failure, found))
    except Exception as error:
        return Result.refused(item.name, error), None
    # cTAKES would read a type system as a CAS.
    types = frozenset() if document.profiles == {"ctakes"} else document.types
    return Result(item.name, outcome, "", document.suffix, types, source_stamp=item.stamp), data


def _raise_failure(found: Segmentation | Exception) -> Segmentation:
    if isinstance(found, Exception):
        raise found
    return found


def _read_hierarchy(path: Path | None) -> Hierarchy:
    try:
        return Descriptor().merge_file(path).hierarchy() if path else Hierarchy()
    except InputError as error:
        raise InputError(f"its type system cannot be read: {error}") from None

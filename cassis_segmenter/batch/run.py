"""Annotating files: read, segment in shared batches, write."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from cassis_segmenter.batch.folders import Item, Route
from cassis_segmenter.document import Segmentation
from cassis_segmenter.errors import InputError, describe
from cassis_segmenter.files import write_atomically
from cassis_segmenter.segmenter import Segmenter
from cassis_segmenter.uima.annotator import Outcome
from cassis_segmenter.uima.formats import NotACasError
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.options import Options
from cassis_segmenter.uima.stored import StoredDocument
from cassis_segmenter.uima.typesystem import FILE_NAME, Descriptor


@dataclass(frozen=True)
class Result:
    """Besides an `Outcome`'s, the status may be "failed" or "ignored". `message` is safe to log."""

    source: Path
    outcome: Outcome
    message: str = ""


@dataclass(frozen=True)
class _Open:
    item: Item
    document: StoredDocument


class Runner:
    def __init__(self, segmenter: Segmenter, route: Route, options: Options) -> None:
        self._segmenter, self._route, self._options = segmenter, route, options
        self._type_system_for = lru_cache(maxsize=64)(route.type_system_for)
        self._hierarchy = lru_cache(maxsize=16)(_read_hierarchy)
        self._describe_folder = lru_cache(maxsize=64)(self._write_type_system)

    def run(self, items: Iterable[Item]) -> Iterator[Result]:
        """One result an item, in order. A bad file fails alone."""
        waiting: deque[_Open | Result] = deque()

        def texts() -> Iterator[str]:
            for item in items:
                waiting.append(opened := self._open(item))
                # A file with nothing to segment sends an empty text, to keep its place in line.
                yield from (isinstance(opened, _Open) and opened.document.texts) or [""]

        results = self._segmenter.segment_many(texts())
        for first in results:
            opened = waiting.popleft()
            if isinstance(opened, Result):
                yield opened
                continue
            count = len(opened.document.texts)
            yield self._finish(opened, [first, *(next(results) for _ in range(count - 1))][:count])

    def _open(self, item: Item) -> _Open | Result:
        try:
            if item.error:
                raise item.error
            hierarchy = self._hierarchy(self._type_system_for(item.source.parent))
            return _Open(item, StoredDocument(item.source.read_bytes(), self._options, hierarchy))
        except Exception as error:
            beside = isinstance(error, NotACasError) and item.source != self._route.source
            return Result(item.source, Outcome("ignored" if beside else "failed"), describe(error))

    def _finish(self, opened: _Open, results: list[Segmentation]) -> Result:
        item, document, message = opened.item, opened.document, ""
        try:
            data, outcome = document.finish(results)
            if document.profiles != {"ctakes"}:  # cTAKES would read a type system as a CAS
                folders = item.source.parent, item.target.parent
                message = self._describe_folder(*folders, document.types)
            write_atomically(item.target, data)
        except Exception as error:
            return Result(item.source, Outcome("failed"), describe(error))
        return Result(item.source, outcome, message)

    def _write_type_system(self, source: Path, target: Path, types: frozenset[str]) -> str:
        """Merge the input's type system, the one already in `target` and ours. Returns a remark."""
        given, path = self._type_system_for(source), target / FILE_NAME
        if given and given.resolve() == path.resolve():
            return f"{given} is an input and was left alone; merge with `cassis-segment typesystem`"
        merged = Descriptor()
        for part in (given, path):
            if part and part.is_file():
                merged.merge_file(part)
        write_atomically(path, merged.declare(types).to_bytes())
        return ""


def _read_hierarchy(path: Path | None) -> Hierarchy:
    try:
        return Descriptor().merge_file(path).hierarchy() if path else Hierarchy()
    except InputError as error:
        raise InputError(f"its type system cannot be read: {error}") from None

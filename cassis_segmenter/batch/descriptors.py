"""The TypeSystem.xml beside DKPro results. Only the main process writes it, so none is lost."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from posixpath import dirname

from cassis_segmenter.batch.entries import Result
from cassis_segmenter.batch.folders import Route
from cassis_segmenter.errors import InputError, describe
from cassis_segmenter.uima.typesystem import FILE_NAME, Descriptor


class Descriptors:
    def __init__(self, route: Route) -> None:
        self._route = route
        self._write_once = lru_cache(maxsize=64)(self._write)
        self._last_parts: object = None
        self._last_merged = b""

    def declare(self, result: Result) -> Result:
        """See that the result's folder describes it. If it cannot, the file has failed."""
        if not result.types:
            return result
        try:
            remark = self._write_once(dirname(result.name), result.types)
        except (InputError, OSError) as error:
            cause = f"the {FILE_NAME} for its result cannot be written: {describe(error)}"
            return Result.refused(result.name, cause)
        return replace(result, message=remark) if remark else result

    def _write(self, folder: str, types: frozenset[str]) -> str:
        """Merge the input's type system, the one in the output and ours. Returns a remark."""
        given = self._route.type_system_for(folder)
        path = self._route.target_folder / folder / FILE_NAME
        old = path.read_bytes() if path.is_file() else None
        if given and old is not None and given.samefile(path):
            return f"{given} is an input and was left alone; merge with `cassis-segment typesystem`"
        # An archive may have a folder a patient, all under one type system.
        if self._last_parts != (given, old, types):
            self._last_merged = _merge([given, None if old is None else path], types)
            self._last_parts = given, old, types
        if self._last_merged != old:
            self._route.writer.write(path, self._last_merged)
        return ""


def _merge(paths: list[Path | None], types: frozenset[str]) -> bytes:
    merged = Descriptor()
    for path in filter(None, paths):
        merged.merge_file(path)
    return merged.declare(types).to_bytes()

"""A line of JSON for each file of a run."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cassis_segmenter.batch.entries import Result
from cassis_segmenter.batch.folders import Route
from cassis_segmenter.errors import OptionError
from cassis_segmenter.uima.formats import may_be_document
from cassis_segmenter.uima.typesystem import FILE_NAME

_VERSION = 1


def as_row(result: Result, route: Route) -> dict[str, str | int | None]:
    """Paths are relative to the input and output folders."""
    output = route.target.name if route.to_file else result.name + result.suffix
    return {
        "file": result.name,
        "output": output if result.stamp else None,
        "status": result.outcome.status,
        "resumed": result.resumed,
        "sentences": result.outcome.sentences,
        "non_sentences": result.outcome.non_sentences,
        "cause": None if result.stamp else result.message,
    }


def check_place(path: Path, route: Route) -> None:
    place = path.resolve()
    if place.is_relative_to(route.target.resolve()):
        raise OptionError("the report must lie outside the output, where cTAKES reads every file")
    read = may_be_document(place.name) or place.name.lower() == FILE_NAME.lower()
    if place == route.source.resolve() or (read and place.is_relative_to(route.source.resolve())):
        raise OptionError("the report would be taken for an input; give it a name ending in .jsonl")


@contextmanager
def reporting(path: Path | None, route: Route) -> Iterator[Callable[[Result], object]]:
    """Each line is written at once, so that the report can be followed."""
    if path is None:
        yield lambda _: None
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", buffering=1, encoding="ascii", newline="\n") as file:
        yield lambda result: file.write(
            json.dumps({"version": _VERSION, **as_row(result, route)}) + "\n"
        )

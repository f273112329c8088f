"""What passes between the processes of a run: files to annotate, and what became of them."""

import os
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field

from cassis_segmenter.errors import describe
from cassis_segmenter.uima.annotator import Outcome

Stamp = tuple[int, ...]  # of a file: its size first, then times that any change moves


def input_stamp(stat: os.stat_result) -> Stamp:
    """The change time also catches a copy that restores the modification time."""
    return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def output_stamp(stat: os.stat_result) -> Stamp:
    return stat.st_size, stat.st_mtime_ns


@dataclass(frozen=True, slots=True)
class Item:
    """A file to annotate. `name` is its path below the input folder, with forward slashes."""

    name: str
    stamp: Stamp


@dataclass(frozen=True, slots=True)
class Result:
    """Besides an `Outcome`'s, the status may be "failed" or "ignored". `message` is safe to log."""

    name: str
    outcome: Outcome
    message: str = ""
    suffix: str = ""  # what the result's name has after the input's
    types: frozenset[str] = field(default_factory=frozenset)  # for the TypeSystem.xml beside it
    stamp: Stamp = ()  # of the file written
    source_stamp: Stamp = ()
    resumed: bool = False  # an earlier run wrote it

    @classmethod
    def refused(cls, name: str, cause: str | Exception, status: str = "failed") -> "Result":
        return cls(name, Outcome(status), cause if isinstance(cause, str) else describe(cause))


# A piece of work. Files that need none travel along as results, to keep their place in line.
Chunk = list[Item | Result]

# Turns chunks into one result an entry, in order: in this process, in others, or on a cluster.
Executor = Callable[[Iterable[Chunk]], Generator[Result, None, None]]


def settled(chunk: Chunk) -> list[Result] | None:
    """The results of a chunk that needs no work."""
    results = [each for each in chunk if isinstance(each, Result)]
    return results if len(results) == len(chunk) else None

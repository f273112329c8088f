"""Which files to read, and where each result goes."""

import hashlib
import os
import stat
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from cassis_segmenter.batch.entries import Item, Result, input_stamp
from cassis_segmenter.batch.writing import Writer
from cassis_segmenter.errors import InputError, OptionError
from cassis_segmenter.uima.formats import may_be_document
from cassis_segmenter.uima.typesystem import FILE_NAME

_RESULT_SUFFIXES = (".xmi", ".xml", ".xcas", ".json", ".gz", ".zip")


class Route:
    """From a file or a folder tree to a folder, or from a file to a file."""

    def __init__(self, source: Path, target: Path) -> None:
        if not source.exists():
            raise OptionError(f"there is no file or folder {source}")
        self.source, self.target, self.is_tree = source, target, source.is_dir()
        named_as_file = target.suffix.lower() in _RESULT_SUFFIXES and not target.is_dir()
        self.to_file = named_as_file and not self.is_tree
        self.source_folder = source if self.is_tree else source.parent
        self.target_folder = target.parent if self.to_file else target
        if self.target_folder.exists() and not self.target_folder.is_dir():
            raise OptionError(f"{self.target_folder} is a file; the results need a folder")
        if self.is_tree and source.resolve().is_relative_to(target.resolve()):
            raise OptionError("the output folder must not be the input folder or hold it")
        if self.to_file and target.resolve() == source.resolve():
            raise OptionError("the output would overwrite the input; choose another place")
        ends = b"\0".join(os.fsencode(each.resolve()) for each in (source, target))
        self.key = hashlib.sha256(ends).hexdigest()[:24]
        self.writer = Writer(self.target_folder, self.key, sweeps=self.is_tree)

    def source_of(self, name: str) -> Path:
        return self.source_folder / name

    def target_of(self, name: str, suffix: str) -> Path:
        return self.target if self.to_file else self.target / (name + suffix)

    def check_free(self, name: str, suffix: str) -> None:
        """Refuse a result that would replace its own input or the result of another file."""
        source, target = self.source_of(name), self.target_of(name, suffix)
        if suffix and self.is_tree and os.path.lexists(self.source_of(name + suffix)):
            raise InputError(
                f"its result and that of {source.name + suffix} would have the same name; "
                "rename or move one of the two"
            )
        if target.exists() and target.samefile(source) and not _is_second_link(source, target):
            raise InputError("its result would overwrite it; choose another output folder")

    def type_system_for(self, folder: str) -> Path | None:
        """The TypeSystem.xml in this input folder, or the nearest above it within the input."""
        for place in (Path(folder), *Path(folder).parents):
            for name in (FILE_NAME, FILE_NAME.lower()):
                if os.path.isfile(path := self.source_folder / place / name):  # noqa: PTH113
                    return path
        return None

    def walk(self, leave_out: Path | None = None) -> Iterator[str | Result]:
        """The names of the files to open, and results for the others, in a fixed order."""
        if not self.is_tree:
            yield self.source.name
            return
        output, left_out = self.target.resolve(), leave_out.resolve() if leave_out else None
        stack: list[tuple[str, tuple[Path, ...]]] = [("", ())]
        while stack:
            prefix, above = stack.pop()
            folder = self.source_of(prefix).resolve()
            if folder in above or folder.is_relative_to(output):  # the first is a link in a loop
                continue
            try:
                files, folders = _list(folder)
            except OSError as error:
                yield Result.refused(prefix.rstrip("/") or ".", error)
                continue
            if left_out and left_out.parent == folder and left_out.name in files:
                files.remove(left_out.name)
            twins = self._twins(files + folders)
            yield from (_judge(prefix, name, twins) for name in files)
            yield from (_clash(prefix + name, twins[name]) for name in folders if name in twins)
            below = (*above, folder)
            stack += ((f"{prefix}{name}/", below) for name in folders[::-1] if name not in twins)

    def _twins(self, names: list[str]) -> dict[str, str]:
        """The names that the output's file system takes for an earlier one, each with that one."""
        pairs = pairwise(sorted(names, key=_folded))
        twins = {second: first for first, second in pairs if _folded(first) == _folded(second)}
        return twins if twins and self.writer.ignores_case() else {}

    def examine(self, name: str) -> Item | Result:
        try:
            found = self.source_of(name).stat()
        except OSError as error:
            return Result.refused(name, error)
        if self.is_tree and not stat.S_ISREG(found.st_mode):
            return Result.refused(name, "it is a pipe, socket or device", "ignored")
        return Item(name, input_stamp(found))


def _is_second_link(source: Path, target: Path) -> bool:
    """Replacing a link to the input leaves the input alone."""
    real = source.resolve()
    same_place = real.parent.samefile(target.parent) and _folded(real.name) == _folded(target.name)
    return not (same_place or source.parent.samefile(target.parent))


def _list(folder: Path) -> tuple[list[str], list[str]]:
    """The names of a folder's files and folders, without hidden ones and its type system."""
    files: list[str] = []
    folders: list[str] = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.name.startswith(".") and entry.name.lower() != FILE_NAME.lower():
                (folders if _is_folder(entry) else files).append(entry.name)
    return sorted(files), sorted(folders)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link in a loop, which then fails alone as a file
        return False


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _judge(prefix: str, name: str, twins: dict[str, str]) -> str | Result:
    if not may_be_document(name):
        return Result.refused(prefix + name, "its name is not that of a note or a CAS", "ignored")
    return _clash(prefix + name, twins[name]) if name in twins else prefix + name


def _clash(name: str, other: str) -> Result:
    return Result.refused(
        name, f"the output's file system cannot tell its name from {other}; rename one of the two"
    )

"""Which files to read, and where each result goes."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cassis_segmenter.errors import OptionError
from cassis_segmenter.uima.typesystem import FILE_NAME

_SUFFIXES = (".xmi", ".xml", ".xcas")


@dataclass(frozen=True, slots=True)
class Item:
    """A file to annotate, or with `error` a folder that cannot be listed."""

    source: Path
    target: Path
    error: OSError | None = None


@dataclass(frozen=True)
class Route:
    source: Path
    target: Path

    def __post_init__(self) -> None:
        if not self.source.exists():
            raise OptionError(f"there is no file or folder {self.source}")
        if self.source.is_dir():
            if self.target.is_file():
                raise OptionError(f"{self.target} is a file; a folder's results need a folder")
            if self.source.resolve().is_relative_to(self.target.resolve()):
                raise OptionError("the output folder must not be the input folder or hold it")
        elif next(self.items()).target.resolve() == self.source.resolve():
            raise OptionError("the output would overwrite the input; choose another place")

    def items(self, ignored: list[Path] | None = None) -> Iterator[Item]:
        """In a fixed order. Files of other kinds are noted in `ignored`."""
        if self.source.is_dir():
            return self._walk(self.source, self.target, (self.target.resolve(),), ignored)
        is_file = self.target.suffix.lower() in _SUFFIXES and not self.target.is_dir()
        return iter([Item(self.source, self.target if is_file else self.target / self.source.name)])

    def _walk(
        self, folder: Path, target: Path, barred: tuple[Path, ...], ignored: list[Path] | None
    ) -> Iterator[Item]:
        if folder.resolve() in barred:  # the output folder, or a link back up the tree
            return
        try:
            with os.scandir(folder) as entries:
                found = sorted((e.name, e.is_dir()) for e in entries if not e.name.startswith("."))
        except OSError as error:
            yield Item(folder, target, error)
            return
        for name, is_folder in found:
            if is_folder:
                below = (*barred, folder.resolve())
                yield from self._walk(folder / name, target / name, below, ignored)
            elif name.lower() == FILE_NAME.lower():
                continue
            elif name.lower().endswith(_SUFFIXES):
                yield Item(folder / name, target / name)
            elif ignored is not None:
                ignored.append(folder / name)

    def type_system_for(self, folder: Path) -> Path | None:
        """The TypeSystem.xml in `folder`, or the nearest above it within the input tree."""
        for place in (folder, *folder.parents):
            for name in (FILE_NAME, FILE_NAME.lower()):
                if (place / name).is_file():
                    return place / name
            if place == self.source or not self.source.is_dir():
                break
        return None

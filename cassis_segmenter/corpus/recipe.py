"""Recipes: everything that decides what `train` makes, read from TOML."""

import re
import sys
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

from cassis_segmenter.errors import OptionError
from cassis_segmenter.files import read_text

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FORMAT_VERSION = 1
BUILTIN = "builtin"

_T = TypeVar("_T")


def _check(condition: object, message: str) -> None:
    if not condition:
        raise OptionError(message)


@dataclass(frozen=True, kw_only=True)
class Source:
    """Gold text. See docs/training.md for the fields."""

    path: str
    labels: str = ""
    self_train: bool = False
    weight: float = 1.0
    augment: str = "none"

    def __post_init__(self) -> None:
        _check(self.weight > 0, "a source's weight must be above 0")
        _check(self.augment in ("none", "prose", "notes"), "augment must be none, prose or notes")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """See docs/training.md for the fields. A zero means the default of the encoder's kind."""

    train: tuple[Source, ...] = ()
    dev: tuple[Source, ...] = ()
    keep_out: tuple[Source, ...] = ()
    generated: int = 0
    self_train_from: int = 2
    seed: int = 13
    epochs: int = 10
    encoder: str = BUILTIN
    window_size: int = 0
    window_starts: str = "stride"
    batch_rows: int = 2048
    learning_rate: float = 0.0
    # The built-in architecture
    vocabulary: int = 24000
    width: int = 96
    blocks: str = "12af1af"
    dropout: float = 0.1
    # Pretrained encoders
    layout: bool = True
    frozen_layers: int = 0

    def __post_init__(self) -> None:
        _check(self.epochs > 0 and self.batch_rows > 0, "epochs and batch_rows must be above 0")
        _check(self.window_size == 0 or self.window_size >= 16, "window_size must be 16 or more")
        _check(self.window_starts in ("stride", "sentence"), "window_starts is stride or sentence")
        _check(self.width > 0 and self.width % 32 == 0, "width must be a multiple of 32")
        _check(re.fullmatch("[af1-9]+", self.blocks), "blocks must be made of a, f and 1 to 9")
        _check(0 <= self.dropout < 1, "dropout must be at least 0 and below 1")


def read_recipe(path: Path, data: Path | None) -> Recipe:
    """Paths in the file are relative to it; `{data}` in them stands for `data`."""
    try:
        table = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise OptionError(f"{path} is not TOML: {error}") from None
    version = table.pop("format_version", None)
    _check(version == FORMAT_VERSION, f"{path} needs format_version = {FORMAT_VERSION}")

    def resolve(name: object) -> object:
        if not isinstance(name, str):
            return name
        if name.startswith("{data}"):
            if data is None:
                raise OptionError(f"{path} reads {name}: name that folder with --data")
            return str(data / name.removeprefix("{data}").lstrip("/"))
        return str(path.parent / name)

    def source(entry: dict[str, Any]) -> Source:
        _check(isinstance(entry, dict) and "path" in entry, f"{path}: every source needs a path")
        paths = {key: resolve(entry[key]) for key in ("path", "labels") if key in entry}
        return _build(Source, entry | paths, path)

    for key in ("train", "dev", "keep_out"):
        table[key] = tuple(map(source, table.get(key, ())))
    return _build(Recipe, table, path)


def _build(kind: type[_T], table: dict[str, Any], path: Path) -> _T:
    types = {field.name: field.type for field in fields(kind)}  # type: ignore[arg-type]
    for key, value in table.items():
        _check(key in types, f"{path}: unknown setting {key}; there are {', '.join(types)}")
        if types[key] in (int, float, str, bool):
            fits = type(value) is types[key] or (types[key] is float and type(value) is int)
            _check(fits, f"{path}: {key} must be of type {getattr(types[key], '__name__', '')}")
    return kind(**table)

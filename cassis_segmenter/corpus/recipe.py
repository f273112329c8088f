"""Recipes: everything that decides what `train` makes, read from TOML."""

import re
import sys
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

from cassis_segmenter.architectures import BUILTIN, CHAR_LOGISTIC, CHAR_LSTM, WORD_SEQUENCE
from cassis_segmenter.errors import OptionError
from cassis_segmenter.files import read_text
from cassis_segmenter.segment.crf import DECODINGS

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FORMAT_VERSION = 1

_ONLY_FOR = {
    "cloze": (BUILTIN,),
    "vectors": (CHAR_LSTM, WORD_SEQUENCE),
    "crf": (BUILTIN, CHAR_LSTM, CHAR_LOGISTIC, WORD_SEQUENCE),
}
_T = TypeVar("_T")


def _check(condition: object, message: str) -> None:
    if not condition:
        raise OptionError(message)


def _check_choices(settings: object, **choices: tuple[str, ...]) -> None:
    for name, allowed in choices.items():
        _check(getattr(settings, name) in allowed, f"{name} must be one of {', '.join(allowed)}")


@dataclass(frozen=True, kw_only=True)
class Source:
    """Gold text. See docs/training.md for the fields."""

    path: str
    format: str = "auto"
    labels: str = ""
    self_train: bool = False
    weight: float = 1.0
    augment: str = "none"

    def __post_init__(self) -> None:
        _check(self.weight > 0, "a source's weight must be above 0")
        _check_choices(self, augment=("none", "prose", "notes"), format=("auto", "dnlt"))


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
    patience: int = 0
    dev_measure: str = "sentences"
    balance: float = 0.0
    l1: float = 0.0
    # All but pretrained encoders
    vocabulary: int = 24000
    dropout: float = 0.1
    crf: bool = False
    decoding: str = "viterbi"
    # builtin
    width: int = 96
    blocks: str = "12af1af"
    cloze: float = 0.0
    # char-lstm and word-sequence
    vectors: str = ""
    vector_size: int = 300
    units: int = 100
    # word-sequence
    filters: int = 0
    recurrent: str = "lstm"
    attention: str = "none"
    # Pretrained encoders
    layout: bool = True
    frozen_layers: int = 0

    def __post_init__(self) -> None:
        _check(self.epochs > 0 and self.batch_rows > 0, "epochs and batch_rows must be above 0")
        _check(self.window_size == 0 or self.window_size >= 16, "window_size must be 16 or more")
        _check_choices(
            self,
            window_starts=("stride", "sentence"),
            dev_measure=("sentences", "boundaries"),
            decoding=DECODINGS,
            recurrent=("none", "rnn", "gru", "lstm", "qrnn"),
            attention=("none", "dot", "general", "additive"),
        )
        _check(self.vector_size > 0 and self.units > 0, "vector_size and units must be above 0")
        for name in ("patience", "balance", "l1", "cloze", "filters", "learning_rate"):
            _check(getattr(self, name) >= 0, f"{name} must be 0 or more")
        for name, encoders in _ONLY_FOR.items():
            fits = self.encoder in encoders or not getattr(self, name)
            _check(fits, f"{name} needs the encoder {' or '.join(encoders)}")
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
        if not isinstance(name, str) or not name or name.startswith("hf://"):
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
    table["vectors"] = resolve(table.get("vectors", ""))
    return _build(Recipe, table, path)


def _build(kind: type[_T], table: dict[str, Any], path: Path) -> _T:
    types = {field.name: field.type for field in fields(kind)}  # type: ignore[arg-type]
    for key, value in table.items():
        _check(key in types, f"{path}: unknown setting {key}; there are {', '.join(types)}")
        if types[key] in (int, float, str, bool):
            fits = type(value) is types[key] or (types[key] is float and type(value) is int)
            _check(fits, f"{path}: {key} must be of type {getattr(types[key], '__name__', '')}")
    return kind(**table)

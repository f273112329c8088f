"""JSON lines: texts, gold, labels kept apart from their texts, and other tools' predictions."""

import hashlib
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cassis_segmenter.corpus.spans import checked, make_example
from cassis_segmenter.document import Example, Segmentation
from cassis_segmenter.errors import InputError
from cassis_segmenter.files import encoding_of

Record = dict[str, Any]


def records(stream: io.BufferedReader, name: str) -> Iterator[tuple[str, Record | InputError]]:
    """Each line's place and object, or what is wrong with it. A missing id is the line number."""
    encoding = encoding_of(stream.peek(4))
    errors = "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass"
    for number, line in enumerate(io.TextIOWrapper(stream, encoding, errors), 1):
        where = f"{name}, line {number}"
        if not line.strip():
            continue
        try:
            line.encode()
            record = json.loads(line.lstrip("\ufeff"), strict=False)
        except UnicodeEncodeError:
            yield where, InputError(f"{where}: not valid {encoding}; save the file as UTF-8")
        except (ValueError, RecursionError):
            yield where, InputError(f"{where}: not JSON; each line must be one whole object")
        else:
            if isinstance(record, dict):
                yield where, {"id": number} | record
            else:
                yield where, InputError(f"{where}: not a JSON object")


def _read(path: Path) -> Iterator[tuple[str, Record]]:
    with path.open("rb") as stream:
        for where, record in records(stream, str(path)):
            if isinstance(record, InputError):
                raise record
            yield where, record


def text_of(record: Record, where: str) -> str:
    text = record.get("text")
    if not isinstance(text, str):
        raise InputError(f'{where}: needs a string under "text"')
    return text


def _ranges(record: Record, key: str, where: str) -> list[tuple[int, int]]:
    pairs = record.get(key, None if key == "sentences" else [])
    if not isinstance(pairs, list) or not all(
        isinstance(pair, list) and [type(edge) for edge in pair] == [int, int] for pair in pairs
    ):
        raise InputError(f'{where}: needs a list of [begin, end] under "{key}"')
    return [(begin, end) for begin, end in pairs]


def _example(record: Record, text: str, where: str) -> Example:
    if record.get("format_version", 1) != 1:
        raise InputError(f"{where}: unknown format_version; upgrade cassis-segment")
    spans = (_ranges(record, key, where) for key in ("sentences", "non_sentences", "ignored"))
    return make_example(str(record["id"]), text, where, *spans)


def read_texts(path: Path) -> Iterator[tuple[object, str]]:
    return ((record["id"], text_of(record, where)) for where, record in _read(path))


def read_jsonl(path: Path) -> Iterator[Example]:
    return (_example(record, text_of(record, where), where) for where, record in _read(path))


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def read_standoff(texts: Path, labels: Path) -> Iterator[Example]:
    """The documents of `texts` that `labels` has spans for, found by their `fingerprint`."""
    known = {fingerprint(text): text for _, text in read_texts(texts)}
    for where, record in _read(labels):
        text = known.get(str(record.get("sha256")))
        if text is None:
            raise InputError(f"{where}: {texts} has no text with this sha256")
        yield _example(record, text, where)


def read_predictions(path: Path, gold: list[Example]) -> list[Segmentation]:
    """A tool's spans for each gold document, matched by id. They may overlap or leave gaps."""
    found: dict[str, tuple[str, Record]] = {}
    for where, record in _read(path):
        if found.setdefault(str(record["id"]), (where, record))[0] != where:
            raise InputError(f"{where}: its id was used before")
    if len({example.id for example in gold}) < len(gold):
        raise InputError("predictions are matched by id, and two gold documents share one")
    results = []
    for example in gold:
        if example.id not in found:
            raise InputError(f"{path} has no line with the id {example.id}")
        where, record = found[example.id]
        if record.get("text", example.text) != example.text:
            raise InputError(f"{where}: its text differs from the gold text")
        sentences, tables = (
            tuple(checked(example.text, _ranges(record, key, where), where))
            for key in ("sentences", "non_sentences")
        )
        results.append(Segmentation(sentences, tables))
    return results

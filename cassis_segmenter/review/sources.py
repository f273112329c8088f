"""The notes in a file or a folder tree, with the spans that they bring along."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from cassis_segmenter.corpus import jsonl
from cassis_segmenter.corpus.gold import has_brat_file, read_gold
from cassis_segmenter.corpus.notes import EXPORTS, Notes, suffix_of
from cassis_segmenter.corpus.spans import make_example
from cassis_segmenter.corpus.streams import unpacked
from cassis_segmenter.errors import InputError, describe
from cassis_segmenter.files import HEAD, MAX_BYTES, naming
from cassis_segmenter.review.findings import Note, Reference
from cassis_segmenter.uima.contents import read_contents
from cassis_segmenter.uima.formats import NotACasError, form_of, may_be_document
from cassis_segmenter.uima.gold import spans_of
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.model import Cas

_GOLD = (".marked", ".conllu", ".ann")

Found = Iterator[Note | InputError]


@dataclass(frozen=True)
class Source:
    """What is wrong with a file or a row is an `InputError` among the notes."""

    path: Path
    text_column: str | None = None
    id_column: str | None = None

    def __iter__(self) -> Found:
        is_tree = self.path.is_dir()
        for path in _walk(self.path, ()) if is_tree else [self.path]:
            if isinstance(path, InputError):
                yield path
                continue
            name = path.relative_to(self.path).as_posix() if is_tree else path.name
            try:
                yield from self._read(path, name, alone=not is_tree)
            except Exception as error:
                if not (is_tree and isinstance(error, NotACasError)):
                    yield _named(path, error)

    def _read(self, path: Path, name: str, *, alone: bool) -> Found:
        suffix = suffix_of(path.name)
        if path.suffix.lower() in _GOLD or has_brat_file(path) or _is_gold_jsonl(path):
            for example in read_gold(path):
                title = name if example.id == path.stem else f"{name}: {example.id}"
                yield Note(example.id, title, str(path), example.text, Reference("gold", example))
            return
        with path.open("rb") as stream:
            head = unpacked(stream).peek(HEAD)
        has_columns = bool(self.text_column or self.id_column)
        is_export = suffix in EXPORTS or (
            alone and (has_columns or suffix == ".json") and form_of(head, "note.txt") == "text"
        )
        if not is_export and form_of(head, path.name) != "text":
            yield from _read_cases(path, name)
            return
        with path.open("rb") as stream:
            if is_export:
                notes = Notes(stream, str(path), "auto", self.text_column, self.id_column)
            else:
                notes = Notes(stream, str(path), "text")
            for number, note in enumerate(notes, 1):
                if isinstance(note, InputError):
                    yield note
                elif is_export:
                    key, text = note
                    yield Note(str(key), f"{name}: {key}", f"{path}, note {number}", text)
                else:
                    yield Note(path.stem, name, str(path), note[1])


def _read_cases(path: Path, name: str) -> Found:
    with path.open("rb") as stream:
        contents = read_contents(stream.read(MAX_BYTES + 1), path.name, Hierarchy(), MAX_BYTES)
    for member, cas in contents.cases:
        inside = f": {member}" if member else ""
        note = Note(Path(member or path).stem, name + inside, f"{path}{inside}", "")
        try:
            yield from _read_cas(cas, note)
        except InputError as error:
            yield error


def _read_cas(cas: Cas, note: Note) -> Found:
    """Sentences that cannot be compared are an error, but the text is still worth a look."""
    with naming(note.place):
        text, sentences, tables = spans_of(cas)
    reference = None
    if sentences or tables:
        where = f"{note.place}: its sentences are not compared"
        try:
            example = make_example(note.id, text, where, sentences, tables)
            reference = Reference("CAS", example, knows_tables=bool(tables))
        except InputError as error:
            yield error
    yield replace(note, text=text, reference=reference)


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path | InputError]:
    """The files worth opening, in a fixed order. Links are followed, except round a loop."""
    real = folder.resolve()
    if real in above:
        return
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208 - a million paths weigh more
    except OSError as error:
        yield _named(folder, error)
        return
    for path in (folder / name for name in names if not name.startswith(".")):
        try:
            if path.is_dir():
                yield from _walk(path, (*above, real))
            # A dead link is opened, and so reported. A pipe would block.
            elif _is_wanted(path) and (path.is_file() or not path.exists()):
                yield path
        except OSError as error:
            yield _named(path, error)


def _is_wanted(path: Path) -> bool:
    """A brat file is read by way of its text."""
    return may_be_document(path.name) or suffix_of(path.name) in EXPORTS


def _is_gold_jsonl(path: Path) -> bool:
    """Whether its first line has a text, and offsets under "sentences"."""
    if path.suffix.lower() != ".jsonl":
        return False
    with path.open("rb") as stream:
        _, first = next(jsonl.records(stream, ""), ("", None))
    if not isinstance(first, dict) or "text" not in first:
        return False
    spans = first.get("sentences")
    return isinstance(spans, list) and all(isinstance(span, list) for span in spans)


def _named(path: Path, error: Exception) -> InputError:
    """Some readers name the file themselves."""
    cause = describe(error)
    return InputError(cause if str(path) in cause else f"{path}: {cause}")

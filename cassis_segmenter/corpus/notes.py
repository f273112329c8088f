"""The notes in a file that `split` reads: one plain text, JSON lines or a table."""

import io
from collections.abc import Iterator
from pathlib import PurePath
from typing import Literal

from cassis_segmenter.corpus import jsonl, table
from cassis_segmenter.corpus.streams import as_utf8, unpacked
from cassis_segmenter.errors import InputError
from cassis_segmenter.files import HEAD, MAX_BYTES, decode, encoding_of, naming, too_large
from cassis_segmenter.uima.formats import form_of

Layout = Literal["auto", "text", "jsonl", "csv"]
Note = tuple[object, str]  # its id and its text

EXPORTS: dict[str, Layout] = {
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".csv", ".tsv", ".psv", ".bsv", ".tab"), "csv"),
}
_LAYOUTS: dict[str, Layout] = {**EXPORTS, ".json": "jsonl"}  # which may also be a CAS
_TEXT_COLUMNS = ("text", "note_text")


class Notes:
    """Iterate once. A bad row is an `InputError` among the notes; a bad file raises one."""

    def __init__(
        self,
        stream: io.BufferedReader,
        name: str,
        layout: Layout = "auto",
        text_column: str | None = None,
        id_column: str | None = None,
    ) -> None:
        self._stream, self._name = unpacked(stream), name
        self._text_columns = (table.plain_name(text_column),) if text_column else _TEXT_COLUMNS
        self._id_column = id_column and table.plain_name(id_column)
        with naming(name):
            head = self._stream.peek(HEAD)
            self.layout = _choose(head, name, layout, has_columns=bool(text_column or id_column))
            start = head.decode(encoding_of(head), "replace").lstrip()
            if self.layout == "jsonl" and start.startswith("["):
                raise InputError("it is one JSON list; write an object a line, as jq -c '.[]' does")
            if self.layout == "csv" and not head:
                raise InputError("the file is empty")

    def __iter__(self) -> Iterator[Note | InputError]:
        with naming(self._name):
            if self.layout == "text":
                data = self._stream.read(MAX_BYTES + 1)
                if len(data) > MAX_BYTES:
                    raise too_large()
                yield PurePath(self._name).name, decode(data)
                return
            stream = as_utf8(self._stream)
            found = (
                jsonl.records(stream, self._name)
                if self.layout == "jsonl"
                else table.rows(stream, self._name, self._text_columns)
            )
            for where, record in found:
                yield record if isinstance(record, InputError) else self._note(record, where)

    def _note(self, record: jsonl.Record, where: str) -> Note | InputError:
        fields = {table.plain_name(key): value for key, value in record.items()}
        column = next((each for each in self._text_columns if each in fields), None)
        if column is None:
            return InputError(f'{where}: needs a string under "{self._text_columns[0]}"')
        text = "" if fields[column] is None else fields[column]  # a warehouse's NULL
        if not isinstance(text, str):
            return InputError(f'{where}: needs a string under "{column}"')
        if self._id_column and self._id_column not in fields:
            return InputError(f'{where}: needs an id under "{self._id_column}"')
        return fields[self._id_column or "id"], text


def suffix_of(name: str) -> str:
    """In lower case, and from before any ".gz"."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


def _choose(head: bytes, name: str, layout: Layout, *, has_columns: bool) -> Layout:
    form = form_of(head, name if layout == "auto" and name != "-" else "note.txt")
    if form in ("zip", "gzip", "serialised", "binary") and head.strip():
        raise InputError("it is not text; save a spreadsheet as CSV, and give a CAS to `annotate`")
    if layout != "auto":
        return layout
    if form == "xml":
        raise InputError("it is XML; give a CAS to `annotate`, or pass --input-format text")
    if by_name := _LAYOUTS.get(suffix_of(name)):
        return by_name
    if form_of(head, "") == "json" and has_columns:
        return "jsonl"
    return "csv" if has_columns else "text"

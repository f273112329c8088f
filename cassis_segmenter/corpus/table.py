"""CSV and its kin, as warehouses and spreadsheets export them."""

import csv
import io
from collections.abc import Collection, Iterator
from itertools import islice

from cassis_segmenter.corpus.jsonl import Record
from cassis_segmenter.corpus.streams import UNDECODED
from cassis_segmenter.errors import InputError
from cassis_segmenter.files import MAX_BYTES

_SEPARATORS = "\t,;|^~¦\x01\x1f"
_HEADER_WITHIN = 50


def plain_name(column: str) -> str:
    """Case does not count, and a space is an underscore."""
    return "_".join(column.lstrip("\ufeff").casefold().split())


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _header(lines: Iterator[str], wanted: Collection[str]) -> tuple[int, str, str]:
    """The number, text and separator of the first line with a column that is `wanted`."""
    for number, line in enumerate(islice(lines, _HEADER_WITHIN), 1):
        cuts = {separator: _cells(line, separator) for separator in _SEPARATORS}
        fitting = [key for key in cuts if any(plain_name(cell) in wanted for cell in cuts[key])]
        if fitting:
            return number, line, max(fitting, key=lambda separator: len(cuts[separator]))
    raise InputError(
        f"none of its first {_HEADER_WITHIN} lines is a header with the column "
        f"{' or '.join(wanted)}; name the column with --text-column"
    )


def rows(
    stream: io.BufferedReader, name: str, text_columns: Collection[str]
) -> Iterator[tuple[str, Record | InputError]]:
    """Each row's place and its cells by `plain_name`, or what is wrong with it.

    Where there is no column "id", that is the row's number, from 1.
    """
    csv.field_size_limit(MAX_BYTES)
    lines = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="")
    skipped, header, separator = _header(lines, text_columns)
    columns = [plain_name(cell) for cell in _cells(header, separator)]
    if any(columns.count(each) > 1 for each in text_columns):
        raise InputError(f"line {skipped} has two text columns of the same name")
    # Spaces after a separator are padding only if the header has them too.
    padded = header.count(separator + " ") == header.count(separator) > 0
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)
    count = 0
    while True:
        where = f"{name}, line {skipped + reader.line_num + 1}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            count += 1
            yield where, InputError(f'{where}: a quote is not closed, or not doubled as ""')
            continue
        if "".join(cells).strip("\x1a \t\r\n") and not _is_header(cells, columns):
            count += 1
            yield where, _record(cells, columns, count, where)


def _is_header(cells: list[str], columns: list[str]) -> bool:
    """Exports that were joined have their header again."""
    pairs = zip(cells, columns, strict=False)
    return len(cells) == len(columns) and all(plain_name(cell) == name for cell, name in pairs)


def _record(cells: list[str], columns: list[str], number: int, where: str) -> Record | InputError:
    if any(map(str.strip, cells[len(columns) :])):
        return InputError(f"{where}: more cells than the header has; a text needs quotes round it")
    if any(map(UNDECODED.search, cells)):
        return InputError(f"{where}: not valid text; save the file as UTF-8")
    return {"id": number} | dict(zip(columns, cells, strict=False))

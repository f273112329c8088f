"""Reading text files as people save them, and writing files whole or not at all."""

import codecs
import os
from pathlib import Path

from cassis_segmenter.errors import InputError

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def encoding_of(head: bytes) -> str:
    """The encoding that a file's byte order mark names, or else UTF-8."""
    return next((name for mark, name in _BYTE_ORDER_MARKS if head.startswith(mark)), "utf-8")


def decode_text(data: bytes, name: str) -> str:
    """The text of a file, with its line ends as they are and without a byte order mark."""
    encoding = encoding_of(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(
            f"{name}: byte {error.start} is not valid {encoding}; save the file as UTF-8"
        ) from None


def read_text(path: Path) -> str:
    return decode_text(path.read_bytes(), str(path))


def write_atomically(path: Path, data: bytes) -> None:
    """Write `path` so that it never exists with only part of `data`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".cassis-segment-{os.getpid()}.tmp")
    try:
        temporary.write_bytes(data)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)

"""Reading text files as people save them, and writing files whole or not at all."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cassis_segmenter.errors import InputError

MAX_BYTES = 256 * 2**20  # of one document, also once it is unpacked
MAX_DEPTH = 64  # of elements in XML, and of objects and lists in JSON
GZIP_MAGIC = b"\x1f\x8b"
HEAD = 4096  # the bytes that tell what a file is

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# As Windows reads it: the five unassigned bytes are the control characters of the same number.
_WINDOWS_1252 = "".join(bytes([n]).decode("cp1252", "ignore") or chr(n) for n in range(256))
_NON_LATIN_WORD = re.compile(rb"[\xc0-\xff]{4}")
_LATIN_WORD = re.compile(rb"[A-Za-z]{4}")


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Put `place`, if any, before the message of an `InputError`."""
    try:
        yield
    except InputError as error:
        if not place:
            raise
        raise InputError(f"{place}: {error}") from None


def too_large(limit: int = MAX_BYTES) -> InputError:
    size = f"{limit // 2**20} MiB" if limit >= 2**20 else f"{limit} bytes"
    return InputError(f"it is, or unpacks to, more than the limit of {size}; split it up")


def mark_and_encoding(data: bytes) -> tuple[bytes, str]:
    """A file's byte order mark, if any, and the Unicode encoding that its start suggests."""
    for mark, name in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return mark, name
    if b"\0" not in data[:HEAD]:
        return b"", "utf-8"
    even, odd = data[0:HEAD:2], data[1:HEAD:2]
    for high, low, name in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if 2 * high.count(0) > len(low) > 10 * low.count(0):
            return b"", name
    return b"", "utf-8"


def encoding_of(head: bytes) -> str:
    """The Unicode encoding to read a file in, which also drops its byte order mark."""
    mark, name = mark_and_encoding(head)
    return name if not mark else "utf-8-sig" if name == "utf-8" else name[:6]


def _is_windows_1252(data: bytes) -> bool:
    """Whether bytes that are not UTF-8 are neither damaged UTF-8 nor in another script."""
    readable = data.decode("utf-8", "ignore")
    stray = len(data) - len(readable.encode())
    if len(readable) - len(readable.encode("ascii", "ignore")) >= stray:
        return False
    sample = data[: 16 * HEAD]
    return len(_NON_LATIN_WORD.findall(sample)) <= len(_LATIN_WORD.findall(sample))


def decode(data: bytes) -> str:
    """The text of a file, with its line ends as they are and without a byte order mark."""
    encoding = encoding_of(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding == "utf-8" and _is_windows_1252(data):
            return codecs.charmap_decode(data, "strict", _WINDOWS_1252)[0]
        raise InputError(
            f"byte {error.start} is not valid {encoding}; save the file as UTF-8"
        ) from None


def decode_text(data: bytes, name: str) -> str:
    with naming(name):
        return decode(data)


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

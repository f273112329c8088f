"""A text export of any size, read as UTF-8 whatever it was saved as."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from cassis_segmenter.errors import InputError
from cassis_segmenter.files import GZIP_MAGIC, HEAD, MAX_BYTES, decode, encoding_of

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

UNDECODED = re.compile("[\udc80-\udcff]")  # bytes that were read with surrogateescape


class _Pieces(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._rest = pieces, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        self._rest = self._rest or memoryview(next(self._pieces, b""))
        target = memoryview(buffer)
        count = min(len(target), len(self._rest))
        target[:count], self._rest = self._rest[:count], self._rest[count:]
        return count


def _stream(pieces: Iterator[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Pieces(filter(None, pieces)))


def unpacked(stream: io.BufferedReader) -> io.BufferedReader:
    """The stream, without its gzip if it has any."""

    def pieces() -> Iterator[bytes]:
        try:
            with gzip.GzipFile(fileobj=stream) as inner:
                yield from iter(lambda: inner.read1(2**16), b"")
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError("it is a gzip file that is damaged or cut short") from None

    return _stream(pieces()) if stream.peek(2).startswith(GZIP_MAGIC) else stream


def as_utf8(stream: io.BufferedReader) -> io.BufferedReader:
    """Exports get joined, so each line is decoded alone. One that cannot be stays invalid."""

    def lines() -> Iterator[bytes]:
        encoding = encoding_of(stream.peek(HEAD))
        errors = "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass"
        reader = io.TextIOWrapper(stream, encoding, errors, newline="")
        yield codecs.BOM_UTF8  # so that no reader guesses again
        try:
            while line := reader.readline(MAX_BYTES + 1):
                if len(line) > MAX_BYTES:
                    raise InputError(f"a line is longer than the limit of {MAX_BYTES:,} characters")
                data = line.encode("utf-8", errors)
                if errors == "surrogateescape" and UNDECODED.search(line):
                    with suppress(InputError):
                        data = decode(data).encode()
                yield data
        except UnicodeDecodeError:
            raise InputError(f"it is not valid {encoding}, or is cut short") from None

    return _stream(lines())

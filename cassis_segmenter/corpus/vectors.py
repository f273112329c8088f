"""Word vector files: the text form of fastText and word2vec, and the binary form of word2vec."""

import gzip
import io
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from cassis_segmenter.errors import InputError
from cassis_segmenter.files import GZIP_MAGIC, encoding_of, naming
from cassis_segmenter.segment.arrays import Floats

_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")
_SAMPLE = 2**16
_LONGEST_LINE = 2**20
_ADVICE = "not a word and its numbers; give a fastText .vec or a word2vec file"

Entries = Iterator[tuple[str, Floats]]


def _header(line: str) -> tuple[int, int] | None:
    """The count of words and their size, if the line says so."""
    fields = line.split()
    if len(fields) == 2 and all(field.isdecimal() and len(field) < 12 for field in fields):
        return int(fields[0]), int(fields[1])
    return None


def _text_entries(stream: io.TextIOWrapper) -> Entries:
    lines = iter(lambda: stream.readline(_LONGEST_LINE), "")
    first = next((line for line in lines if line.strip()), "")
    header = _header(first)
    size, found = header[1] if header else len(first.split()) - 1, 0
    for line in filter(str.strip, chain([] if header else [first], lines)):
        found += 1
        word, *numbers = line.rstrip().replace("\t", " ").rsplit(" ", max(1, size))
        try:
            if len(numbers) != size or not size:
                raise ValueError
            vector = np.array(numbers, np.float32)
        except ValueError:
            raise InputError(f"entry {found} is {_ADVICE}") from None
        yield word, vector
    if header and found < header[0]:
        raise InputError(f"it ends after {found} of its {header[0]} words")


def _binary_entries(stream: io.BufferedIOBase) -> Entries:
    count, size = map(int, stream.readline().split())
    for found in range(count):
        word = bytearray()
        while (byte := stream.read(1)) not in (b" ", b""):
            word += byte
        if len(numbers := stream.read(4 * size)) < 4 * size:
            raise InputError(f"it ends after {found} of its {count} words")
        yield word.decode(errors="replace").strip(), np.frombuffer(numbers, "<f4")


def _is_binary(sample: bytes) -> bool:
    first, _, rest = sample.partition(b"\n")
    header = _header(first.decode("latin-1"))
    if not header or not 0 < header[1] < _LONGEST_LINE or b"\r" in first.rstrip():
        return False
    numbers = rest.replace(b"\t", b" ").partition(b" ")[2][: 4 * header[1]].partition(b"\n")[0]
    return len(numbers) < header[1] or bool(numbers.strip(b"0123456789+-.eE \t\r"))


def read_vectors(path: Path) -> Entries:
    """Each word with its vector, in the file's order. The file may be gzipped."""
    with path.open("rb") as raw, naming(str(path)):
        stream = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(GZIP_MAGIC) else raw
        try:
            sample = stream.read(_SAMPLE)
            stream.seek(0)
            if sample.startswith(_FASTTEXT_MODEL):
                raise InputError(
                    "it is a whole fastText model; give the .vec file that goes with it"
                )
            if _is_binary(sample):
                entries = _binary_entries(stream)
            else:
                entries = _text_entries(io.TextIOWrapper(stream, encoding_of(sample), "replace"))
            for word, vector in entries:
                if not np.isfinite(vector).all():
                    raise InputError("it has a vector that is not all numbers")
                yield word, vector
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise InputError("its gzip data is damaged or cut off") from None

"""gzip and zip, in memory and within a limit. Nothing is ever unpacked to a disk."""

import gzip
import io
import re
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO

from cassis_segmenter.errors import InputError
from cassis_segmenter.files import GZIP_MAGIC, too_large

MAX_MEMBERS = 50_000
MAX_NESTING = 3

_OUTSIDE = re.compile(r"^[/\\]|^[A-Za-z]:|(?:^|[/\\])\.\.(?:[/\\]|$)")
_PROJECT_FILE = re.compile(r"/?exportedproject[^/]*\.json")
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, ValueError)


class Allowance:
    """What is left of the limits, for one file with all the archives inside it."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes, self._bytes, self._members = max_bytes, max_bytes, MAX_MEMBERS

    def read(self, stream: IO[bytes] | gzip.GzipFile) -> bytes:
        buffer = io.BytesIO()
        while piece := stream.read(2**20):
            self._bytes -= len(piece)
            if self._bytes < 0:
                raise too_large(self._max_bytes)
            buffer.write(piece)
        return buffer.getvalue()

    def admit(self, members: list[zipfile.ZipInfo]) -> None:
        self._members -= len(members)
        if self._members < 0:
            raise InputError(f"it holds more than {MAX_MEMBERS} files; unpack it into a folder")
        if sum(member.file_size for member in members) > self._bytes:
            raise too_large(self._max_bytes)


@contextmanager
def _reading(kind: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, NotImplementedError, OverflowError):
        raise InputError(f"it is a {kind} file that is damaged or cut short") from None


def gunzip(data: bytes, allowance: Allowance) -> bytes:
    """Data that is not compressed comes back as it is."""
    if not data.startswith(GZIP_MAGIC):
        return data
    with _reading("gzip"), gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        return allowance.read(stream)


def regzip(data: bytes) -> bytes:
    return gzip.compress(data, compresslevel=6, mtime=0)


class Zip:
    def __init__(self, data: bytes, allowance: Allowance) -> None:
        self._data = data
        with _reading("zip"), zipfile.ZipFile(io.BytesIO(data)) as archive:
            self._entries, self._comment = archive.infolist(), archive.comment
            allowance.admit(self._entries)
            self.is_project = any(_PROJECT_FILE.fullmatch(e.filename) for e in self._entries)
            self.members: dict[str, bytes] = {}
            for entry in self._entries:
                self._check(entry)
                with archive.open(entry) as stream:
                    self.members[_true_name(entry)] = allowance.read(stream)
        if len(self.members) < len(self._entries):
            raise InputError("two of its members have the same name")

    def _check(self, entry: zipfile.ZipInfo) -> None:
        # INCEpTION and WebAnno have begun the names in a project export with a slash.
        name = entry.filename.removeprefix("/") if self.is_project else entry.filename
        if not entry.filename or _OUTSIDE.search(name) or stat.S_ISLNK(entry.external_attr >> 16):
            raise InputError("a member is a link, or names a path outside the archive's folder")
        if entry.flag_bits & _ENCRYPTED:
            raise InputError("it is an encrypted zip file; unpack it into a folder")
        # Python unpacks the other methods with no bound on memory.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("it is a zip file with an unusual compression; unpack it first")

    def rewritten(self, replacements: Mapping[str, bytes]) -> bytes:
        """The same members in the same order, with their dates and permissions."""
        if all(self.members[name] == data for name, data in replacements.items()):
            return self._data
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.comment = self._comment
            for old, (name, data) in zip(self._entries, self.members.items(), strict=True):
                new = zipfile.ZipInfo(name, old.date_time)
                for field in ("compress_type", "comment", "create_system", "external_attr"):
                    setattr(new, field, getattr(old, field))
                archive.writestr(new, replacements.get(name, data))
        return buffer.getvalue()


def _true_name(entry: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so."""
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename

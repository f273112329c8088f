"""Writing into an output folder so that a killed run leaves nothing that a reader trips over."""

import errno
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cassis_segmenter.errors import SegmenterError

_STOPPING = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


class OutputError(SegmenterError):
    """Nothing more can be written, so the run stops."""


@dataclass(frozen=True)
class Writer:
    """`key` marks the temporary files of one route, so that other runs may share the folder.

    A run that `sweeps` removes those that a killed one left. One that writes a single file reuses
    one temporary name instead, since the folder may be huge.
    """

    folder: Path
    key: str
    sweeps: bool

    def prepare(self) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OutputError(f"cannot make the folder {self.folder}: {error.strerror}") from None
        if not os.access(self.folder, os.W_OK):
            raise OutputError(f"cannot write to the folder {self.folder}")

    def write(self, path: Path, data: bytes) -> os.stat_result:
        """`path` never exists with only part of `data`."""
        spare = self._spare_in(path.parent)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not _write_unnamed(path, spare, data):
                spare.write_bytes(data)
                spare.replace(path)
            return path.stat()
        except OSError as error:
            if error.errno in _STOPPING:
                raise OutputError(
                    f"cannot write to {path.parent}: {error.strerror}. Once that is mended, the "
                    "same command goes on from here"
                ) from None
            raise OSError(error.errno, error.strerror, str(path)) from None
        finally:
            with suppress(OSError):
                spare.unlink()

    def sweep(self) -> None:
        if not self.sweeps:
            return
        folders = [self.folder]
        while folders:
            with suppress(OSError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(Path(entry.path))
                    elif entry.name.startswith(self._prefix):
                        Path(entry.path).unlink()

    def ignores_case(self) -> bool:
        """As file systems do on Windows, on macOS and on most shares."""
        self.prepare()
        probe = self._spare_in(self.folder)
        probe.touch()
        try:
            return probe.with_name(probe.name.upper()).exists()
        finally:
            probe.unlink()

    @property
    def _prefix(self) -> str:
        """With a leading dot, since cTAKES reads every file that is not hidden."""
        return f".cassis-segment-{self.key}-"

    def _spare_in(self, folder: Path) -> Path:
        return folder / f"{self._prefix}{os.urandom(8).hex() if self.sweeps else 'one'}.tmp"


def _write_unnamed(path: Path, spare: Path, data: bytes) -> bool:
    """On Linux's local file systems, a file need have no name at all until it is whole."""
    try:
        descriptor = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    except (AttributeError, OSError):
        return False
    with os.fdopen(descriptor, "wb") as file:
        file.write(data)
        file.flush()
        if _link(descriptor, path):
            return True
        if not _link(descriptor, spare):
            return False
    spare.replace(path)
    return True


def _link(descriptor: int, path: Path) -> bool:
    """Fails if the name is taken."""
    try:
        # Only with a `dir_fd`, unused beside an absolute path, does Python follow the link.
        os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)
    except OSError:
        return False
    return True

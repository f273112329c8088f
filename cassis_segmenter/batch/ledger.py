"""What earlier runs of a route have finished.

It is kept in the user's cache folder, since cTAKES allows nothing but CAS files in the output. It
holds digests and counts, and no file name. Losing it only costs time.
"""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, replace
from functools import lru_cache
from pathlib import Path
from posixpath import dirname

from cassis_segmenter.batch.entries import Item, Result, Stamp, input_stamp, output_stamp
from cassis_segmenter.batch.folders import Route
from cassis_segmenter.errors import SegmenterError
from cassis_segmenter.uima.annotator import Outcome

_FOLDER = "cassis-segment/resume-1"  # the number is the version of the format
_COMMIT_SECONDS = 1.0
# The lock is held until the process ends. A row that a power cut damages fails its proof.
_SET_UP = """
    PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS finished (file BLOB PRIMARY KEY, proof BLOB, facts TEXT)
        WITHOUT ROWID;
    COMMIT;
"""


class Ledger:
    """One run at a time holds it. If it cannot be kept, `trouble` says why and the run goes on."""

    def __init__(self, route: Route, fingerprint: bytes) -> None:
        self._route, self._fingerprint = route, fingerprint
        self._type_system_stamp = lru_cache(maxsize=4096)(self._stamp_type_system)
        self._committed = time.monotonic()
        self._database: sqlite3.Connection | None = None
        self._path: Path | None = None
        self.trouble = ""
        for _ in range(2):  # a damaged one is removed the first time
            with self._tolerated():
                self._open()
                self.trouble = ""
                break

    def _open(self) -> None:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / _FOLDER
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path = folder / f"{self._route.key}.sqlite"
        self._database = sqlite3.connect(self._path, timeout=0.5)
        self._database.executescript(_SET_UP)

    def recall(self, item: Item) -> Item | Result:
        """The earlier result, if the settings, the input and the output are all as they were."""
        row = None
        if self._database:
            with self._tolerated():
                query = "SELECT proof, facts FROM finished WHERE file = ?"
                row = self._database.execute(query, [_digest(item.name)]).fetchone()
        if row:
            with suppress(OSError, ValueError, TypeError, SegmenterError):
                result = self._revive(item, row[1])
                if self._proof(result, row[1]) == row[0]:
                    return result
        return item

    def _revive(self, item: Item, facts: str) -> Result:
        outcome, suffix, types = json.loads(facts)
        if suffix:  # a file of that name may have joined the input since
            self._route.check_free(item.name, suffix)
        stamp = output_stamp(self._route.target_of(item.name, suffix).stat())
        result = Result(item.name, Outcome(*outcome), "", suffix, frozenset(types), stamp)
        return replace(result, source_stamp=item.stamp, resumed=True)

    def record(self, result: Result) -> None:
        if not self._database or not result.stamp or result.resumed:
            return
        facts = json.dumps([astuple(result.outcome), result.suffix, sorted(result.types)])
        with self._tolerated():
            row = _digest(result.name), self._proof(result, facts), facts
            self._database.execute("INSERT OR REPLACE INTO finished VALUES (?, ?, ?)", row)
            if time.monotonic() - self._committed > _COMMIT_SECONDS:
                self._database.commit()
                self._committed = time.monotonic()

    def close(self) -> None:
        if self._database:
            with self._tolerated():
                self._database.commit()
                self._database.close()

    def _proof(self, result: Result, facts: str) -> bytes:
        type_system = self._type_system_stamp(dirname(result.name))
        return _digest((self._fingerprint, type_system, result.source_stamp, result.stamp, facts))

    def _stamp_type_system(self, folder: str) -> Stamp:
        path = self._route.type_system_for(folder)
        return input_stamp(path.stat()) if path else ()

    @contextmanager
    def _tolerated(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, RuntimeError) as error:  # the last: there is no home
            if self._database:
                self._database.close()
            self._database, self.trouble = None, str(error)
            if "is locked" in self.trouble:
                raise SegmenterError(
                    "another run is annotating this input into this output; wait for it to end"
                ) from None
            if self._path and type(error) is sqlite3.DatabaseError:  # it is damaged
                with suppress(OSError):
                    self._path.unlink()


def _digest(value: object) -> bytes:
    return hashlib.blake2b(ascii(value).encode(), digest_size=16).digest()

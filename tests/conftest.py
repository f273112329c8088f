import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from cassis_segmenter import Segmenter
from cassis_segmenter.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def segmenter():
    return Segmenter.load(device="cpu")


@pytest.fixture(scope="session")
def data():
    """The folder with third-party `cas/` and `corpora/`, which is no part of the repository."""
    folder = os.environ.get("CASSIS_SEGMENT_DATA")
    if not folder:
        pytest.skip("set CASSIS_SEGMENT_DATA to run the checks on third-party data")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """Keeps the records for resuming out of the user's own cache folder."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    return folder


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["cassis-segment", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Ran(stopped.value.code, *capsys.readouterr())

    return run

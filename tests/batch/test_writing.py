import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from folder_tools import contents, put

from cassis_segmenter.batch import writing
from cassis_segmenter.batch.writing import OutputError, Writer

# The kernel kills this process when the file that it writes reaches 1,000 bytes.
DIES_WHILE_WRITING = """
import os, resource, signal, sys
from pathlib import Path
from cassis_segmenter.batch.writing import Writer
if sys.argv[2] == "named":
    vars(os).pop("O_TMPFILE", None)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
folder = Path(sys.argv[1])
Writer(folder, "key", sweeps=sys.argv[3] == "True").write(folder / "a" / "b.xmi", bytes(5000))
"""


@pytest.fixture(params=["unnamed", "named"])
def way(request, monkeypatch, tmp_path):
    if request.param == "named":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    else:
        try:
            os.close(os.open(tmp_path, os.O_TMPFILE | os.O_WRONLY))
        except (AttributeError, OSError):
            pytest.skip("this file system has no unnamed files")
    return request.param


def test_files_are_made_and_replaced_with_the_usual_permissions(way, tmp_path):
    writer, path = Writer(tmp_path, "key", sweeps=True), tmp_path / "a" / ("n" * 255)
    for data in (b"first", b"2nd"):
        assert writer.write(path, data).st_size == len(data)
        assert contents(tmp_path) == {f"a/{path.name}": data}
    (tmp_path / "plain").touch()
    assert path.stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
@pytest.mark.parametrize("sweeps", [True, False])
def test_a_death_in_the_middle_of_a_write(way, sweeps, tmp_path):
    before = {"a/b.xmi": b"old", "a/.cassis-segment-other-1.tmp": b"of another run"}
    put(tmp_path, before)
    died = subprocess.run([sys.executable, "-c", DIES_WHILE_WRITING, tmp_path, way, str(sweeps)])
    assert died.returncode == -signal.SIGXFSZ
    left = [name for name, _ in contents(tmp_path).items() - before.items()]
    assert [name[:3] for name in left] == (["a/."] if way == "named" else [])
    writer = Writer(tmp_path, "key", sweeps=sweeps)
    writer.write(tmp_path / "a/b.xmi", b"new")
    writer.sweep()
    assert contents(tmp_path) == {**before, "a/b.xmi": b"new"}


@pytest.mark.parametrize(("number", "kind"), [(errno.ENOSPC, OutputError), (errno.EIO, OSError)])
def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch, number, kind):
    def half(path, data):
        path.write_text("ha")
        raise OSError(number, os.strerror(number))

    put(tmp_path, {"b.xmi": b"old"})
    monkeypatch.setattr(writing, "_write_unnamed", lambda *_: False)
    monkeypatch.setattr(Path, "write_bytes", half)
    with pytest.raises(kind, match=os.strerror(number)):
        Writer(tmp_path, "key", sweeps=True).write(tmp_path / "b.xmi", b"half")
    assert contents(tmp_path) == {"b.xmi": b"old"}

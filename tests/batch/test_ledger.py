"""Resuming: what counts as finished."""

import os
import shutil

import pytest
from cas_tools import EXAMPLES, NOTE, xmi
from folder_tools import DKPRO_PARAGRAPH, contents, put, report_lines, start

from cassis_segmenter.batch.folders import Route
from cassis_segmenter.batch.ledger import Ledger
from cassis_segmenter.batch.settings import Model
from cassis_segmenter.runtime.folder import find_model

FILES = {"a.xmi": xmi(NOTE), "b.txt": b"A note.", "d/c.xmi": xmi(NOTE, DKPRO_PARAGRAPH)}


@pytest.fixture
def redone(cli, tmp_path):
    """After a first run: the files that the next one works on."""
    source, report = put(tmp_path / "in", FILES), tmp_path / "report.jsonl"

    def run(*flags):
        ran = cli("annotate", source, "-o", tmp_path / "out", "--report", report, *flags)
        assert ran.code == 0, ran.err
        run.err = ran.err
        return {name for name, line in report_lines(report).items() if not line["resumed"]}

    assert run() == set(FILES)
    return run


def test_a_second_run_writes_nothing_and_loads_no_model(redone, tmp_path, monkeypatch):
    def times():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "out").rglob("*.*")}

    before = times()
    monkeypatch.delattr(Model, "load")
    assert redone("--batch-size", 3) == set()
    assert "3 finished earlier" in redone.err
    assert times() == before


@pytest.mark.parametrize(
    "flags",
    [
        ["--tables", "exclude"],
        ["--profile", "both"],
        ["--no-non-sentences"],
        ["--skip-segment", "x"],
        ["--window", "paper"],
    ],
)
def test_an_output_of_other_options_is_not_finished(redone, flags):
    assert redone(*flags) == set(FILES)
    assert redone(*flags) == set()
    assert redone() == set(FILES)


def test_no_resume_does_everything_and_can_be_resumed(redone):
    assert redone("--no-resume") == set(FILES)
    assert redone() == set()


def test_a_model_counts_by_its_content(redone, tmp_path):
    model = shutil.copytree(find_model("clinical"), tmp_path / "model")
    assert redone("--model", model) == set()
    with (model / "model.safetensors").open("ab") as file:
        file.write(b" ")
    assert redone("--model", model) == set(FILES)


def test_a_changed_or_new_input_is_done(redone, tmp_path):
    old = (tmp_path / "in/b.txt").stat()
    put(tmp_path / "in", {"b.txt": b"A nose.", "new.xmi": xmi(NOTE)})
    os.utime(tmp_path / "in/b.txt", ns=(old.st_atime_ns, old.st_mtime_ns))
    assert redone() == {"b.txt", "new.xmi"}
    shutil.copy(EXAMPLES / "dkpro/TypeSystem.xml", tmp_path / "in/d")
    assert redone() == {"d/c.xmi"}


def test_a_lost_or_changed_output_is_made_again(redone, tmp_path):
    output = tmp_path / "out"
    clean = contents(output)
    (output / "a.xmi").write_bytes(b"")
    (output / "b.txt.xmi").unlink()
    (output / "d/TypeSystem.xml").unlink()
    assert redone() == {"a.xmi", "b.txt"}
    assert contents(output) == clean


def test_a_damaged_record_is_replaced(redone, cache):
    (path,) = cache.rglob("*.sqlite")
    path.write_bytes(b"damaged " * 1000)
    assert redone() == set(FILES)
    assert "warning" not in redone.err
    assert redone() == set()


def test_without_a_cache_folder_the_run_goes_on(redone, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "in/a.xmi"))
    assert redone() == set(FILES)
    assert redone.err.count("warning: this run cannot be resumed") == 1


def test_the_same_run_twice_at_once_is_refused(redone, tmp_path):
    report = (tmp_path / "report.jsonl").read_bytes()
    ledger = Ledger(Route(tmp_path / "in", tmp_path / "out"), b"")
    second = start(
        "annotate", tmp_path / "in", "-o", tmp_path / "out", "--report", tmp_path / "report.jsonl"
    )
    assert "another run is annotating" in second.communicate()[1]
    ledger.close()
    assert (second.returncode, (tmp_path / "report.jsonl").read_bytes()) == (1, report)

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from cas_tools import EXAMPLES, NOTE, ROOT
from hypothesis import given
from strategies import assert_partition, texts

import cassis_segmenter
from cassis_segmenter import Segmentation, Segmenter, SegmenterError
from cassis_segmenter.corpus.gold import read_gold
from cassis_segmenter.runtime.folder import find_model


@pytest.fixture(scope="module")
def notes():
    return [example.text for example in read_gold(ROOT / "corpus/notes/dev")][::4]


def exactly(results):
    return [
        [(s.begin, s.end, s.confidence) for s in r.sentences + r.non_sentences] for r in results
    ]


def test_the_public_names():
    assert cassis_segmenter.__all__ == ["Segmentation", "Segmenter", "SegmenterError", "Span"]


def test_a_note(segmenter):
    found = segmenter.segment(NOTE)
    assert [NOTE[span.begin : span.end] for span in found.sentences] == [
        "HPI: Pt feels 😀 today.",
        "She saw Dr. Åberg at 4 p.m. for a cough\r\nthat began last week.",
        "Plan: Rest <5 days & drink 🥛.",
        "Call if worse.",
    ]
    (table,) = found.non_sentences
    assert NOTE[table.begin : table.end].split()[::12] == ["LABS:", "21"]


@given(text=texts)
def test_any_text_is_partitioned(segmenter, text):
    assert_partition(text, segmenter.segment(text))


@pytest.mark.parametrize("text", ["and on " * 5000, "1.0\t22\t3\n" * 2000, "a" * 200_000], ids=len)
def test_endless_texts(segmenter, text):
    assert_partition(text, segmenter.segment(text))


def test_blank_text_has_no_spans(segmenter):
    assert list(segmenter.segment_many(["", " \n"])) == [Segmentation()] * 2


def test_results_are_bitwise_independent_of_batch_order_and_threads(segmenter, notes):
    notes = [*notes, "a", "No pain.", ""]
    expected = exactly(segmenter.segment_many(notes))
    assert exactly(segmenter.segment_many(notes[::-1]))[::-1] == expected
    assert exactly(Segmenter.load(device="cpu", batch_size=3).segment_many(notes)) == expected
    with ThreadPoolExecutor(3) as pool:
        assert exactly(pool.map(segmenter.segment, notes)) == expected


def test_the_papers_window_partitions_notes_too(notes):
    paper = Segmenter.load(device="cpu", window="paper")
    for text, found in zip(notes[:3], paper.segment_many(notes[:3]), strict=True):
        assert_partition(text, found)


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ({"device": "cuda:99"}, r"--device cpu|\[torch\]"),
        ({"device": "tpu"}, "use auto, cpu"),
        ({"window": "wide"}, "stride, paper"),
        ({"batch_size": 0}, "at least 1"),
        ({"model": "nothing"}, r"bundled name \(clinical\)"),
        ({"model": EXAMPLES}, "cassis-segment train"),
    ],
)
def test_bad_settings_name_the_remedy(arguments, remedy):
    with pytest.raises(SegmenterError, match=remedy):
        Segmenter.load(**arguments)


def test_misuse_is_a_type_error(segmenter):
    with pytest.raises(TypeError, match="several"):
        segmenter.segment_many("one text")
    with pytest.raises(TypeError, match="NoneType"):
        list(segmenter.segment_many(["a", None, "b"]))


def test_damaged_and_newer_models_are_refused(tmp_path):
    folder = shutil.copytree(find_model("clinical"), tmp_path / "model")
    (folder / "model.onnx").write_bytes(b"broken")
    with pytest.raises(SegmenterError, match="cannot load the model"):
        Segmenter.load(folder, device="cpu")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"format_version": 2}))
    with pytest.raises(SegmenterError, match="upgrade"):
        Segmenter.load(folder, device="cpu")


@pytest.mark.parametrize(("name", "offline"), [("ward/model", True), ("hf://ward/model", False)])
def test_only_an_explicit_hub_address_may_download(monkeypatch, name, offline):
    hub = pytest.importorskip("huggingface_hub")
    calls = []

    def snapshot(hub_id, *, local_files_only, allow_patterns):
        calls.append((hub_id, local_files_only))
        return find_model("clinical")

    monkeypatch.setattr(hub, "snapshot_download", snapshot)
    assert Segmenter.load(name, device="cpu").segment("No pain.").sentences
    assert calls == [("ward/model", offline)]


def modules_after(*arguments):
    script = (
        "import atexit, runpy, sys\n"
        "atexit.register(lambda: print(*sys.modules))\n"
        "sys.addaudithook(lambda event, _: event.startswith('socket.') and print('NETWORK'))\n"
        "runpy.run_module('cassis_segmenter', run_name='__main__')"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


def test_the_cpu_path_needs_neither_torch_nor_the_network(tmp_path):
    seen = modules_after("annotate", EXAMPLES, "-o", tmp_path / "out", "--device", "cpu")
    assert "cassis_segmenter.cli.annotate" in seen
    assert not seen & {"torch", "transformers", "huggingface_hub", "NETWORK"}


def test_importing_the_package_turns_off_onnx_runtimes_telemetry():
    script = "import os, cassis_segmenter; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    env = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    assert subprocess.check_output([sys.executable, "-c", script], env=env).strip() == b"1"


def test_help_loads_no_model_library():
    assert not modules_after("--help") & {"numpy", "onnxruntime", "torch", "lxml"}

"""Real processes, and their deaths. Every run must end with the bytes of an undisturbed one."""

import errno
import multiprocessing
import os
import shutil
import signal
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest
from cas_tools import NOTE, xmi
from folder_tools import (
    DeadlyRoute,
    archive,
    contents,
    put,
    report_lines,
    start,
    wait_until,
)

from cassis_segmenter.batch import crew, local, writing
from cassis_segmenter.batch.folders import Route
from cassis_segmenter.batch.pool import Pool
from cassis_segmenter.batch.run import Run
from cassis_segmenter.batch.settings import Model, Orders
from cassis_segmenter.errors import SegmenterError
from cassis_segmenter.runtime.folder import find_model
from cassis_segmenter.uima.options import Options

pytestmark = [
    pytest.mark.skipif(os.name != "posix", reason="needs signals"),
]

COUNT = 200


class Clean(NamedTuple):
    source: Path
    files: dict
    report: bytes


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    home = tmp_path_factory.mktemp("clean")
    source = put(home / "in", archive(COUNT))
    flags = ["--workers", 1, "--device", "cpu", "--report", home / "report.jsonl"]
    env = {**os.environ, "XDG_CACHE_HOME": str(home)}
    summary = start("annotate", source, "-o", home / "out", *flags, env=env).communicate()[1]
    assert f"{COUNT} annotated, 1 failed" in summary
    return Clean(source, contents(home / "out"), (home / "report.jsonl").read_bytes())


@pytest.fixture
def command(clean, tmp_path):
    report = tmp_path / "report.jsonl"
    return ["annotate", clean.source, "-o", tmp_path / "out", "--device", "cpu", "--report", report]


@pytest.fixture
def running(command, tmp_path):
    """A run with two workers that has just finished its first files."""
    process = start(*command, "--workers", 2)
    process.workers = wait_until(lambda: len(found := workers_of(process)) == 2 and found)
    wait_until(lambda: (tmp_path / "report.jsonl").stat().st_size > 1000)
    yield process
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def workers_of(process):
    with suppress(psutil.NoSuchProcess):
        children = psutil.Process(process.pid).children()
        return [each for each in children if "--multiprocessing-fork" in each.cmdline()]
    assert process.poll() is None
    return []


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def run_pool(route, model="clinical", workers=2, owners=(), on_result=lambda: None):
    orders = Orders(route, Model(name=model), Options())
    with Run(orders, resume=True).started(Pool(orders, workers, owners).run, workers) as results:
        return {each.name: each for each in results if not on_result()}


def test_results_and_report_do_not_depend_on_the_workers(cli, command, clean, tmp_path):
    assert cli(*command, "--workers", 3, "--batch-size", 5).code == 1
    assert contents(tmp_path / "out") == clean.files
    assert (tmp_path / "report.jsonl").read_bytes() == clean.report
    assert not multiprocessing.active_children()


def test_no_process_starts_for_one_file_or_finished_work(cli, tmp_path, monkeypatch):
    source = put(tmp_path / "in", {"a.xmi": xmi(NOTE), "b.xmi": xmi(NOTE)})
    monkeypatch.delattr(crew.Crew, "_start")
    assert cli("annotate", source / "a.xmi", "-o", tmp_path / "one", "--workers", 8).code == 0
    assert cli("annotate", source, "-o", tmp_path / "out").code == 0
    assert (
        "2 finished earlier" in cli("annotate", source, "-o", tmp_path / "out", "--workers", 2).err
    )


@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT", "SIGTERM"])
def test_a_stopped_run_is_resumed(cli, running, command, clean, tmp_path, name):
    number, workers = getattr(signal, name), running.workers
    # Ctrl-C reaches the whole group. Otherwise the workers must notice for themselves.
    (os.killpg if name == "SIGINT" else os.kill)(running.pid, number)
    said = running.communicate()[1]
    wait_until(lambda: all(map(is_gone, workers)))
    assert "Traceback" not in said
    left = {key: data for key, data in contents(tmp_path / "out").items() if "/." not in key}
    assert left.items() < clean.files.items()

    put(tmp_path / "out", {f"ctakes/.cassis-segment-{Route(*command[1:4:2]).key}-0.tmp": b"<"})
    cli(*command, "--workers", 1)
    assert contents(tmp_path / "out") == clean.files
    if name != "SIGKILL":
        assert running.returncode == 128 + number
        assert "Interrupted" in said
        assert any(line["resumed"] for line in report_lines(tmp_path / "report.jsonl").values())


def test_a_run_outlives_a_killed_worker(running, clean, tmp_path):
    running.workers[0].kill()
    assert f"{COUNT} annotated, 1 failed" in running.communicate()[1]
    assert contents(tmp_path / "out") == clean.files
    assert (tmp_path / "report.jsonl").read_bytes() == clean.report


def test_a_file_that_kills_workers_fails_alone(tmp_path):
    names = ["a.xmi", "b-deadly.xmi", *(f"c{number}.xmi" for number in range(8))]
    source = put(tmp_path / "in", dict.fromkeys(names, xmi(NOTE)))
    results = run_pool(DeadlyRoute(source, tmp_path / "out"))
    assert list(results) == sorted(names)
    assert "died twice" in results.pop("b-deadly.xmi").message
    assert set(contents(tmp_path / "out")) == set(results)


def test_workers_that_cannot_start_end_the_run(tmp_path, monkeypatch):
    source = put(tmp_path / "in", {"a.xmi": xmi(NOTE)})
    monkeypatch.setenv("PYTHONHOME", str(tmp_path))
    with pytest.raises(SegmenterError, match="keep dying"):
        run_pool(Route(source, tmp_path / "out"))


def test_a_full_disk_stops_the_run_and_a_rerun_ends_it(cli, command, clean, tmp_path, monkeypatch):
    real, room = writing._write_unnamed, iter(range(140))

    def filling(*arguments):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(writing, "_write_unnamed", filling)
        ran = cli(*command, "--workers", 1)
    assert (ran.code, ran.err.count(os.strerror(errno.ENOSPC))) == (1, 1)
    assert contents(tmp_path / "out").items() < clean.files.items()
    assert "finished earlier" in cli(*command, "--workers", 1).err
    assert contents(tmp_path / "out") == clean.files


@pytest.mark.skipif(not psutil.LINUX, reason="reads the libraries that a process has loaded")
def test_feeders_and_owners_give_the_same_bytes_though_an_owner_dies(clean, tmp_path):
    """The GPU's way of working, with the model on the CPU."""
    with_model = []

    def look_and_kill():
        if not with_model:
            for child in map(psutil.Process, (p.pid for p in multiprocessing.active_children())):
                with_model.append(any("onnxruntime" in each.path for each in child.memory_maps()))
                if with_model[-1] and sum(with_model) == 1:
                    child.kill()

    route = Route(clean.source, tmp_path / "out")
    run_pool(route, workers=3, owners=["cpu", "cpu"], on_result=look_and_kill)
    assert sorted(with_model) == [False, False, False, True, True]
    assert contents(tmp_path / "out") == clean.files


@pytest.mark.parametrize("owners", [(), ("cpu",)])
def test_a_model_that_does_not_load_is_one_error(clean, tmp_path, owners, capfd):
    model = shutil.copytree(find_model("clinical"), tmp_path / "model")
    (model / "model.onnx").write_bytes(b"damaged")
    with pytest.raises(SegmenterError, match="cannot load the model"):
        run_pool(Route(clean.source, tmp_path / "out"), model, 1, owners)
    assert not multiprocessing.active_children()
    assert "Traceback" not in capfd.readouterr().err


def test_a_gpu_gets_an_owner_and_the_small_model_on_a_cpu_none(clean, tmp_path):
    def owners(*devices):
        model = Model(name="clinical", device=devices[0])
        orders = Orders(Route(clean.source, tmp_path), model, Options())
        return list(local.executor(orders, 4, devices).__self__._devices)

    assert owners("cuda:0", "cuda:1") == ["cuda:0", "cuda:1"]
    assert owners("cpu") == []

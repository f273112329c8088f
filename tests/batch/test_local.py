import sys
from types import SimpleNamespace

import pytest
from folder_tools import put

from cassis_segmenter.batch import local
from cassis_segmenter.batch.folders import Route
from cassis_segmenter.batch.run import Run
from cassis_segmenter.batch.settings import Model, Orders
from cassis_segmenter.errors import DeviceError
from cassis_segmenter.uima.options import Options


def test_a_container_s_quota_bounds_the_cores(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "_CPU_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(local.os, "sched_getaffinity", lambda _: range(8), raising=False)
    assert local.count_cores() == 8
    for quota, cores in [("max 100000", 8), ("250000 100000", 3), ("5000000 100000", 8)]:
        (tmp_path / "cpu.max").write_text(quota)
        assert local.count_cores() == cores


def test_without_a_number_every_gpu_is_used(monkeypatch):
    def torch_device(name):
        if name == "cuda:3":
            raise DeviceError
        return name

    devices = SimpleNamespace(torch_device=torch_device)
    monkeypatch.setitem(sys.modules, "cassis_segmenter.neural.devices", devices)
    assert local.choose_devices("cuda") == ["cuda:0", "cuda:1", "cuda:2"]
    assert local.choose_devices("cuda:1") == ["cuda:1"]
    assert local.choose_devices("cpu") == ["cpu"]


@pytest.mark.parametrize(
    ("files", "size", "workers"),
    [(1, 100, 1), (50, 100, 1), (1, 10**7, 1), (3, 10**6, 3), (9, 10**6, 4)],
)
def test_little_work_starts_no_process(tmp_path, files, size, workers):
    source = put(tmp_path / "in", {f"{number}.txt": bytes(size) for number in range(files)})
    orders = Orders(Route(source, tmp_path / "out"), Model(name="clinical"), Options())
    assert Run(orders, resume=True).workers_worth_starting(4) == workers

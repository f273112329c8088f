"""How a run uses this machine: its cores, its GPUs, and whether processes are worth starting."""

import math
import os
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from cassis_segmenter.architectures import PRETRAINED
from cassis_segmenter.batch.entries import Chunk, Executor, Result, settled
from cassis_segmenter.batch.settings import Model, Orders
from cassis_segmenter.batch.worker import Worker, collect_less_often
from cassis_segmenter.errors import DeviceError
from cassis_segmenter.runtime.folder import ModelConfig, find_model
from cassis_segmenter.segmenter import choose_device

_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def count_cores() -> int:
    """Those that this process may use, under a scheduler or in a container too."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):
        quota, period = map(int, _CPU_QUOTA.read_text().split())
        return min(cores or 1, math.ceil(quota / period))
    return cores or 1


def choose_devices(name: str) -> list[str]:
    """Without a number, every visible GPU."""
    first = choose_device(name)
    if first == "cpu" or ":" in name:
        return [first]
    from cassis_segmenter.neural.devices import torch_device

    found: list[str] = []
    with suppress(DeviceError):
        while True:
            found.append(str(torch_device(f"cuda:{len(found)}")))
    return found


def executor(orders: Orders, workers: int, devices: Sequence[str]) -> Executor:
    if workers == 1:
        return lambda chunks: _run_here(orders, chunks)
    from cassis_segmenter.batch.pool import Pool

    return Pool(orders, workers, devices if _needs_owner(orders.model) else ()).run


def _needs_owner(model: Model) -> bool:
    """A pretrained encoder is too large to copy into every worker, and uses all cores itself."""
    config = ModelConfig.load(find_model(model.name))
    return model.device != "cpu" or config.architecture == PRETRAINED


def _run_here(orders: Orders, chunks: Iterable[Chunk]) -> Generator[Result, None, None]:
    worker = None
    for chunk in chunks:
        if (results := settled(chunk)) is None:
            if worker is None:
                worker = Worker(orders.model.load(), orders.route, orders.options)
                collect_less_often()
            results = worker.run(chunk)
        yield from results

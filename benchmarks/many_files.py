"""Time and peak memory of `annotate` on many small files, and two workers against one.

python benchmarks/many_files.py [--sizes 10000 100000] [--workers 2] [--folder DIR]

It needs Linux and psutil. The files lie in one flat folder, which is the hardest case.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

import psutil

NOTE = (Path(__file__).parent.parent / "examples" / "note.txt").read_text(encoding="utf-8")
XMI = (
    '<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" '
    'xmi:version="2.0"><cas:NULL xmi:id="0"/><cas:Sofa xmi:id="1" sofaNum="1" '
    'sofaID="_InitialView" sofaString={}/><cas:View sofa="1" members=""/></xmi:XMI>'
)


class Cost(NamedTuple):
    seconds: float
    main_mb: float
    worker_mb: float


def make_files(folder: Path, count: int) -> Path:
    """Notes of 300 to 1,500 characters, cut from the example at random places."""
    chance, text = random.Random(0), NOTE * (2 + 1500 // len(NOTE))
    folder.mkdir()
    for number in range(count):
        begin = chance.randrange(len(NOTE))
        note = f"Visit {number}.\n" + text[begin : begin + chance.randint(300, 1500)]
        (folder / f"{number:07}.txt.xmi").write_text(XMI.format(quoteattr(note)), encoding="utf-8")
    return folder


def peak_mb(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def annotate(source: Path, output: Path, workers: int, device: str) -> Cost:
    command = [sys.executable, "-m", "cassis_segmenter", "annotate", source, "-o", output]
    flags = ["--workers", str(workers), "--device", device]
    env = {**os.environ, "XDG_CACHE_HOME": str(source.parent / "cache")}
    peaks: dict[int, float] = {}
    started = time.perf_counter()
    process = psutil.Popen([*command, *flags], env=env, stderr=subprocess.PIPE, text=True)
    while True:
        with suppress(psutil.Error, OSError, IndexError):
            for each in (process, *process.children()):
                peaks[each.pid] = peak_mb(each.pid)
        with suppress(subprocess.TimeoutExpired):
            said = process.communicate(timeout=0.2)[1]
            break
    seconds = time.perf_counter() - started
    if process.returncode:
        sys.exit(said)
    main = peaks.pop(process.pid)
    return Cost(seconds, main, max(peaks.values(), default=main))


def measure(home: Path, sizes: list[int], workers: int, device: str) -> None:
    print(f"{'files':>8} workers  seconds  ms/file  main MB  worker MB  rerun s")

    def row(source: Path, count: int, processes: int) -> Cost:
        output = home / f"out-{count}-{processes}"
        cost = annotate(source, output, processes, device)
        rerun = annotate(source, output, processes, device)
        if (written := sum(1 for _ in output.iterdir())) != count:
            sys.exit(f"{written} files were written, not {count}")
        shutil.rmtree(output)
        print(
            f"{count:8} {processes:7} {cost.seconds:8.1f} {1000 * cost.seconds / count:8.2f} "
            f"{cost.main_mb:8.0f} {cost.worker_mb:10.0f} {rerun.seconds:8.1f}",
            flush=True,
        )
        return cost

    few, many = sizes
    source = make_files(home / "few", few)
    single, small = row(source, few, 1), row(source, few, workers)
    large = row(make_files(home / "many", many), many, workers)
    growth = (large.seconds / many) / (small.seconds / few)
    print(f"{workers} workers against one: {single.seconds / small.seconds:.2f}x")
    print(f"time a file, {many} against {few} files: {growth:.2f}x")
    print(f"peak memory of a worker, the same: {large.worker_mb / small.worker_mb:.2f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs=2, default=[10_000, 100_000])
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--device", default="cpu")
    parser.add_argument(
        "--folder", help="where to make the files; by default, the temporary folder"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as temporary:
        measure(Path(temporary), arguments.sizes, arguments.workers, arguments.device)

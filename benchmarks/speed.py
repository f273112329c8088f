"""The CPU path's speed beside other splitters, as Markdown. Needs Linux and an idle machine.

python benchmarks/speed.py DATA [--peer-python PYTHON] [--roberta FOLDER]

FOLDER is a model with RoBERTa-base, as the recipes make one. Everything runs on one core.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import cassis
import numpy as np
from common import (
    CountingTagger,
    parser_with_data,
    peer_command,
    print_head,
    print_row,
    seconds,
    write_texts,
)

from cassis_segmenter.corpus.jsonl import read_texts
from cassis_segmenter.runtime.folder import ONNX_FILE, find_model
from cassis_segmenter.runtime.onnx_tagger import OnnxTagger
from cassis_segmenter.segmenter import load_engine

NOTE_SETS = ("vista_notes", "aci_bench", "ctakes_notes", "primock57")
OURS = [sys.executable, "-m", "cassis_segmenter"]
PAPER_ROWS = 510


def run(command, source=os.devnull):
    """Seconds and peak megabytes of a whole process."""
    with Path(source).open() as stdin:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6


def split(path, repeats=1):
    return min(run([*OURS, "split", path, "--format", "jsonl"]) for _ in range(repeats))


def against_peers(texts, folder, python):
    path, size = write_texts(folder / "notes.jsonl", texts), sum(map(len, texts))
    ours, _ = split(path, 3)
    print_row(f"`split`, {size:,} characters, whole process", f"{size / ours:,.0f} characters/s")
    for name, repeats in (("pySBD", 3), ("PyRuSH", 1)):
        theirs, _ = min(run(peer_command(name, python), path) for _ in range(repeats))
        print_row(f"against {name} ({size / theirs:,.0f} characters/s)", f"{theirs / ours:.2f}×")


def matrix_rate():
    """Floating-point operations a second."""
    matrix = np.ones((1024, 1024), np.float32)
    return 2 * 1024**3 / seconds(lambda: matrix @ matrix, 10)


def operations(tagger):
    """Those of the bundled model's matrix products, from the shapes in its weights file."""
    with (find_model("clinical") / "model.safetensors").open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
    shapes = {name: each["shape"] for name, each in header.items() if name.endswith("weight")}
    linear = sum(
        shape[0] * shape[1]
        for name, shape in shapes.items()
        if len(shape) == 2 and name.startswith(("project", "blocks", "head"))
    )
    attention = sum(2 * shape[0] for name, shape in shapes.items() if ".query." in name)
    return 2 * (linear * tagger.rows + attention * tagger.pairs)


def inside(engine, texts):
    """Returns characters a second."""
    tagger = CountingTagger(engine.tagger)
    total = seconds(lambda: list(replace(engine, tagger=tagger).run(texts)))
    tokens, size = sum(len(engine.encoder.encode(text)) for text in texts), sum(map(len, texts))
    rate, peak = operations(tagger) / tagger.seconds, matrix_rate()
    print_row("the same without start-up", f"{size / total:,.0f} characters/s")
    print_row("tokens through the model, padding too ÷ tokens", f"{tagger.rows / tokens:.2f}")
    print_row("time outside the model", f"{1 - tagger.seconds / total:.0%}")
    print_row(
        f"the model's arithmetic ÷ NumPy's matrix rate ({peak / 1e9:.0f} GFLOP/s)",
        f"{rate / peak:.0%}",
    )
    return size / total


def against_the_paper(model, texts, our_rate):
    sample = sorted(texts, key=len)[len(texts) // 2 :][:2]
    tagger = OnnxTagger(model / ONNX_FILE)
    engine = load_engine(model, device="cpu", window="paper", batch_size=1, tagger=tagger)
    engine = replace(engine, window_size=PAPER_ROWS)
    rate = sum(map(len, sample)) / seconds(lambda: list(engine.run(sample)))
    title = f"against the paper's setting on two notes of median length ({rate:.0f} characters/s)"
    print_row(title, f"{our_rate / rate:,.0f}×")


def against_cassis(cas, folder, copies=300):
    source = max((cas / "ctakes" / "xmi-converted").glob("*.xmi"), key=lambda p: p.stat().st_size)
    data, types = source.read_bytes(), cassis.load_typesystem(cas / "ctakes" / "TypeSystem.xml")
    (folder / "in").mkdir()
    for number in range(copies):
        (folder / "in" / f"{number}.xmi").write_bytes(data)
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    ours, _ = run([*OURS, "annotate", folder / "in", "-o", folder / "out", "--workers", "1"])

    def round_trips():
        for path in sorted((folder / "in").iterdir())[:20]:
            cassis.load_cas_from_xmi(path, types).to_xmi(folder / "saved.xmi")

    theirs, ours = seconds(round_trips) / 20, ours / copies
    print_row(
        f"`annotate` on {copies} cTAKES files of {len(data) // 1000} KB ({1000 * ours:.0f} ms "
        f"each, whole process) against a cassis load and save ({1000 * theirs:.0f} ms)",
        f"{theirs / ours:.1f}×",
    )


def start_up(note, folder):
    (folder / "note.txt").write_bytes(note.encode())
    ours, _ = split(folder / "note.txt", 7)
    bare, _ = min(run([sys.executable, "-c", "import onnxruntime"]) for _ in range(7))
    title = f"start to first result ({ours:.2f} s) ÷ `import onnxruntime` ({bare:.2f} s)"
    print_row(title, f"{ours / bare:.1f}")


def one_long_document(texts, folder):
    notes = texts * -(-10_000_000 // sum(map(len, texts)))
    (folder / "long.txt").write_bytes("\n\n".join(notes).encode())
    small, _ = split(write_texts(folder / "many.jsonl", notes))
    long, memory = split(folder / "long.txt")
    print_row("one 10 MB document ÷ the same as notes", f"{long / small:.2f}, in {memory:.0f} MB")


def main():
    parser = parser_with_data(__doc__)
    parser.add_argument("--roberta", type=Path)
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    paths = (arguments.data / "corpora" / name / "notes.jsonl" for name in NOTE_SETS)
    texts = [text for path in paths for _, text in read_texts(path)]
    print_head("Measure", "Result")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        against_peers(texts, folder, arguments.peer_python)
        rate = inside(
            load_engine("clinical", device="cpu", window="stride", batch_size=None), texts
        )
        against_cassis(arguments.data / "cas", folder)
        start_up(sorted(texts, key=len)[len(texts) // 2], folder)
        one_long_document(texts, folder)
        if arguments.roberta:
            against_the_paper(arguments.roberta, texts, rate)


if __name__ == "__main__":
    main()

"""The GPU path's speed and its agreement with the CPU path, as Markdown.

python benchmarks/gpu.py [--device cuda] [--millions 200] [--feeders 15]

It needs only NumPy, torch, transformers and the checkout. The text is the project's own notes,
repeated. The BERT-base-sized model has random weights: it does all its arithmetic, and then the
right tags stand in for its answers, so that its windows move as a trained model's would.
With --device cpu --millions 0.1 --layers 1 it checks its own logic without a GPU.
"""

import argparse
import importlib.util
import multiprocessing
import os
import sys
import time
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

import numpy as np
from common import ROOT, CountingTagger, print_head, print_row, seconds

from cassis_segmenter.batch.feeding import ProxyTagger, serve
from cassis_segmenter.corpus.gold import read_gold
from cassis_segmenter.runtime.folder import ModelConfig, find_model
from cassis_segmenter.segment.engine import Engine
from cassis_segmenter.segment.tags import to_tags
from cassis_segmenter.segment.words import WordEncoder
from cassis_segmenter.segmenter import choose_device, load_engine

NOTES = list(read_gold(ROOT / "corpus" / "notes" / "dev"))
TEXTS = [note.text for note in NOTES]
BERT_ROWS = 510


class TaggedWords:
    """The bundled model's tokens, with each one's right tag in place of its suffix."""

    def __init__(self):
        self._words = WordEncoder.load(find_model("clinical"))
        self._notes = {note.text: note for note in NOTES}

    def encode(self, text):
        encoded = self._words.encode(text)
        encoded.ids[:, 2] = to_tags(encoded, self._notes[text])
        return encoded


class RightAnswers:
    """Runs a tagger for its cost, and answers with the tags that `TaggedWords` put in."""

    def __init__(self, tagger):
        self._tagger, self.width_step = tagger, tagger.width_step

    def score(self, batch):
        self._tagger.score(batch)
        return 9 * np.eye(3, dtype=np.float32)[batch.ids[..., 2]]


class Naive:
    """A network called directly: single precision, no padding, no batching."""

    width_step = 1

    def __init__(self, network, device):
        self._network, self._device = network.to(device).eval(), device

    def score(self, batch):
        import torch

        inputs = (torch.from_numpy(each) for each in (batch.ids, batch.layout, batch.lengths))
        with torch.inference_mode():
            return self._network(*(each.to(self._device) for each in inputs)).cpu().numpy()


def engine_for(kind, tagger, device):
    engine = load_engine("clinical", device=device, window="stride", batch_size=None, tagger=tagger)
    if kind == "bundled":
        return engine
    return Engine(
        encoder=TaggedWords(),
        tagger=RightAnswers(tagger),
        window_size=BERT_ROWS,
        batch_size=engine.batch_size,
    )


def network_for(kind, layers):
    from cassis_segmenter.neural.pretrained import PretrainedNetwork
    from cassis_segmenter.neural.storage import load_network

    if kind == "bundled":
        folder = find_model("clinical")
        return load_network(folder, ModelConfig.load(folder))
    encoder = {"model_type": "bert", "num_hidden_layers": layers}
    return PretrainedNetwork(encoder=encoder, opening=101, closing=102, layout=True)


def feed(kind, device, texts, owner, ready):
    engine = engine_for(kind, ProxyTagger(owner), device)
    ready.wait()
    for _ in engine.run(texts):
        pass


def fed(kind, tagger, device, texts, feeders):
    """Characters a second, and the share of the time spent on the device, copies included."""
    context = multiprocessing.get_context("spawn")
    links, ready = [context.Pipe() for _ in range(feeders)], context.Barrier(feeders)
    for number, (_, theirs) in enumerate(links):
        context.Process(
            target=feed, args=(kind, device, texts[number::feeders], theirs, ready)
        ).start()
        theirs.close()

    class Timed(CountingTagger):
        started = None

        def score(self, batch):
            self.started = self.started or time.perf_counter()
            return super().score(batch)

    timed = Timed(tagger)
    serve(timed, [ours for ours, _ in links])
    elapsed = time.perf_counter() - timed.started
    return sum(map(len, texts)) / elapsed, timed.seconds / elapsed


def agreement(tagger, device):
    from cassis_segmenter import Segmenter

    if importlib.util.find_spec("onnxruntime"):
        name, reference = "ONNX Runtime", Segmenter.load(device="cpu").segment_many(TEXTS)
    else:
        on_cpu = Naive(network_for("bundled", 0), "cpu")
        name, reference = "torch", engine_for("bundled", on_cpu, "cpu").run(TEXTS)
    same = total = 0
    for ours, theirs in zip(
        engine_for("bundled", tagger, device).run(TEXTS), reference, strict=True
    ):
        expected = {*theirs.sentences, *theirs.non_sentences}
        same += len(expected & {*ours.sentences, *ours.non_sentences})
        total += len(expected)
    print(f"{same / total:.2%} of {total} spans agree with {name} on the CPU.\n")
    return same / total


def main():
    import torch

    from cassis_segmenter.neural.tagger import TorchTagger

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--millions", type=float, default=200, help="of characters to segment")
    parser.add_argument("--feeders", type=int, default=max(1, os.cpu_count() - 1))
    parser.add_argument("--layers", type=int, default=12, help="of the BERT-sized model")
    arguments = parser.parse_args()
    device = choose_device(arguments.device)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    print(torch.cuda.get_device_name(device) if device != "cpu" else "CPU")

    def tuned(kind):
        return TorchTagger.for_inference(network_for(kind, arguments.layers), torch.device(device))

    def sample(characters):
        count = max(1, round(characters * len(TEXTS) / sum(map(len, TEXTS))))
        return [TEXTS[number % len(TEXTS)] for number in range(count)]

    agreed = agreement(tuned("bundled"), device)
    print_head("Model", "Characters/s", "Device busy", "Algorithm 1, naively", "Ratio")
    for kind, characters in (("bundled", 1e6), ("BERT-base-sized", 1e5)):
        tagger, texts = tuned(kind), sample(characters * arguments.millions)
        list(engine_for(kind, tagger, device).run(texts[: len(TEXTS)]))  # warms up the shapes
        rate, busy = fed(kind, tagger, device, texts, arguments.feeders)
        naive = engine_for(kind, Naive(network_for(kind, arguments.layers), device), device)
        naive, few = replace(naive, walk="paper", batch_size=1), sample(200 * arguments.millions)
        slow = sum(map(len, few)) / seconds(lambda run=naive.run, few=few: list(run(few)), 2)
        print_row(kind, f"{rate:,.0f}", f"{busy:.0%}", f"{slow:,.0f}", f"{rate / slow:.0f}×")
    if agreed < 0.999:
        sys.exit("fewer than 99.9% of the spans agree with the CPU")


if __name__ == "__main__":
    main()

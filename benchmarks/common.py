"""What the accuracy, speed and GPU benchmarks share."""

import argparse
import functools
import json
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
PEERS = ROOT / "benchmarks" / "peers"
PYTHON_PEERS = ("pySBD", "PyRuSH", "sentencex", "syntok", "Punkt")
JAVA_PEERS = ("cTAKES", "CoreNLP")


def parser_with_data(doc):
    parser = argparse.ArgumentParser(description=doc, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/ and cas/")
    parser.add_argument(
        "--peer-python", default=sys.executable, help="a Python with peers/requirements.txt"
    )
    return parser


@functools.cache
def _java_classpath():
    listing = PEERS / "target" / "classpath.txt"
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
    command = ["mvn", "-B", "-q", "-f", PEERS / "pom.xml", goal, f"-Dmdep.outputFile={listing}"]
    subprocess.run(command, check=True, stdout=sys.stderr)
    return listing.read_text()


def peer_command(name, python):
    """A command that reads {"id", "text"} lines and prints {"id", "sentences"} lines."""
    if name in JAVA_PEERS:
        return ["java", "-cp", _java_classpath(), PEERS / "Split.java", name]
    return [python, PEERS / "split.py", name]


def write_texts(path, texts):
    lines = (json.dumps({"id": number, "text": text}) + "\n" for number, text in enumerate(texts))
    path.write_text("".join(lines))
    return path


def seconds(action, repeats=1):
    """The least wall-clock time of `repeats` calls."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return min(times)


class CountingTagger:
    """Wraps a tagger, and adds up its time and the shapes that it is given."""

    def __init__(self, tagger):
        self._tagger, self.width_step = tagger, tagger.width_step
        self.seconds = self.rows = self.pairs = 0

    def score(self, batch):
        started = time.perf_counter()
        logits = self._tagger.score(batch)
        self.seconds += time.perf_counter() - started
        windows, width = batch.ids.shape[:2]
        self.rows += windows * width
        self.pairs += windows * width * width
        return logits


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_head(*cells):
    print_row(*cells)
    print("|" + "---|" * len(cells))

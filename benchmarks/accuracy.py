"""Exact-span F1 of the bundled model beside other splitters, as Markdown.

python benchmarks/accuracy.py DATA [--peer-python PYTHON] [--model FOLDER]...

Each --model adds a column. Those of recipes/domain-*.toml make the cross-domain test.
"""

import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from common import (
    JAVA_PEERS,
    PYTHON_PEERS,
    ROOT,
    parser_with_data,
    peer_command,
    print_head,
    print_row,
    write_texts,
)

from cassis_segmenter import Segmenter
from cassis_segmenter.corpus import reflow
from cassis_segmenter.corpus.augment import recase
from cassis_segmenter.corpus.gold import read_gold
from cassis_segmenter.corpus.jsonl import read_predictions
from cassis_segmenter.corpus.pieces import to_example, to_pieces
from cassis_segmenter.evaluation.counts import total_counts
from cassis_segmenter.evaluation.report import evaluate

TEST_SETS = ("public_notes", "gentle_medical", "reported_cases", "genia", "ewt", "brown")
CHANGES = {
    "wrapped at 60": lambda pieces: reflow.rewrap(pieces, 60),
    "wrapped at 80": lambda pieces: reflow.rewrap(pieces, 80),
    "with CRLF": lambda pieces: reflow.line_ends(pieces, "\r\n"),
    "upper-cased": lambda pieces: recase(pieces, str.upper),
}


def gold_sets(corpora):
    notes = list(read_gold(corpora / "fictional_notes" / "dev.jsonl"))
    yield "fictional_notes dev", notes
    for name, change in CHANGES.items():
        plain = (reflow.line_ends(to_pieces(note), "\n") for note in notes)
        yield f"the same, {name}", [to_example("", change(pieces)) for pieces in plain]
    yield "corpus/notes/dev", list(read_gold(ROOT / "corpus" / "notes" / "dev"))
    for name in TEST_SETS:
        yield name, list(read_gold(corpora / name / "test.jsonl"))


def run_peer(name, python, examples):
    """Its spans, or None if it cannot run here."""
    with tempfile.TemporaryDirectory() as folder:
        texts = write_texts(Path(folder, "texts.jsonl"), (example.text for example in examples))
        spans = Path(folder, "spans.jsonl")
        try:
            with texts.open() as source, spans.open("w") as target:
                command = peer_command(name, python)
                subprocess.run(
                    command, stdin=source, stdout=target, stderr=subprocess.PIPE, check=True
                )
        except (OSError, subprocess.CalledProcessError) as error:
            cause = (getattr(error, "stderr", None) or b"").decode()[-400:] or error
            print(f"{name} was not run: {cause}", file=sys.stderr)
            return None
        return read_predictions(spans, [replace(e, id=str(n)) for n, e in enumerate(examples)])


def main():
    parser = parser_with_data(__doc__)
    parser.add_argument("--model", action="append", default=[])
    parser.add_argument("--peers", nargs="*", default=[*PYTHON_PEERS, *JAVA_PEERS])
    arguments = parser.parse_args()
    sets = dict(gold_sets(arguments.data / "corpora"))
    everything = [example for examples in sets.values() for example in examples]
    systems = {
        Path(name).name: list(
            Segmenter.load(name, device="cpu").segment_many(each.text for each in everything)
        )
        for name in ("clinical", *arguments.model)
    } | {name: run_peer(name, arguments.peer_python, everything) for name in arguments.peers}

    print_head("Set", *systems)
    details, start = {}, 0
    for name, examples in sets.items():
        part = slice(start, start := start + len(examples))
        scores = (
            total_counts(examples, found[part]).f1 if found else None for found in systems.values()
        )
        print_row(name, *("not run" if score is None else f"{score:.1f}" for score in scores))
        details[name] = evaluate(examples, {name: systems["clinical"][part]})["systems"][0]
    print()
    print_head("Set", "F1", "95% interval", "NonSentence F1 by character", "Documents all right")
    for name, report in details.items():
        sentences, tables = report["sentences"], report["non_sentence_characters"]
        print_row(
            name,
            f"{sentences['f1']:.2f}",
            "{:.1f} to {:.1f}".format(*sentences["f1_interval"]),
            f"{tables['f1']:.1f}" if tables["gold"] else "",
            f"{report['documents_right']} of {len(sets[name])}",
        )


if __name__ == "__main__":
    main()

"""Boundary F1 on DNLT-BP, the unpunctuated Portuguese narratives of Casanova et al. (2020).

python benchmarks/narratives.py variants CORPUS   twelve variants, cross-validated by speaker
python benchmarks/narratives.py transfer CORPUS [RECIPE]   across tasks, and one story left out

CORPUS is a checkout of the published files, or a folder of train, dev and test.jsonl. A test.jsonl
is scored on and never trained on. No weights are kept.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import mean

from common import ROOT, print_head, print_row

from cassis_segmenter.corpus.folds import grouped_folds
from cassis_segmenter.corpus.gold import read_gold
from cassis_segmenter.corpus.mixture import Mixture
from cassis_segmenter.corpus.narratives import read_narratives, speaker_of, story_of
from cassis_segmenter.corpus.recipe import Source, read_recipe
from cassis_segmenter.evaluation.counts import Counts, total_counts
from cassis_segmenter.neural.devices import torch_device
from cassis_segmenter.neural.training import fit
from cassis_segmenter.neural.vectors import derive_vectors, words_of

SEQUENCE = ROOT / "recipes" / "narratives-sequence.toml"
PICTURES, RETELLINGS = ("Cinderella", "Dog"), ("Lucia", "Wallet")
BARE = {"filters": 0, "recurrent": "none", "attention": "none", "crf": False}
BLOCKS = {
    "CNN": {"filters": 100},
    "RNN": {"recurrent": "lstm"},
    "RCNN": {"filters": 100, "recurrent": "lstm"},
    "QRCNN": {"filters": 100, "recurrent": "qrnn"},
    "attention": {"attention": "general"},
    "CRF": {"crf": True},
}
VARIANTS = [
    "CRF",
    *(
        base + added
        for base in ("CNN", "RNN")
        for added in ("", " + attention", " + CRF", " + attention + CRF")
    ),
    "RCNN",
    "RCNN + CRF",
    "QRCNN",
]


def read_corpus(folder):
    """What may be trained on, and what is only scored on."""
    if not (folder / "test.jsonl").exists():
        return list(read_narratives(folder)), []
    train, dev, test = (list(read_gold(folder / f"{n}.jsonl")) for n in ("train", "dev", "test"))
    return train + dev, test


def with_vector_file(recipe, stories, folder):
    """Derive the vectors once, for every word, as a published vector file would have them."""
    if not recipe.vectors.startswith("hf://"):
        return recipe
    words = words_of(story.text for story in stories)
    entries = derive_vectors(recipe.vectors.removeprefix("hf://"), words, 0, recipe.vector_size)
    lines = (" ".join([word, *(f"{x:.4f}" for x in vector)]) + "\n" for word, vector in entries)
    (folder / "words.vec").write_text("".join(lines), "utf-8")
    return replace(recipe, vectors=str(folder / "words.vec"))


def trained(recipe, stories):
    """A tenth of the speakers choose the best epoch."""
    dev, *rest = grouped_folds(stories, speaker_of, 10)
    recipe = replace(recipe, train=(Source(path=""),), dev=(Source(path=""),))
    train = [story for fold in rest for story in fold]
    return fit(Mixture(recipe, [train], [dev]), torch_device("auto"))


def scored(model, stories):
    """The counts with each decoding that the model has."""
    decodings = ("viterbi", "posterior") if model.config.transitions else ("viterbi",)
    engines = (replace(model, config=replace(model.config, decoding=d)).engine() for d in decodings)
    return [total_counts(stories, e.run(s.text for s in stories), "boundaries") for e in engines]


def shown(counts):
    return " / ".join(f"{each.f1 / 100:.3f}" for each in counts)


def variants(recipe, stories, count):
    folds = grouped_folds(stories, speaker_of, count)
    print_head("Variant", "F1 (with a CRF: Viterbi / posterior)")
    for name in VARIANTS:
        blocks = BARE | {k: v for part in name.split(" + ") for k, v in BLOCKS[part].items()}
        results = [
            scored(trained(replace(recipe, **blocks), [s for s in stories if s not in fold]), fold)
            for fold in folds
        ]
        print_row(name, shown(sum(each, Counts()) for each in zip(*results, strict=True)))


def transfer(recipe, usable, reserved):
    def of(names, stories):
        return [story for story in stories if story_of(story) in names]

    print_head("Trained on", "Scored on", "F1", "Without each transcript's free boundary")
    left_out = []
    for name in PICTURES + RETELLINGS:
        model = trained(recipe, [story for story in usable if story_of(story) != name])
        left_out.append(report("the other three", name, model, of([name], usable + reserved)))
    print_row("the other three", "mean", *(f"{mean(f):.3f}" for f in zip(*left_out, strict=True)))

    if not reserved:
        reserved = grouped_folds(usable, speaker_of, 5)[0]
        usable = [story for story in usable if story not in reserved]
    tasks = {"pictures": PICTURES, "retellings": RETELLINGS}
    for task, names in tasks.items():
        model = trained(recipe, of(names, usable))
        for other, others in tasks.items():
            report(task, other, model, of(others, reserved if other == task else usable + reserved))


def report(trained_on, scored_on, model, stories):
    counts, free = scored(model, stories), len(stories)
    inner = [Counts(c.right - free, c.predicted - free, c.gold - free) for c in counts]
    print_row(trained_on, scored_on, shown(counts), shown(inner))
    return counts[0].f1 / 100, inner[0].f1 / 100


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=("variants", "transfer"))
    parser.add_argument("corpus", type=Path)
    parser.add_argument("recipe", type=Path, nargs="?", default=SEQUENCE)
    parser.add_argument("--folds", type=int, default=10)
    arguments = parser.parse_args()
    usable, reserved = read_corpus(arguments.corpus)
    with tempfile.TemporaryDirectory() as folder:
        recipe = read_recipe(arguments.recipe, arguments.corpus)
        recipe = with_vector_file(recipe, usable + reserved, Path(folder))
        if arguments.part == "variants":
            variants(recipe, usable, arguments.folds)
        else:
            transfer(recipe, usable, reserved)


if __name__ == "__main__":
    main()

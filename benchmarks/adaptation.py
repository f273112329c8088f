"""What a new site gains from its own labels, with one style of the project's notes as the site.

python benchmarks/adaptation.py table              the seven columns of NLPIE's clinical-sentences
python benchmarks/adaptation.py curve WORK [DATA]  `adapt` with 5, 10 and 20 notes

WORK keeps the source model, which has seen no note of the new sites. With DATA, the folder that
holds corpora/, the model-labelled VistA notes are one more site.
"""

import argparse
import copy
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import mean, stdev

from common import ROOT, print_head, print_row

from cassis_segmenter.cli.adapt import DEFAULT_EPOCHS, DEFAULT_HOLD_OUT, DEFAULT_METHOD
from cassis_segmenter.corpus.folds import hold_out
from cassis_segmenter.corpus.general import general_notes
from cassis_segmenter.corpus.jsonl import read_standoff
from cassis_segmenter.corpus.mixture import Mixture, without_near_duplicates
from cassis_segmenter.corpus.recipe import Recipe, Source, read_recipe
from cassis_segmenter.evaluation.counts import Counts, total_counts
from cassis_segmenter.neural.adapting import DROPOUT, adapt
from cassis_segmenter.neural.devices import torch_device
from cassis_segmenter.neural.storage import load_model, save_model
from cassis_segmenter.neural.training import fit

# By the first letter of a note's name; see corpus/README.md.
ICU, VA, OTHERS = "ade", "g", "bcfhi"
SEEDS = (1, 2, 3)
METHODS = ("merge", "continue", "stack")
DEVICE = torch_device("auto")


def notes_of(styles, part):
    return [note for note in general_notes(part) if note.id[0] in styles]


def counts(model, notes, measure="sentences"):
    return total_counts(notes, model.engine().run(note.text for note in notes), measure)


def spread(values, digits=1):
    return f"{mean(values):.{digits}f} ± {stdev(values):.{digits}f}"


def seven_columns(seed):
    """Start-of-sentence F1 at the new site."""
    source = Random(seed).sample(notes_of(OTHERS + VA, "train"), 200)
    test, target = hold_out(notes_of(ICU, "train"), 0.3, seed)
    dev = Random(seed).sample(notes_of(OTHERS + VA, "dev"), 20), notes_of(ICU, "dev")[::2]

    def trained(name, train, dev, **changes):
        recipe = replace(read_recipe(ROOT / "recipes" / f"{name}.toml", None), seed=seed, **changes)
        return fit(Mixture(recipe, [train], [dev]), DEVICE)

    def adapted(method):
        settings = {"method": method, "epochs": 3, "seed": seed, "device": DEVICE}
        return adapt(copy.deepcopy(base), target, source, **settings)

    base = trained("char-lstm", source, dev[0])
    models = (
        trained("char-logistic", source, dev[0]),
        trained("char-logistic", target, dev[1], epochs=12),
        base,
        trained("char-lstm", target, dev[1], epochs=12),
        *map(adapted, METHODS),
    )
    return [counts(model, test, "boundaries").f1 / 100 for model in models]


def table():
    print_head("Seed", "LR source", "LR target", "source only", "target only", *METHODS)
    rows = []
    for seed in SEEDS:
        rows.append(seven_columns(seed))
        print_row(seed, *(f"{score:.3f}" for score in rows[-1]))
    print_row("mean", *(spread(column, 3) for column in zip(*rows, strict=True)))


def source_model(work):
    if not (work / "config.json").exists():
        notes = Source(path="", weight=2, augment="notes")
        recipe = Recipe(train=(notes,), epochs=10, generated=200, cloze=0.02)
        save_model(work, fit(Mixture(recipe, [notes_of(OTHERS, "train")], []), DEVICE))
    return load_model(work, DROPOUT)


def sites(data):
    yield "ICU exports", notes_of(ICU, "train")
    yield "VA and general practice", notes_of(VA, "train")
    if data:
        labels = sorted((ROOT / "corpus" / "labels").glob("vista_notes.*.jsonl"))
        texts = data / "corpora" / "vista_notes" / "notes.jsonl"
        yield "VistA test patients", [e for path in labels for e in read_standoff(texts, path)]


def errors(found: Counts):
    """Wrong sentences and missed ones."""
    return found.predicted + found.gold - 2 * found.right


def curve(work, data):
    base = source_model(work)
    mixed, general = notes_of(OTHERS, "train"), notes_of(OTHERS, "dev")
    general_before = counts(base, general).f1
    print_head("Site", "Method", "Notes", "Before", "After", "Errors removed, %", "General F1")
    runs = [(DEFAULT_METHOD, 5), (DEFAULT_METHOD, 10), *((method, 20) for method in METHODS)]
    for site, notes in sites(data):
        for method, size in runs:
            rows = []
            for seed in SEEDS:
                drawn = Random(seed).sample(notes, len(notes))
                learnt = hold_out(drawn[:size], DEFAULT_HOLD_OUT, seed)[0]
                test = without_near_duplicates(drawn[20:], drawn[:20])
                settings = {"epochs": DEFAULT_EPOCHS, "seed": seed, "device": DEVICE}
                model = adapt(copy.deepcopy(base), learnt, mixed, method=method, **settings)
                before, after = counts(base, test), counts(model, test)
                removed = 100 * (1 - errors(after) / errors(before))
                rows.append((before.f1, after.f1, removed, counts(model, general).f1))
            before, after, removed, kept = zip(*rows, strict=True)
            scores = f"{mean(before):.1f}", f"{mean(after):.1f}", spread(removed, 0)
            print_row(site, method, size, *scores, f"{mean(kept) - general_before:+.1f}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=("table", "curve"))
    parser.add_argument("work", type=Path, nargs="?")
    parser.add_argument("data", type=Path, nargs="?")
    arguments = parser.parse_args()
    if arguments.part == "table":
        table()
    elif arguments.work:
        curve(arguments.work, arguments.data)
    else:
        parser.error("curve needs WORK")


if __name__ == "__main__":
    main()

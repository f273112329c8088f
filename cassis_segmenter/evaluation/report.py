"""Scores over a set of documents, with bootstrap intervals and a paired test."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cassis_segmenter.document import Example, Segmentation
from cassis_segmenter.evaluation.counts import ENDINGS, SEPARATIONS, Counts, compare

FORMAT_VERSION = 1
MEASURES = ("sentences", "boundaries", "non_sentences", "non_sentence_characters")

_RESAMPLES = 2000
_SEED = 13


def _percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 2) if whole else None


def _scores(counts: Counts) -> dict[str, Any]:
    return {
        "precision": _percent(counts.right, counts.predicted),
        "recall": _percent(counts.right, counts.gold),
        "f1": _percent(2 * counts.right, counts.predicted + counts.gold),
        "right": counts.right,
        "predicted": counts.predicted,
        "gold": counts.gold,
    }


def _resampled_f1(counts: Sequence[Counts]) -> NDArray[np.float64]:
    """F1 on documents drawn with replacement. The draws are the same for every system."""
    table = np.array([(each.right, each.predicted + each.gold) for each in counts])
    rng = np.random.default_rng(_SEED)
    draws = (rng.integers(len(table), size=len(table)) for _ in range(_RESAMPLES))
    right, total = np.array([table[draw].sum(axis=0) for draw in draws]).T
    return np.where(total > 0, 200 * right / np.maximum(total, 1), 100.0)


def _interval(samples: NDArray[np.float64]) -> list[float]:
    return [round(float(edge), 2) for edge in np.percentile(samples, (2.5, 97.5))]


def evaluate(
    gold: Sequence[Example], systems: Mapping[str, Sequence[Segmentation]]
) -> dict[str, Any]:
    """A report that can be written as JSON. Two systems are also compared with each other."""
    report: dict[str, Any] = {"format_version": FORMAT_VERSION, "documents": len(gold)}
    report["systems"], samples, observed = [], [], []
    for name, found in systems.items():
        documents = [compare(*pair) for pair in zip(gold, found, strict=True)]
        total = {key: sum((each[key] for each in documents), Counts()) for key in documents[0]}
        sentences = [each["sentences"] for each in documents]
        samples.append(_resampled_f1(sentences))
        observed.append(total["sentences"].f1)
        system: dict[str, Any] = {"name": name} | {key: _scores(total[key]) for key in MEASURES}
        system["sentences"]["f1_interval"] = _interval(samples[-1])
        system["documents_right"] = sum(each.f1 == 100 for each in sentences)
        for title, keys in (("recall_by_ending", ENDINGS), ("recall_by_separation", SEPARATIONS)):
            system[title] = {
                key: {
                    "recall": _percent(total[key].right, total[key].gold),
                    "gold": total[key].gold,
                }
                for key in keys
            }
        report["systems"].append(system)
    if len(samples) == 2:
        gains = samples[0] - samples[1]
        contrary = min((gains <= 0).sum(), (gains >= 0).sum())
        report["comparison"] = {
            "f1_difference": round(observed[0] - observed[1], 2),
            "interval": _interval(gains),
            # One document gives the same draw every time, which shows nothing.
            "p_value": min(1.0, 2 * (int(contrary) + 1) / (_RESAMPLES + 1)) if gold[1:] else None,
        }
    return report

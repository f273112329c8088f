"""Parting documents for cross-validation and for holding out, so that no group is on both sides."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from random import Random

from cassis_segmenter.document import Example
from cassis_segmenter.errors import InputError


def grouped_folds(
    examples: Iterable[Example], group_of: Callable[[Example], str], count: int, seed: int = 0
) -> list[list[Example]]:
    """`count` folds of like size, or one for each group if there are fewer groups."""
    groups: defaultdict[str, list[Example]] = defaultdict(list)
    for example in examples:
        groups[group_of(example)].append(example)
    names = Random(seed).sample(sorted(groups), len(groups))
    folds: list[list[Example]] = [[] for _ in range(min(count, len(groups)))]
    for name in names:
        min(folds, key=len).extend(groups[name])
    return folds


def refuse_conflicts(examples: Iterable[Example]) -> None:
    """Gold that has a text twice, labelled differently, holds copies from before the correction."""
    labels: defaultdict[str, set[object]] = defaultdict(set)
    for example in examples:
        labels[example.text].add((example.gold, example.ignored))
    if conflicts := sum(len(found) > 1 for found in labels.values()):
        raise InputError(
            f"the gold has {conflicts} of its notes more than once, with different spans; keep one "
            "corrected version of each. Of an INCEpTION project, give curation/ or one person's "
            "files in annotation/, and not source/"
        )


def hold_out(
    examples: Iterable[Example], share: float, seed: int
) -> tuple[list[Example], list[Example]]:
    """The documents to train on, and `share` of them to score on: at least one, and never all.

    Documents with the same text count once.
    """
    distinct = {example.text: example for example in examples}
    shuffled = Random(seed).sample([distinct[text] for text in sorted(distinct)], len(distinct))
    count = min(max(1, round(share * len(shuffled))), len(shuffled) - 1) if share else 0
    return shuffled[count:], shuffled[:count]

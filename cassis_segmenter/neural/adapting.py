"""Teaching a trained model the notes of a new site."""

from collections.abc import Sequence
from pathlib import Path

import torch

from cassis_segmenter.architectures import PRETRAINED
from cassis_segmenter.corpus.mixture import Mixture
from cassis_segmenter.corpus.recipe import Recipe, Source
from cassis_segmenter.document import Example
from cassis_segmenter.neural.models import Model
from cassis_segmenter.neural.training import Report, fit

DROPOUT = 0.1
_RATE, _PRETRAINED_RATE = 1e-3, 2e-5
_BATCH_ROWS = 768


def adapt(
    model: Model,
    notes: Sequence[Example],
    general: Sequence[Example],
    *,
    method: str,
    epochs: int,
    seed: int,
    device: torch.device,
    report: Report = lambda _: None,
    checkpoint: Path | None = None,
) -> Model:
    """Train `model` on, which changes it. An epoch has each note as it is and once augmented.

    "merge" adds as much text again, drawn from `general`; "stack" trains only a stacked network.
    """
    sources = [Source(path="notes"), Source(path="notes", augment="notes")]
    parts = [list(notes), list(notes)]
    if method == "merge":
        own, other = (sum(len(each.text) for each in part) for part in (notes, general))
        sources.append(Source(path="general", augment="notes", weight=2 * own / other))
        parts.append(list(general))
    recipe = Recipe(
        train=tuple(sources),
        seed=seed,
        epochs=epochs,
        batch_rows=_BATCH_ROWS,
        learning_rate=_PRETRAINED_RATE if model.config.architecture == PRETRAINED else _RATE,
    )
    start = model.stacked() if method == "stack" else model
    return fit(Mixture(recipe, parts, []), device, report, start=start, checkpoint=checkpoint)

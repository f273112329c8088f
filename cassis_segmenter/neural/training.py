"""The training loop, for every architecture."""

import copy
import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import torch
from torch import Tensor, nn

from cassis_segmenter.corpus.mixture import Mixture, Teacher
from cassis_segmenter.corpus.recipe import Recipe
from cassis_segmenter.errors import OptionError
from cassis_segmenter.evaluation.counts import total_counts
from cassis_segmenter.neural.batches import Lesson, assemble, class_weights, plan_batches
from cassis_segmenter.neural.checkpoint import CHECKPOINT_FILE, Run, weights_of
from cassis_segmenter.neural.devices import cpu_has_bfloat
from cassis_segmenter.neural.models import Model, new_model
from cassis_segmenter.neural.network import Inputs
from cassis_segmenter.neural.objective import Objective
from cassis_segmenter.neural.optimizers import make_optimizers, set_rates
from cassis_segmenter.neural.storage import save_model
from cassis_segmenter.runtime.folder import CONFIG_FILE

_SECONDS_BETWEEN_CHECKPOINTS = 300


@dataclass(frozen=True)
class Progress:
    """`dev_f1`, by dev source, is there when an epoch has ended."""

    epoch: int
    step: int
    steps: int
    loss: float
    dev_f1: list[float] | None = None


Report = Callable[[Progress], None]


def _identity(mixture: Mixture, start: Model | None) -> str:
    """A digest of the settings, the data and the model started from, wherever they lie."""
    recipe = mixture.recipe
    sources = [replace(source, path="", labels="") for source in recipe.train + recipe.dev]
    settings = replace(recipe, train=(), dev=(), keep_out=(), vectors=Path(recipe.vectors).name)
    origin = start and (start.config, start.network.head.weight.tolist())
    described = ascii((settings, sources, origin, mixture.train, mixture.dev))
    return hashlib.sha256(described.encode()).hexdigest()


class _Trainer:
    def __init__(self, mixture: Mixture, device: torch.device, start: Model | None) -> None:
        self._mixture, self._recipe, self._device = mixture, mixture.recipe, device
        torch.manual_seed(self._recipe.seed)
        texts = [example.text for part in mixture.train for example in part]
        self._model = start or new_model(self._recipe, texts)
        config = self._model.config
        self._objective = Objective(self._model.network, self._recipe, config.transitions)
        optimizers = make_optimizers(
            self._objective.to(device), config.architecture, self._recipe.learning_rate
        )
        self.run = Run(_identity(mixture, start), self._objective, optimizers)
        on_gpu = device.type == "cuda"
        self._mixed = on_gpu or cpu_has_bfloat()
        no_bfloat = on_gpu and not torch.cuda.is_bf16_supported(including_emulation=False)
        self._half = torch.float16 if no_bfloat else torch.bfloat16
        self._scaler = torch.GradScaler(device.type, enabled=no_bfloat)

    def _model_of(self, objective: Objective) -> Model:
        transitions = None if objective.transitions is None else objective.transitions.tolist()
        config = replace(self._model.config, transitions=transitions)
        return Model(objective.network, self._model.encoder, config)

    def best(self) -> Model:
        objective = copy.deepcopy(self._objective)
        objective.load_state_dict(self.run.best)
        return self._model_of(objective)

    def _teacher(self) -> Teacher | None:
        """The best epoch so far labels the unlabelled text."""
        wanted = any(source.self_train for source in self._recipe.train)
        if wanted and self.run.best and self.run.epoch + 1 >= self._recipe.self_train_from:
            return self.best().engine().run
        return None

    def _learn(self, lessons: list[Lesson], weights: Tensor) -> float:
        batch, targets = assemble(lessons)
        *inputs, wanted = (
            torch.from_numpy(values).to(self._device)
            for values in (batch.ids, batch.layout, batch.lengths, targets)
        )
        with torch.autocast(self._device.type, self._half, enabled=self._mixed):
            loss: Tensor = self._objective(Inputs(*inputs), wanted, weights)
        self._objective.zero_grad()
        torch.autograd.backward(self._scaler.scale(loss))
        for optimizer in self.run.optimizers:
            self._scaler.unscale_(optimizer)
        nn.utils.clip_grad_norm_(self._objective.parameters(), 1.0)
        for optimizer in self.run.optimizers:
            self._scaler.step(optimizer)
        self._scaler.update()
        return loss.item()

    def _score(self) -> list[float]:
        """Score the weights on dev, and keep them if they are the best."""
        run, segment = self.run, self._model_of(self._objective).engine().run
        scores = [
            total_counts(dev, segment([e.text for e in dev]), self._recipe.dev_measure).f1
            for dev in self._mixture.dev
        ]
        score = sum(f1 * dev.weight for f1, dev in zip(scores, self._recipe.dev, strict=True))
        if score > run.best_score or not scores:
            run.best_score, run.best_epoch, run.best = score, run.epoch, weights_of(self._objective)
        return scores

    def epoch(self, checkpoint: Path | None, report: Report) -> None:
        """Finish the current epoch. All chance in it follows from the seed, epoch and step."""
        run, recipe = self.run, self._recipe
        rng = Random(f"{recipe.seed} {run.epoch}")
        batches = plan_batches(
            self._mixture.epoch(rng, self._teacher()),
            self._model.encoder,
            self._model.config.window_size,
            recipe.window_starts,
            recipe.batch_rows,
            rng,
        )
        weights = torch.from_numpy(class_weights(batches, recipe.balance)).to(self._device)
        first_seed, losses, saved = rng.getrandbits(48), [], time.monotonic()
        self._objective.train()
        while run.step < len(batches):
            torch.manual_seed(first_seed + run.step)
            set_rates(run.optimizers, (run.epoch + (run.step + 0.5) / len(batches)) / recipe.epochs)
            losses.append(self._learn(batches[run.step], weights))
            run.step += 1
            if checkpoint and time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS:
                run.save(checkpoint)
                saved = time.monotonic()
            report(Progress(run.epoch + 1, run.step, len(batches), losses[-1]))

        run.epoch, run.step = run.epoch + 1, 0
        scores = self._score()
        if checkpoint:
            run.save(checkpoint)
        loss = sum(losses) / max(1, len(losses))
        report(Progress(run.epoch, len(batches), len(batches), loss, scores))


def fit(
    mixture: Mixture,
    device: torch.device,
    report: Report = lambda _: None,
    *,
    start: Model | None = None,
    checkpoint: Path | None = None,
) -> Model:
    """The model of the epoch that is best on dev, or of the last without dev.

    `start` is trained on in place of a new model, and is changed. A run that finds its `checkpoint`
    goes on from there.
    """
    trainer = _Trainer(mixture, device, start)
    run, recipe = trainer.run, mixture.recipe
    if checkpoint and checkpoint.exists():
        run.resume(checkpoint)
    while run.epoch < recipe.epochs and not 0 < recipe.patience <= run.epoch - run.best_epoch:
        trainer.epoch(checkpoint, report)
    return trainer.best()


def refuse_to_overwrite(folder: Path) -> None:
    if (folder / CONFIG_FILE).exists():
        raise OptionError(f"{folder} already holds a model; delete it or choose another folder")


def train(recipe: Recipe, folder: Path, device: torch.device, report: Report) -> None:
    """Make a model folder, or go on with the one whose checkpoint is in `folder`."""
    refuse_to_overwrite(folder)
    checkpoint = folder / CHECKPOINT_FILE
    save_model(folder, fit(Mixture.read(recipe), device, report, checkpoint=checkpoint))
    checkpoint.unlink()

"""The training loop, for every architecture."""

import copy
import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import torch
from torch import nn
from torch.nn import functional

from cassis_segmenter.corpus.mixture import Mixture, Teacher
from cassis_segmenter.corpus.recipe import BUILTIN, Recipe
from cassis_segmenter.errors import OptionError
from cassis_segmenter.evaluation.counts import sentence_f1
from cassis_segmenter.neural.batches import Lesson, assemble, plan_batches
from cassis_segmenter.neural.builtin import BuiltinNetwork
from cassis_segmenter.neural.checkpoint import CHECKPOINT_FILE, Run
from cassis_segmenter.neural.optimizers import make_optimizers, set_rates
from cassis_segmenter.neural.storage import StoredEncoder, save_model, weights_of
from cassis_segmenter.neural.tagger import TorchTagger
from cassis_segmenter.runtime.folder import CONFIG_FILE, ModelConfig
from cassis_segmenter.segment.engine import Engine
from cassis_segmenter.segment.tags import UNLABELLED
from cassis_segmenter.segment.words import WordEncoder

_SECONDS_BETWEEN_CHECKPOINTS = 300
_CPU_SCORING_ROWS = 384


@dataclass(frozen=True)
class Progress:
    """`dev_f1`, by dev source, is there when an epoch has ended."""

    epoch: int
    step: int
    steps: int
    loss: float
    dev_f1: list[float] | None = None


def _new_model(mixture: Mixture) -> tuple[nn.Module, StoredEncoder, ModelConfig]:
    recipe = mixture.recipe
    if recipe.encoder == BUILTIN:
        texts = (example.text for part in mixture.train for example in part)
        words = WordEncoder.fit(texts, recipe.vocabulary)
        config = ModelConfig(
            architecture="builtin",
            window_size=recipe.window_size or 192,
            network={"vocabulary": len(words), "width": recipe.width, "blocks": recipe.blocks},
        )
        return BuiltinNetwork(**config.network, dropout=recipe.dropout), words, config

    from cassis_segmenter.neural.pretrained import from_hub

    network, arguments, pieces, longest = from_hub(recipe.encoder, layout=recipe.layout)
    if recipe.frozen_layers:
        network.freeze(recipe.frozen_layers)
    size = min(recipe.window_size or 510, longest)
    return (
        network,
        pieces,
        ModelConfig(architecture="pretrained", window_size=size, network=arguments),
    )


def _identity(mixture: Mixture) -> str:
    """A digest of the settings and the data, wherever the data lies."""
    recipe = mixture.recipe
    sources = [replace(source, path="", labels="") for source in recipe.train + recipe.dev]
    settings = replace(recipe, train=(), dev=(), keep_out=())
    return hashlib.sha256(
        ascii((settings, sources, mixture.train, mixture.dev)).encode()
    ).hexdigest()


class _Trainer:
    def __init__(self, recipe: Recipe, device: torch.device) -> None:
        self._recipe, self._device = recipe, device
        self._mixture = Mixture.read(recipe)
        torch.manual_seed(recipe.seed)
        network, self.encoder, self.config = _new_model(self._mixture)
        optimizers = make_optimizers(network.to(device), recipe.learning_rate)
        self.run = Run(_identity(self._mixture), network, optimizers)
        self._mixed = device.type == "cuda"
        no_bfloat = self._mixed and not torch.cuda.is_bf16_supported(including_emulation=False)
        self._half = torch.float16 if no_bfloat else torch.bfloat16
        self._scaler = torch.GradScaler(device.type, enabled=no_bfloat)

    def _segmenter(self, network: nn.Module) -> Teacher:
        rows = self._recipe.batch_rows if self._mixed else _CPU_SCORING_ROWS
        tagger = TorchTagger(network, self._device, rows=rows)
        return Engine(encoder=self.encoder, tagger=tagger, window_size=self.config.window_size).run

    def _teacher(self) -> Teacher | None:
        """The best epoch so far labels the unlabelled text."""
        wanted = any(source.self_train for source in self._recipe.train)
        if not (wanted and self.run.best and self.run.epoch + 1 >= self._recipe.self_train_from):
            return None
        network = copy.deepcopy(self.run.network)
        network.load_state_dict(self.run.best)
        return self._segmenter(network)

    def _learn(self, lessons: list[Lesson]) -> float:
        batch, targets = assemble(lessons)
        *inputs, wanted = (
            torch.from_numpy(values).to(self._device)
            for values in (batch.ids, batch.layout, batch.lengths, targets)
        )
        network = self.run.network.train()
        with torch.autocast(self._device.type, self._half, enabled=self._mixed):
            logits = network(*inputs)
        total = functional.cross_entropy(
            logits.float().flatten(0, 1), wanted.flatten(), ignore_index=UNLABELLED, reduction="sum"
        )
        loss = total / max(1, int((targets != UNLABELLED).sum()))
        network.zero_grad()
        torch.autograd.backward(self._scaler.scale(loss))
        for optimizer in self.run.optimizers:
            self._scaler.unscale_(optimizer)
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimizer in self.run.optimizers:
            self._scaler.step(optimizer)
        self._scaler.update()
        return loss.item()

    def epoch(self, checkpoint: Path, report: Callable[[Progress], None]) -> None:
        """Finish the current epoch. All chance in it follows from the seed, epoch and step."""
        run, recipe = self.run, self._recipe
        rng = Random(f"{recipe.seed} {run.epoch}")
        batches = plan_batches(
            self._mixture.epoch(rng, self._teacher()),
            self.encoder,
            self.config.window_size,
            recipe.window_starts,
            recipe.batch_rows,
            rng,
        )
        first_seed, losses, saved = rng.getrandbits(48), [], time.monotonic()
        while run.step < len(batches):
            torch.manual_seed(first_seed + run.step)
            set_rates(run.optimizers, (run.epoch + (run.step + 0.5) / len(batches)) / recipe.epochs)
            losses.append(self._learn(batches[run.step]))
            run.step += 1
            if time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS:
                run.save(checkpoint)
                saved = time.monotonic()
            report(Progress(run.epoch + 1, run.step, len(batches), losses[-1]))

        segment = self._segmenter(run.network)
        scores = [sentence_f1(dev, segment([e.text for e in dev])) for dev in self._mixture.dev]
        score = sum(f1 * source.weight for f1, source in zip(scores, recipe.dev, strict=True))
        if score >= run.best_score:
            run.best_score, run.best = score, weights_of(run.network)
        run.epoch, run.step = run.epoch + 1, 0
        run.save(checkpoint)
        loss = sum(losses) / max(1, len(losses))
        report(Progress(run.epoch, len(batches), len(batches), loss, scores))


def train(
    recipe: Recipe, folder: Path, device: torch.device, report: Callable[[Progress], None]
) -> None:
    """Make a model folder from the epoch that is best on dev, or from the last without dev.

    A run that finds its checkpoint in `folder` goes on from there.
    """
    checkpoint = folder / CHECKPOINT_FILE
    if (folder / CONFIG_FILE).exists():
        raise OptionError(f"{folder} already holds a model; delete it or choose another folder")
    trainer = _Trainer(recipe, device)
    run = trainer.run
    if checkpoint.exists():
        run.resume(checkpoint)
    while run.epoch < recipe.epochs:
        trainer.epoch(checkpoint, report)
    run.network.load_state_dict(run.best)
    save_model(folder, run.network, trainer.encoder, trainer.config)
    checkpoint.unlink()

"""What training minimises, with the weights that only training needs."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cassis_segmenter.corpus.recipe import Recipe
from cassis_segmenter.neural.network import Inputs, Network
from cassis_segmenter.segment.tags import UNLABELLED
from cassis_segmenter.segment.words import AFFIX_BUCKETS, UNKNOWN

_HIDDEN_SHARE = 0.1
_NEVER = -1e4


def _log_sum_of_paths(scores: Tensor, transitions: Tensor, real: Tensor) -> Tensor:
    """log Σ exp(path score) of each window, by multiplying its steps' matrices pair by pair."""
    stay = torch.full_like(transitions, _NEVER).fill_diagonal_(0)
    steps = torch.where(real[:, 1:, None, None], transitions + scores[:, 1:, None, :], stay)
    first = scores[:, :1, None, :].expand(-1, -1, 3, -1)
    steps = torch.cat((first, steps), dim=1)
    while steps.shape[1] > 1:
        if steps.shape[1] % 2:
            steps = torch.cat((steps, stay.expand(len(steps), 1, 3, 3)), dim=1)
        steps = (steps[:, 0::2, :, :, None] + steps[:, 1::2, None, :, :]).logsumexp(3)
    return steps[:, 0, 0].logsumexp(1)


def crf_loss(logits: Tensor, transitions: Tensor, targets: Tensor, real: Tensor) -> Tensor:
    """The summed negative log-likelihood under a linear-chain CRF. Unlabelled rows are free."""
    tags = torch.arange(3, device=logits.device)
    allowed = (targets[..., None] == tags) | (targets[..., None] == UNLABELLED)
    both = torch.cat((logits, logits.masked_fill(~allowed, _NEVER)))
    every, right = _log_sum_of_paths(both, transitions, real.repeat(2, 1)).chunk(2)
    return (every - right).sum()


class Objective(nn.Module):
    """`transitions` are where a CRF starts from, [from, to], or None for no CRF."""

    def __init__(
        self, network: Network, recipe: Recipe, transitions: list[list[float]] | None
    ) -> None:
        super().__init__()
        self.network, self._recipe = network, recipe
        self.transitions = nn.Parameter(torch.tensor(transitions)) if transitions else None
        self.cloze = nn.Linear(network.head.in_features, AFFIX_BUCKETS) if recipe.cloze else None

    def forward(self, inputs: Inputs, targets: Tensor, class_weights: Tensor) -> Tensor:
        """The loss for each labelled row. `targets` is [windows, width]."""
        states, loss = self._states(inputs)
        logits = self.network.head(states).float()
        if self.transitions is None:
            total = functional.cross_entropy(
                logits, targets.flatten(), class_weights, ignore_index=UNLABELLED, reduction="sum"
            )
        else:
            total = crf_loss(logits.view(*targets.shape, 3), self.transitions, targets, inputs.real)
        loss = loss + total / (targets != UNLABELLED).sum().clamp(min=1)
        if self._recipe.l1:
            loss = loss + self._recipe.l1 * self.network.head.weight.abs().sum()
        return loss

    def _states(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """The states, and the loss in guessing the endings of words that were hidden from them.

        Hiding keeps the network from learning notes by heart, and guessing teaches it some syntax.
        """
        if self.cloze is None:
            return self.network.states(inputs), inputs.ids.new_zeros(())
        real = inputs.real
        hidden = real & (torch.rand(real.shape, device=real.device) < _HIDDEN_SHARE)
        ids = inputs.ids.masked_fill(hidden[..., None], UNKNOWN)
        states = self.network.states(inputs._replace(ids=ids))
        guesses = self.cloze(states[hidden.flatten()]).float()
        total = functional.cross_entropy(guesses, inputs.ids[hidden][:, 2].long(), reduction="sum")
        return states, self._recipe.cloze * total / max(1, len(guesses))

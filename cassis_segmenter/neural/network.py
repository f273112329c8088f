"""What all architectures share: hidden states for each row, and one output layer over them."""

import copy
from typing import NamedTuple

import torch
from torch import Tensor, nn

from cassis_segmenter.segment.words import UNKNOWN


class Inputs(NamedTuple):
    """The fields of a `Batch`."""

    ids: Tensor
    layout: Tensor
    lengths: Tensor

    @property
    def real(self) -> Tensor:
        """Which rows are no padding: [windows, width]."""
        return torch.arange(self.ids.shape[1], device=self.ids.device) < self.lengths[:, None]


class Network(nn.Module):
    head: nn.Linear

    def states(self, inputs: Inputs) -> Tensor:
        """[windows * width, size]. A real row's state never depends on padding."""
        raise NotImplementedError

    def forward(self, ids: Tensor, layout: Tensor, lengths: Tensor) -> Tensor:
        """Logits [windows, width, 3]."""
        logits: Tensor = self.head(self.states(Inputs(ids, layout, lengths)))
        return logits.view(ids.shape[0], ids.shape[1], 3)


class StackedNetwork(Network):
    """A frozen source network and a new one, whose states are added before one output layer.

    The new one starts as a copy and the sum is halved, so the stack starts out as good as its
    source, also when that is a pretrained encoder.
    """

    def __init__(self, source: Network) -> None:
        super().__init__()
        self.added, self.head = copy.deepcopy(source), copy.deepcopy(source.head)
        self.added.head.requires_grad_(False)
        self.source = source.requires_grad_(False)

    def train(self, mode: bool = True) -> "StackedNetwork":
        super().train(mode)
        self.source.eval()
        return self

    def states(self, inputs: Inputs) -> Tensor:
        return (self.source.states(inputs) + self.added.states(inputs)) / 2


def forget(words: Tensor, share: float, training: bool) -> Tensor:
    """Some word ids as unknown, so that the network learns to do without them."""
    if not training:
        return words
    return words.masked_fill(torch.rand(words.shape, device=words.device) < share, UNKNOWN)


def dropout(states: Tensor, share: float, training: bool) -> Tensor:
    """Dropout from one random byte a value. On a CPU, torch's own takes longer than the layers."""
    if not training or not share:
        return states
    drawn = torch.empty(states.numel() // 8 + 1, dtype=torch.int64, device=states.device)
    noise = drawn.random_(-(2**63), None).view(torch.uint8)[: states.numel()].view(states.shape)
    dropped = min(round(share * 256), 255)
    return states * noise.ge_(dropped).to(states.dtype).mul_(256 / (256 - dropped))

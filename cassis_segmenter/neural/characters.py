"""The character CNN with a BiLSTM of NLPIE's clinical-sentences, and its baseline."""

import torch
from torch import Tensor, nn

from cassis_segmenter.neural.network import Inputs, Network, dropout, forget
from cassis_segmenter.neural.recurrent import Bidirectional
from cassis_segmenter.segment.characters import CHARACTERS, PADDING, REACH

_CHARACTER_SIZE, _FILTER_WIDTH = 30, 4


class _BatchNorm(nn.BatchNorm1d):
    def over(self, states: Tensor, real: Tensor) -> Tensor:
        """Normalise [rows, size] by the statistics of the real rows."""
        if not self.training:
            return self.forward(states)
        rows = real.flatten().nonzero()[:, 0]
        if len(rows) < 2:
            return states
        normalised = self.forward(states.index_select(0, rows))
        return normalised.new_zeros(states.shape).index_copy(0, rows, normalised)


class CharacterNetwork(Network):
    """There is a filter for each of the `vector_size` numbers of a word vector."""

    def __init__(
        self, *, vocabulary: int, vector_size: int, frozen: bool, units: int, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary, vector_size).requires_grad_(not frozen)
        nn.init.normal_(self.words.weight, std=0.05)
        self.characters = nn.Embedding(CHARACTERS, _CHARACTER_SIZE, padding_idx=PADDING)
        self.filters = nn.Linear(_FILTER_WIDTH * _CHARACTER_SIZE, vector_size)
        self.word_norm, self.norm = _BatchNorm(vector_size), _BatchNorm(2 * units)
        self.recurrent = Bidirectional("lstm", vector_size, units, 0)
        self.head = nn.Linear(2 * units, 3)
        self._dropout = dropout

    def _spelling(self, characters: Tensor) -> Tensor:
        embedded = self.characters(characters)
        count = characters.shape[1] - _FILTER_WIDTH + 1
        runs = torch.cat([embedded[:, at : at + count] for at in range(_FILTER_WIDTH)], dim=2)
        found: Tensor = self.filters(runs)
        if not self.training:
            return found.amax(1)
        # The same, and several times faster to train in bfloat16 on a CPU.
        image = found[:, None].permute(0, 3, 1, 2)
        return nn.functional.max_pool2d(image, (1, count)).flatten(1)

    def states(self, inputs: Inputs) -> Tensor:
        ids, real = inputs.ids.flatten(0, 1), inputs.real
        vectors = self.words(forget(ids[:, 0], self._dropout / 4, self.training))
        words = self.word_norm.over(self._spelling(ids[:, 1:]) + vectors, real)
        words = dropout(words, self._dropout, self.training).view(*real.shape, -1)
        states = self.recurrent(words, inputs.lengths).flatten(0, 1)
        return self.norm.over(dropout(states, self._dropout, self.training), real)


class LogisticNetwork(Network):
    """Logistic regression on which character stands at each place around a token."""

    def __init__(self, *, dropout: float = 0.0) -> None:
        super().__init__()
        self.weights = nn.Embedding(4 * REACH * CHARACTERS, 3)
        nn.init.zeros_(self.weights.weight)
        self.head = nn.Linear(3, 3)
        nn.init.eye_(self.head.weight)
        self._dropout = dropout

    def states(self, inputs: Inputs) -> Tensor:
        places = torch.arange(4 * REACH, device=inputs.ids.device) * CHARACTERS
        found = self.weights(inputs.ids.flatten(0, 1)[:, 1:] + places)
        return dropout(found, self._dropout, self.training).sum(1)

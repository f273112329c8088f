"""The network of Casanova et al. (2020): word vectors, then blocks that can each be left out."""

from torch import Tensor, nn

from cassis_segmenter.neural.network import Inputs, Network, dropout, forget
from cassis_segmenter.neural.recurrent import Bidirectional

_FILTER_WIDTH = 7
_ADDITIVE_SIZE = 16


class _SelfAttention(nn.Module):
    """Scores row i for row j by h_i·h_j (dot), h_i·W h_j (general) or v·tanh(U h_i + W h_j)."""

    def __init__(self, kind: str, size: int) -> None:
        super().__init__()
        self._additive = kind == "additive"
        self.query: nn.Module = nn.Identity()
        self.key: nn.Module = nn.Identity()
        if kind == "general":
            self.key = nn.Linear(size, size, bias=False)
        elif self._additive:
            self.query, self.key = (nn.Linear(size, _ADDITIVE_SIZE) for _ in range(2))
            self.vector = nn.Linear(_ADDITIVE_SIZE, 1, bias=False)
        self.out = nn.Linear(size, size)

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        query, key = self.query(states), self.key(states)
        if self._additive:
            scores = self.vector((query[:, :, None] + key[:, None]).tanh())[..., 0]
        else:
            scores = query @ key.transpose(1, 2) * states.shape[2] ** -0.5
        output: Tensor = self.out(scores.masked_fill(~real[:, None], -1e4).softmax(2) @ states)
        return output


class SequenceNetwork(Network):
    """No `filters`, and "none" for `recurrent` or `attention`, leave that block out.

    `dropout` follows the recurrent layer, and half of it the vectors and the convolution.
    """

    def __init__(
        self,
        *,
        vocabulary: int,
        vector_size: int,
        frozen: bool,
        filters: int,
        recurrent: str,
        units: int,
        attention: str,
        longest: int,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary, vector_size).requires_grad_(not frozen)
        nn.init.normal_(self.words.weight, std=0.3)
        self.convolution = (
            nn.Conv1d(vector_size, filters, _FILTER_WIDTH, padding=_FILTER_WIDTH // 2)
            if filters
            else None
        )
        size = filters or vector_size
        self.recurrent = None
        if recurrent != "none":
            self.recurrent, size = Bidirectional(recurrent, size, units, longest), 2 * units
        self.attention = None if attention == "none" else _SelfAttention(attention, size)
        self.head = nn.Linear(size, 3)
        self._dropout = dropout

    def states(self, inputs: Inputs) -> Tensor:
        real = inputs.real
        words = forget(inputs.ids[..., 0], self._dropout / 10, self.training)
        states: Tensor = self.words(words) * real[..., None]
        states = dropout(states, self._dropout / 2, self.training)
        if self.convolution is not None:
            states = self.convolution(states.transpose(1, 2)).relu().transpose(1, 2)
            states = dropout(states, self._dropout / 2, self.training)
        if self.recurrent is not None:
            states = dropout(self.recurrent(states, inputs.lengths), self._dropout, self.training)
        if self.attention is not None:
            states = states + self.attention(states, real)
        return states.flatten(0, 1)

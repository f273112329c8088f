"""The built-in architecture: a small transformer with convolutions between its layers."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cassis_segmenter.segment import layout as features
from cassis_segmenter.segment.lines import NEW_LINE
from cassis_segmenter.segment.words import AFFIX_BUCKETS, UNKNOWN

_HEAD_SIZE = 32
_WORD_SIZE, _AFFIX_SIZE, _FEATURE_SIZE = 48, 12, 4


class LayoutEmbedding(nn.Module):
    """[windows, width, columns] to [windows, width, size]."""

    size = features.COLUMNS * _FEATURE_SIZE
    _offsets: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.table = nn.Embedding(features.COLUMNS * features.VALUES, _FEATURE_SIZE)
        nn.init.normal_(self.table.weight, std=0.3)
        offsets = torch.arange(features.COLUMNS, dtype=torch.int32) * features.VALUES
        self.register_buffer("_offsets", offsets, persistent=False)

    def forward(self, layout: Tensor) -> Tensor:
        embedded: Tensor = self.table(layout.int() + self._offsets)
        return embedded.flatten(2)


class _Convolution(nn.Module):
    """Mixes each token with the two that are `reach` tokens away."""

    def __init__(self, width: int, reach: int) -> None:
        super().__init__()
        self._reach = reach
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Linear(3 * width, width)

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        reach = self._reach
        centre = self.norm(states) * real[..., None]
        padded = functional.pad(centre, (0, 0, reach, reach))
        neighbours = torch.cat((padded[:, : -2 * reach], centre, padded[:, 2 * reach :]), dim=-1)
        return functional.relu(self.mix(neighbours))


class _Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))

    def forward(self, states: Tensor, real: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
        states = self.norm(states)

        def heads(projection: nn.Linear) -> Tensor:
            split: Tensor = projection(states).unflatten(-1, (-1, _HEAD_SIZE))
            return split.transpose(1, 2)

        def rotated(vectors: Tensor) -> Tensor:
            left, right = vectors.chunk(2, dim=-1)
            return vectors * cos + torch.cat((right, left), dim=-1) * sin

        value = heads(self.value)
        mixed = functional.scaled_dot_product_attention(
            rotated(heads(self.query)).to(value.dtype),
            rotated(heads(self.key)).to(value.dtype),
            value,
            attn_mask=((real - 1) * 1e4)[:, None, None, :].to(value.dtype),
        )
        output: Tensor = self.out(mixed.transpose(1, 2).flatten(2))
        return output


def _feed_forward(width: int) -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
    )


def _rotation(layout: Tensor) -> tuple[Tensor, Tensor]:
    """Rotary positions [windows, 1, width, head size]: part turn by token, the rest by line."""
    gaps = layout[..., features.GAP_BEFORE].int()
    token = torch.ones_like(gaps).cumsum(1).float()
    line = (gaps >= NEW_LINE).int().cumsum(1).float()
    by_token = 1.5 * 0.5 ** torch.arange(10, device=layout.device, dtype=torch.float32)
    by_line = 2.0 * 0.5 ** torch.arange(6, device=layout.device, dtype=torch.float32)
    angles = torch.cat((token[..., None] * by_token, line[..., None] * by_line), dim=-1)[:, None]
    cos, sin = angles.cos(), angles.sin()
    return torch.cat((cos, cos), dim=-1), torch.cat((-sin, sin), dim=-1)


class BuiltinNetwork(nn.Module):
    """`blocks` has a letter a block: a(ttention), f(eed-forward), or a convolution's reach."""

    def __init__(self, *, vocabulary: int, width: int, blocks: str, dropout: float = 0.0) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary, _WORD_SIZE)
        self.prefixes = nn.Embedding(AFFIX_BUCKETS, _AFFIX_SIZE)
        self.suffixes = nn.Embedding(AFFIX_BUCKETS, _AFFIX_SIZE)
        for table in (self.words, self.prefixes, self.suffixes):
            nn.init.normal_(table.weight, std=0.05)
        self.layout = LayoutEmbedding()
        self.project = nn.Linear(_WORD_SIZE + 2 * _AFFIX_SIZE + self.layout.size, width)
        self.blocks = nn.ModuleList(
            _Attention(width)
            if kind == "a"
            else _feed_forward(width)
            if kind == "f"
            else _Convolution(width, int(kind))
            for kind in blocks
        )
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, 3)
        self._dropout = dropout

    def forward(self, ids: Tensor, layout: Tensor, lengths: Tensor) -> Tensor:
        """Logits [windows, width, 3] for the fields of a `Batch`."""
        words = ids[..., 0]
        if self.training:  # so that the vector for unknown words is learnt
            forgotten = torch.rand(words.shape, device=words.device) < self._dropout / 2
            words = words.masked_fill(forgotten, UNKNOWN)
        parts = (self.words(words), self.prefixes(ids[..., 1]), self.suffixes(ids[..., 2]))
        states = self.project(self._drop(torch.cat((*parts, self.layout(layout)), dim=-1)))
        real = (torch.arange(ids.shape[1], device=ids.device) < lengths[:, None]).to(states.dtype)
        cos, sin = (part.to(states.dtype) for part in _rotation(layout))
        for block in self.blocks:
            if isinstance(block, _Attention):
                states = states + block(states, real, cos, sin)
            elif isinstance(block, _Convolution):
                states = states + self._drop(block(states, real))
            else:
                states = states + self._drop(block(states))
        logits: Tensor = self.head(self.norm(states))
        return logits

    def _drop(self, states: Tensor) -> Tensor:
        if not self.training or not self._dropout:
            return states
        # Several times faster on a CPU than torch's own dropout, which draws doubles.
        kept = torch.rand_like(states).ge_(self._dropout).div_(1 - self._dropout)
        return states * kept

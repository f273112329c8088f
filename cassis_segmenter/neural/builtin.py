"""The built-in architecture: a small transformer with convolutions between its layers."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cassis_segmenter.neural.network import Inputs, Network, dropout, forget
from cassis_segmenter.segment import layout as features
from cassis_segmenter.segment.lines import NEW_LINE
from cassis_segmenter.segment.words import AFFIX_BUCKETS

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


class _Places:
    """Where the rows of a batch stand. The blocks see them as one matrix [rows, size], on which
    ONNX Runtime fuses a linear layer with its bias and activation."""

    def __init__(self, layout: Tensor, lengths: Tensor, dtype: torch.dtype) -> None:
        self.windows, self.width = layout.shape[:2]
        self._lengths = lengths[:, None]
        self._place = torch.arange(self.width, device=layout.device)
        self._mask = ((self._place >= self._lengths).to(dtype) * -1e4)[:, None, None, :]
        # Rotary positions [windows, width, half a head]: some turn by token, the others by line.
        line = (layout[..., features.GAP_BEFORE].int() >= NEW_LINE).int().cumsum(1).float()
        halves = 0.5 ** torch.arange(10, device=layout.device, dtype=torch.float32)
        by_token = (self._place[:, None] + 1).float() * 1.5 * halves
        by_line = line[..., None] * 2 * halves[:6]
        angles = torch.cat((by_token.expand(self.windows, -1, -1), by_line), dim=-1)
        self._cos, self._sin = angles.cos().to(dtype), angles.sin().to(dtype)

    def neighbours(self, reach: int) -> Tensor:
        """For each row, 1 + the rows `reach` before, at and after it, or 0 outside its window."""
        device = self._place.device
        place = self._place[:, None] + torch.arange(-reach, reach + 1, reach, device=device)
        first = torch.arange(self.windows, device=device)[:, None, None] * self.width + 1
        return ((first + place) * ((place >= 0) & (place < self._lengths[..., None]))).flatten()

    def attend(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        """Attention within each window, from three [rows, size] to one."""
        size = query.shape[1]
        parts = [part.view(self.windows, self.width, size) for part in (query, key, value)]
        attend = self._attend_in_onnx if torch.onnx.is_in_onnx_export() else self._attend
        return attend(*parts).reshape(-1, size)

    def _attend(self, *parts: Tensor) -> Tensor:
        query, key, value = (p.view(*p.shape[:2], -1, _HEAD_SIZE).transpose(1, 2) for p in parts)
        cos, sin = self._cos[:, None], self._sin[:, None]

        def rotated(heads: Tensor) -> Tensor:
            left, right = heads.chunk(2, dim=-1)
            return torch.cat((left * cos - right * sin, right * cos + left * sin), dim=-1)

        query, key = rotated(query), rotated(key)
        if query.is_cpu and query.dtype == torch.bfloat16:  # there, fused is three times slower
            scores = (query * _HEAD_SIZE**-0.5) @ key.transpose(2, 3)
            mixed: Tensor = scores.add_(self._mask).softmax(-1) @ value
        else:
            mixed = functional.scaled_dot_product_attention(query, key, value, attn_mask=self._mask)
        return mixed.transpose(1, 2)

    def _attend_in_onnx(self, *parts: Tensor) -> Tensor:
        """The same, as ONNX's fused operators."""
        heads = parts[0].shape[2] // _HEAD_SIZE
        query, key = (
            torch.onnx.ops.rotary_embedding(part, self._cos, self._sin, num_heads=heads)
            for part in parts[:2]
        )
        mask = self._mask.expand(-1, -1, self.width, -1)
        return torch.onnx.ops.attention(
            query, key, parts[2], mask, q_num_heads=heads, kv_num_heads=heads
        )[0]


class _Convolution(nn.Module):
    """Mixes each token with the two that are `reach` tokens away."""

    def __init__(self, width: int, reach: int) -> None:
        super().__init__()
        self._reach = reach
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Linear(3 * width, width)

    def forward(self, states: Tensor, places: _Places) -> Tensor:
        rows = torch.cat((states.new_zeros(1, states.shape[1]), self.norm(states)))
        gathered = rows.index_select(0, places.neighbours(self._reach))
        return functional.relu(self.mix(gathered.view(-1, self.mix.in_features)))


class _Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))

    def forward(self, states: Tensor, places: _Places) -> Tensor:
        states = self.norm(states)
        mixed = places.attend(self.query(states), self.key(states), self.value(states))
        output: Tensor = self.out(mixed)
        return output


def _feed_forward(width: int) -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
    )


class BuiltinNetwork(Network):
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

    def states(self, inputs: Inputs) -> Tensor:
        ids, layout, lengths = inputs
        words = forget(ids[..., 0], self._dropout / 2, self.training)
        parts = (self.words(words), self.prefixes(ids[..., 1]), self.suffixes(ids[..., 2]))
        embedded = torch.cat((*parts, self.layout(layout)), dim=-1).flatten(0, 1)
        states = self.project(self._drop(embedded))
        places = _Places(layout, lengths, states.dtype)
        for block in self.blocks:
            if isinstance(block, _Attention):
                states = states + block(states, places)
            elif isinstance(block, _Convolution):
                states = states + self._drop(block(states, places))
            else:
                states = states + self._drop(block(states))
        normalised: Tensor = self.norm(states)
        return normalised

    def _drop(self, states: Tensor) -> Tensor:
        return dropout(states, self._dropout, self.training)

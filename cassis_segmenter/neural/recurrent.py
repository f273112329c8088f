"""Bidirectional recurrent layers that padding does not reach, in torch and in ONNX."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

# torch's layer, and where ONNX's gates stand among torch's.
_KINDS = {"rnn": (nn.RNN, [0]), "gru": (nn.GRU, [1, 0, 2]), "lstm": (nn.LSTM, [0, 3, 1, 2])}


class _Recurrent(nn.Module):
    def __init__(self, kind: str, size: int, units: int) -> None:
        super().__init__()
        self._kind, self._units = kind, units
        self.layer = _KINDS[kind][0](size, units, batch_first=True)

    def forward(self, states: Tensor) -> Tensor:
        if torch.onnx.is_in_onnx_export():
            return self._in_onnx(states)
        if states.is_cuda:  # autocast would run cuDNN in float16, which needs loss scaling
            with torch.autocast("cuda", enabled=False):
                return cast(Tensor, self.layer(states.to(next(self.parameters()).dtype))[0])
        return cast(Tensor, self.layer(states)[0])

    def _in_onnx(self, states: Tensor) -> Tensor:
        """ONNX's own operator. The exporter would unroll the layer for one width."""

        def gates(name: str) -> Tensor:
            parts = getattr(self.layer, f"{name}_l0").split(self._units)
            return torch.cat([parts[index] for index in _KINDS[self._kind][1]])[None]

        bias = torch.cat((gates("bias_ih"), gates("bias_hh")), dim=1)
        output = torch.onnx.ops.symbolic(
            self._kind.upper(),
            (states.transpose(0, 1), gates("weight_ih"), gates("weight_hh"), bias),
            {"hidden_size": self._units}
            | ({"linear_before_reset": 1} if self._kind == "gru" else {}),
            dtype=states.dtype,
            shape=(states.shape[1], 1, states.shape[0], self._units),
        )
        return output[:, 0].transpose(0, 1)


def _delayed(states: Tensor, rows: int) -> Tensor:
    """Each row moved `rows` on, with zeros coming in."""
    place = torch.arange(states.shape[1], device=states.device) - rows + 1
    return functional.pad(states, (0, 0, 1, 0)).index_select(1, place.clamp(min=0))


class _QuasiRecurrent(nn.Module):
    """A QRNN (Bradbury et al., 2017): gates from two rows, and fo-pooling."""

    def __init__(self, size: int, units: int, longest: int) -> None:
        super().__init__()
        self.gates = nn.Linear(2 * size, 3 * units)
        self._doublings = (longest - 1).bit_length()

    def forward(self, states: Tensor) -> Tensor:
        new, kept, shown = self.gates(torch.cat((_delayed(states, 1), states), 2)).chunk(3, 2)
        kept = kept.sigmoid()
        cell = (1 - kept) * new.tanh()
        for step in range(self._doublings):  # cell += kept * the cell before, as a parallel scan
            cell, kept = cell + kept * _delayed(cell, 2**step), kept * _delayed(kept, 2**step)
        output: Tensor = shown.sigmoid() * cell
        return output


class Bidirectional(nn.Module):
    """[windows, width, size] to [windows, width, 2 * units], for widths up to `longest`."""

    def __init__(self, kind: str, size: int, units: int, longest: int) -> None:
        super().__init__()
        self.onward, self.back = (
            _QuasiRecurrent(size, units, longest)
            if kind == "qrnn"
            else _Recurrent(kind, size, units)
            for _ in range(2)
        )

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        windows, width = states.shape[:2]
        place = torch.arange(width, device=states.device)
        mirrored = torch.where(place < lengths[:, None], lengths[:, None] - 1 - place, place)
        rows = (mirrored + torch.arange(windows, device=states.device)[:, None] * width).flatten()

        def mirror(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, rows).view(windows, width, -1)

        return torch.cat((self.onward(states), mirror(self.back(mirror(states)))), dim=2)

"""Which optimizer moves which weights, and how fast."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

from cassis_segmenter.architectures import BUILTIN, PRETRAINED

_WARM_UP = 0.04


class _Muon(Optimizer):
    """Momentum with orthogonalised updates (Jordan et al., 2024), for hidden matrices.

    torch's own Muon computes in bfloat16, which most CPUs only emulate.
    """

    def __init__(self, weights: list[nn.Parameter], rate: float) -> None:
        super().__init__(weights, {"lr": rate})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.lerp_(weight.grad, 0.05)
            update = _orthogonal(weight.grad.lerp(momentum, 0.95))
            # Scaled to the size of an AdamW step, so that both take the same rate.
            size = 0.2 * max(weight.shape) ** 0.5
            weight.mul_(1 - 0.1 * group["lr"]).sub_(update, alpha=group["lr"] * size)


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (torch.linalg.matrix_norm(matrix) + 1e-7)
    for _ in range(5):  # Newton-Schulz
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix


def make_optimizers(network: nn.Module, architecture: str, rate: float) -> list[Optimizer]:
    """`rate` is the peak learning rate, or 0 for the architecture's default."""
    trained = {name: p for name, p in network.named_parameters() if p.requires_grad}
    optimizers: list[Optimizer]
    if architecture == BUILTIN:
        rate = rate or 4e-3
        hidden = [
            trained.pop(name)
            for name, weight in list(trained.items())
            if weight.ndim == 2 and {"blocks", "project"} & set(name.split("."))
        ]
        rest = AdamW(trained.values(), rate, betas=(0.9, 0.99), weight_decay=0.05, fused=True)
        optimizers = [_Muon(hidden, rate), rest]
    elif architecture == PRETRAINED:
        rate = rate or 3e-5
        known = [trained.pop(name) for name in list(trained) if "encoder" in name.split(".")]
        groups = [{"params": known}, {"params": list(trained.values()), "lr": 10 * rate}]
        optimizers = [AdamW(groups, rate, fused=True)]  # type: ignore[arg-type]
    else:
        optimizers = [AdamW(trained.values(), rate or 3e-3, weight_decay=0.01, fused=True)]
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["peak"] = group["lr"]
    return optimizers


def set_rates(optimizers: list[Optimizer], progress: float) -> None:
    """A short warm-up, then a straight line to zero as `progress` goes from 0 to 1."""
    share = min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * share

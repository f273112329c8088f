"""The state of a training run in one safetensors file, so that it can be resumed."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.optim import Optimizer

from cassis_segmenter.errors import OptionError
from cassis_segmenter.files import write_atomically

CHECKPOINT_FILE = "checkpoint.safetensors"


def weights_of(network: nn.Module) -> dict[str, Tensor]:
    """A copy of the weights, on the CPU."""
    state = network.state_dict()
    return {name: value.detach().to("cpu", copy=True).contiguous() for name, value in state.items()}


@dataclass
class Run:
    """`identity` changes with the recipe and the data. `best` is the weights of the best epoch."""

    identity: str
    network: nn.Module
    optimizers: list[Optimizer]
    epoch: int = 0
    step: int = 0
    best_score: float = -1.0
    best_epoch: int = 0
    best: dict[str, Tensor] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        groups = {"network": weights_of(self.network), "best": self.best}
        for number, optimizer in enumerate(self.optimizers):
            for index, state in optimizer.state_dict()["state"].items():
                groups[f"optimizer {number} {index}"] = state
        tensors = {
            f"{group}/{name}": value.cpu().contiguous()
            for group, values in groups.items()
            for name, value in values.items()
        }
        position = json.dumps(
            [self.identity, self.epoch, self.step, self.best_score, self.best_epoch]
        )
        write_atomically(path, save(tensors, {"position": position}))

    def resume(self, path: Path) -> None:
        with safe_open(path, "pt") as stored:
            identity, self.epoch, self.step, self.best_score, self.best_epoch = json.loads(
                stored.metadata()["position"]
            )
        if identity != self.identity:
            raise OptionError(
                f"{path} is from a run with other settings or data; delete it to start afresh, "
                "or choose another output folder"
            )
        groups: defaultdict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, value in load_file(path).items():
            group, _, name = key.partition("/")
            groups[group][name] = value.clone()
        self.network.load_state_dict(groups.pop("network"))
        self.best = groups.pop("best", {})
        for number, optimizer in enumerate(self.optimizers):
            prefix = f"optimizer {number} "
            state = {int(k.removeprefix(prefix)): v for k, v in groups.items() if prefix in k}
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})

"""The GPU path. It also runs on the CPU, for training and for tests."""

import numpy as np
import torch
from torch import nn

from cassis_segmenter.errors import DeviceError
from cassis_segmenter.segment.arrays import Floats, Ints
from cassis_segmenter.segment.encoding import Batch


class TorchTagger:
    """Runs a network that is already on `device`, in at most `rows` rows at a time.

    GPU kernels are chosen by shape and differ in rounding. With `fixed_shapes`, every run of one
    width has the same number of windows, so a window's scores do not depend on its company.
    """

    def __init__(
        self, network: nn.Module, device: torch.device, *, rows: int, fixed_shapes: bool
    ) -> None:
        self._network, self._device = network, device
        self._rows, self._fixed_shapes = rows, fixed_shapes
        self.width_step = 64 if device.type == "cuda" else 16

    @classmethod
    def for_inference(cls, network: nn.Module, device: torch.device) -> "TorchTagger":
        on_gpu = device.type == "cuda"
        network = network.to(device, torch.float16 if on_gpu else torch.float32).eval()
        return cls(network, device, rows=16384 if on_gpu else 1024, fixed_shapes=True)

    def score(self, batch: Batch) -> Floats:
        while True:
            count = max(1, self._rows // batch.ids.shape[1])
            try:
                return self._score(batch, count)
            except torch.OutOfMemoryError:
                if count == 1:
                    raise DeviceError(
                        f"{self._device} has no memory for even one window; free some, or use "
                        "--device cpu"
                    ) from None
            self._rows //= 2
            torch.cuda.empty_cache()

    @torch.inference_mode()
    def _score(self, batch: Batch, count: int) -> Floats:
        def sent(values: Ints) -> torch.Tensor:
            if self._fixed_shapes and len(values) < count:
                values = np.concatenate((values, values[-1:].repeat(count - len(values), axis=0)))
            tensor = torch.from_numpy(values)
            if self._device.type == "cuda":
                tensor = tensor.pin_memory()
            return tensor.to(self._device, non_blocking=True)

        total = len(batch.lengths)
        parts = (batch.part(start, count) for start in range(0, total, count))
        logits = [self._network(sent(p.ids), sent(p.layout), sent(p.lengths)) for p in parts]
        return torch.cat(logits)[:total].float().cpu().numpy()

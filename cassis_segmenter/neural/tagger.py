"""The GPU path. It also runs on the CPU, for tests and for scoring during training."""

import threading

import torch
from torch import Tensor, nn

from cassis_segmenter.errors import DeviceError
from cassis_segmenter.neural.builtin import BuiltinNetwork
from cassis_segmenter.segment.arrays import Floats
from cassis_segmenter.segment.encoding import Batch

_GPU_ROWS, _CPU_ROWS = 16384, 1024


class _Shape:
    """Input buffers of one fixed shape, and the network's run on them."""

    def __init__(self, network: nn.Module, like: list[Tensor], count: int, device: torch.device):
        self._network = network
        self._inputs = [
            torch.zeros(count, *each.shape[1:], dtype=each.dtype, device=device) for each in like
        ]
        self._inputs[-1].fill_(1)  # the lengths
        self._graph: tuple[torch.cuda.CUDAGraph, Tensor] | None = None

    def record(self) -> None:
        """Capture the run as a CUDA graph, so that its many small kernels cost one launch."""
        side = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            for _ in range(2):  # lets the libraries choose kernels and allocate beforehand
                self._network(*self._inputs)
        torch.cuda.current_stream().wait_stream(side)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, capture_error_mode="thread_local"):
            logits = self._network(*self._inputs)
        self._graph = graph, logits

    def run(self, part: list[Tensor]) -> Tensor:
        """Windows beyond `part` keep their old values, which touch no other window."""
        count = len(part[0])
        for buffer, values in zip(self._inputs, part, strict=True):
            buffer[:count].copy_(values, non_blocking=True)
        if self._graph is None:
            logits: Tensor = self._network(*self._inputs)
        else:
            graph, logits = self._graph
            graph.replay()
        return logits[:count].to(torch.float32, copy=True)


class TorchTagger:
    """Runs a network that is already on `device`, about `rows` rows at a time.

    GPU kernels are chosen by shape and differ in rounding. So every run of one width has the same
    number of windows, and a window's scores do not depend on its company.
    """

    def __init__(
        self, network: nn.Module, device: torch.device, *, rows: int, graphs: bool = False
    ) -> None:
        self._network, self._device = network.eval(), device
        self._rows, self._graphs = rows, graphs
        self._on_gpu = device.type == "cuda"
        self.width_step = 64 if self._on_gpu else 16
        self._shapes: dict[int, _Shape] = {}
        self._lock = threading.Lock()

    @classmethod
    def for_inference(cls, network: nn.Module, device: torch.device) -> "TorchTagger":
        if device.type != "cuda":
            return cls(network, device, rows=_CPU_ROWS)
        # A pretrained encoder's kernels are long enough to hide their launches.
        small = any(isinstance(part, BuiltinNetwork) for part in network.modules())
        return cls(network.to(device, torch.float16), device, rows=_GPU_ROWS, graphs=small)

    def score(self, batch: Batch) -> Floats:
        with self._lock, torch.cuda.device(self._device if self._on_gpu else -1):
            while True:
                count = max(1, self._rows // batch.ids.shape[1])
                try:
                    return self._score(batch, count)
                except torch.OutOfMemoryError:
                    if count == 1:
                        raise DeviceError(
                            f"{self._device} has no memory for even one window; free some, or "
                            "use --device cpu"
                        ) from None
                self._rows //= 2
                self._shapes.clear()
                torch.cuda.empty_cache()

    @torch.inference_mode()
    def _score(self, batch: Batch, count: int) -> Floats:
        """Copies in and runs are only queued. The one copy back waits for them all."""
        inputs = [torch.from_numpy(each) for each in (batch.ids, batch.layout, batch.lengths)]
        if self._on_gpu:
            inputs = [each.pin_memory() for each in inputs]
        width = batch.ids.shape[1]
        if width not in self._shapes:
            shape = _Shape(self._network, inputs, count, self._device)
            if self._graphs:
                shape.record()
            self._shapes[width] = shape
        parts = zip(*(each.split(count) for each in inputs), strict=True)  # type: ignore[no-untyped-call]
        return torch.cat([self._shapes[width].run(list(part)) for part in parts]).cpu().numpy()

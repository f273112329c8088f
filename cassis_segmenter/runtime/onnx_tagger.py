"""The CPU path."""

from pathlib import Path

import numpy as np
import onnxruntime

from cassis_segmenter.segment.arrays import Floats
from cassis_segmenter.segment.encoding import Batch

# More rows than this at once no longer fit the processor's cache, and run slower.
_ROWS_PER_RUN = 1536


class OnnxTagger:
    width_step = 16

    def __init__(self, path: Path, threads: int = 1, *, singly: bool = False) -> None:
        """`singly` runs one window at a time, for layers whose rounding depends on the batch."""
        self._rows = 0 if singly else _ROWS_PER_RUN
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.inter_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            str(path),
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # slower than its parts on a CPU
        )
        self._inputs = [node.name for node in self._session.get_inputs()]

    def score(self, batch: Batch) -> Floats:
        count = max(1, self._rows // batch.ids.shape[1])
        parts = (batch.part(start, count) for start in range(0, len(batch.lengths), count))
        return np.concatenate(
            [
                self._session.run(None, {name: getattr(part, name) for name in self._inputs})[0]
                for part in parts
            ]
        )

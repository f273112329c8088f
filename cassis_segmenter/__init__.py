"""Neural sentence segmentation of clinical notes for UIMA, cTAKES and DKPro.

The names in `__all__` are the public API. Every submodule is internal.
"""

import os
from typing import TYPE_CHECKING, Any

from cassis_segmenter.document import Segmentation, Span
from cassis_segmenter.errors import SegmenterError

if TYPE_CHECKING:
    from cassis_segmenter.segmenter import Segmenter

__all__ = ["Segmentation", "Segmenter", "SegmenterError", "Span"]

# ONNX Runtime reports usage over the network unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` loads no numeric library.
    if name == "Segmenter":
        from cassis_segmenter.segmenter import Segmenter

        return Segmenter
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

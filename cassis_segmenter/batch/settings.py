"""Everything that decides a result, in a form that can be sent to another process."""

import hashlib
from dataclasses import astuple, dataclass
from pathlib import Path

from cassis_segmenter.batch.folders import Route
from cassis_segmenter.runtime.folder import ONNX_FILE, WEIGHTS_FILE, find_model
from cassis_segmenter.segment.encoding import Tagger
from cassis_segmenter.segment.engine import Engine
from cassis_segmenter.segmenter import load_engine
from cassis_segmenter.uima.options import Options


@dataclass(frozen=True, kw_only=True)
class Model:
    """`device` is from `choose_device`."""

    name: str | Path
    device: str = "cpu"
    window: str = "stride"
    batch_size: int | None = None

    def load(self, tagger: Tagger | None = None) -> Engine:
        return load_engine(
            self.name,
            device=self.device,
            window=self.window,
            batch_size=self.batch_size,
            tagger=tagger,
        )


@dataclass(frozen=True)
class Orders:
    route: Route
    model: Model
    options: Options


def fingerprint(model: Model, options: Options) -> bytes:
    """Differs whenever the same file could get another result. A model counts by its content."""
    from importlib.metadata import version

    chosen = [list(each) if isinstance(each, tuple) else each for each in astuple(options)]
    facts = (version("cassis-segment"), model.device == "cpu", model.window, chosen)
    digest = hashlib.sha256(repr(facts).encode())
    folder = find_model(model.name)
    for pattern in ("*.json", ONNX_FILE + "*", WEIGHTS_FILE):
        for path in sorted(folder.glob(pattern)):
            with path.open("rb") as file:
                while block := file.read(2**20):
                    digest.update(block)
    return digest.digest()

"""The Python API."""

import ctypes
import importlib.util
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from cassis_segmenter.architectures import BUILTIN, PRETRAINED
from cassis_segmenter.document import Segmentation
from cassis_segmenter.errors import (
    DeviceError,
    ModelError,
    OptionError,
    SegmenterError,
    describe,
    needs_extra,
)
from cassis_segmenter.runtime.folder import ONNX_FILE, ModelConfig, find_model, load_encoder
from cassis_segmenter.segment.encoding import Tagger
from cassis_segmenter.segment.engine import Engine
from cassis_segmenter.segment.windows import WALKS
from cassis_segmenter.uima.options import Existing, Options, Profile, Tables

if TYPE_CHECKING:
    from cassis import Cas


class Segmenter:
    """A loaded model. Make one with `Segmenter.load`; threads may share it."""

    def __init__(self, engine: Engine, device: str) -> None:
        self._engine, self._device = engine, device

    @classmethod
    def load(
        cls,
        model: str | Path = "clinical",
        *,
        device: str = "auto",
        window: Literal["stride", "paper"] = "stride",
        batch_size: int | None = None,
    ) -> "Segmenter":
        """Load a bundled name, a model folder or a hub id.

        `device` is "auto", "cpu", "cuda" or "cuda:N". `batch_size` is how many documents are worked
        on together; it changes speed and memory, never a result.
        """
        device = choose_device(device)
        return cls(load_engine(model, device=device, window=window, batch_size=batch_size), device)

    @property
    def device(self) -> str:
        """Where the model runs: "cpu" or "cuda:N"."""
        return self._device

    def segment(self, text: str) -> Segmentation:
        """The sentences and non-sentences of one text, in code points."""
        return next(self._engine.run([text]))

    def segment_many(self, texts: Iterable[str]) -> Iterator[Segmentation]:
        """Segment a stream of any length, lazily, in batches and in order."""
        if isinstance(texts, str):
            raise TypeError("segment_many takes several texts; use segment for one")
        return self._engine.run(texts)

    def annotate(
        self,
        cas: "Cas",
        *,
        profile: Profile = "auto",
        sentence_type: str | None = None,
        views: Sequence[str] = (),
        skip_segments: Sequence[str] = (),
        tables: Tables = "rows",
        existing: Existing = "replace",
        non_sentences: bool = True,
    ) -> None:
        """Annotate a `cassis.Cas` in place, as `cassis-segment annotate` does a file.

        Types that its type system lacks are added.
        """
        from cassis_segmenter.uima.annotator import Job
        from cassis_segmenter.uima.memory import MemoryCas

        options = Options(
            profile=profile,
            sentence_type=sentence_type,
            views=views,
            skip_segments=skip_segments,
            tables=tables,
            existing=existing,
            non_sentences=non_sentences,
        )
        wrapped = MemoryCas(cas)
        job = Job(wrapped, options)
        results = list(self.segment_many(job.texts))
        wrapped.declare(job.types)
        job.apply(results)


def choose_device(name: str) -> str:
    """Either "cpu" or "cuda:N". Without an NVIDIA driver, `auto` does not import torch."""
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", name):
        raise DeviceError(f"there is no device {name!r}: use auto, cpu, cuda or cuda:N")
    if name == "cpu" or (name == "auto" and not (has_driver() and _has_torch())):
        return "cpu"
    with needs_extra("torch", "Running on a GPU"):
        from cassis_segmenter.neural.devices import torch_device
    return str(torch_device(name))


def has_driver() -> bool:
    """Whether an NVIDIA driver is installed."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


def _has_torch() -> bool:
    return all(map(importlib.util.find_spec, ("torch", "safetensors")))


def load_engine(
    model: str | Path,
    *,
    device: str,
    window: str,
    batch_size: int | None,
    tagger: Tagger | None = None,
) -> Engine:
    """`device` is from `choose_device`. With a `tagger`, the network itself is not loaded."""
    if window not in WALKS:
        raise OptionError(f"window must be one of {', '.join(WALKS)}")
    if batch_size is not None and batch_size < 1:
        raise OptionError("the batch size must be at least 1")
    folder = find_model(model)
    config = ModelConfig.load(folder)
    with _loading(folder):
        encoder = load_encoder(folder, config)
    return Engine(
        encoder=encoder,
        tagger=config.decoded(tagger or load_tagger(folder, device)),
        window_size=config.window_size,
        walk=window,
        batch_size=batch_size or (32 if device == "cpu" else 512),
    )


def load_tagger(model: str | Path, device: str) -> Tagger:
    """`device` is from `choose_device`."""
    folder = find_model(model)
    config = ModelConfig.load(folder)
    if device == "cpu":
        from cassis_segmenter.runtime.onnx_tagger import OnnxTagger

        # The other networks are too small to gain from threads.
        threads = (os.cpu_count() or 1) if config.architecture == PRETRAINED else 1
        singly = config.architecture not in (BUILTIN, PRETRAINED)
        with _loading(folder):
            return OnnxTagger(folder / ONNX_FILE, threads, singly=singly)
    with _loading(folder), needs_extra("torch", "Running on a GPU"):
        from cassis_segmenter.neural.devices import torch_device
        from cassis_segmenter.neural.storage import load_network
        from cassis_segmenter.neural.tagger import TorchTagger

        return TorchTagger.for_inference(load_network(folder, config), torch_device(device))


@contextmanager
def _loading(folder: Path) -> Iterator[None]:
    try:
        yield
    except SegmenterError:
        raise
    except Exception as error:
        cause = describe(error) if isinstance(error, OSError) else type(error).__name__
        raise ModelError(f"cannot load the model in {folder}: {cause}") from error

"""Networks to and from model folders."""

import contextlib
import io
import logging
import warnings
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import nn

from cassis_segmenter.neural.checkpoint import weights_of
from cassis_segmenter.neural.models import Model, build_network
from cassis_segmenter.neural.network import Network
from cassis_segmenter.runtime.folder import ONNX_FILE, WEIGHTS_FILE, ModelConfig, load_encoder
from cassis_segmenter.segment.encoding import Batch


def load_network(folder: Path, config: ModelConfig, dropout: float = 0.0) -> Network:
    network = build_network(config, dropout)
    network.load_state_dict(load_file(folder / WEIGHTS_FILE))
    return network.eval()


def load_model(folder: Path, dropout: float = 0.0) -> Model:
    """`dropout` is for training on."""
    config = ModelConfig.load(folder)
    return Model(load_network(folder, config, dropout), load_encoder(folder, config), config)


def save_model(folder: Path, model: Model) -> None:
    """Write a model folder. The config comes last, so a folder that has one is whole."""
    folder.mkdir(parents=True, exist_ok=True)
    network, config = model.network.cpu().eval(), model.config
    model.encoder.save(folder)
    (folder / WEIGHTS_FILE).write_bytes(save(weights_of(network)))
    window = model.encoder.encode("One two. " * 8).window(0, min(12, config.window_size - 1))
    _export(network, Batch.of([window] * 3, window.length + 1), folder / ONNX_FILE)
    config.save(folder)


def _export(network: nn.Module, sample: Batch, path: Path) -> None:
    inputs = tuple(map(torch.from_numpy, (sample.ids, sample.layout, sample.lengths)))
    free = torch.export.Dim.DYNAMIC
    for name in ("torch.onnx", "onnxscript"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            network,
            inputs,
            input_names=["ids", "layout", "lengths"],
            output_names=["logits"],
            dynamic_shapes=({0: free, 1: free}, {0: free, 1: free}, {0: free}),
            opset_version=23,
            dynamo=True,
        )
    assert program is not None
    # The exporter notes each node's stack trace, with the paths of this machine.
    graph = program.model.graph
    graph.metadata_props.clear()
    for node in graph.all_nodes():
        node.metadata_props.clear()
    program.save(path)

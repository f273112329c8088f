"""Networks to and from model folders."""

import contextlib
import io
import logging
import warnings
from pathlib import Path
from typing import Protocol

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from cassis_segmenter.neural.builtin import BuiltinNetwork
from cassis_segmenter.runtime.folder import ONNX_FILE, WEIGHTS_FILE, ModelConfig
from cassis_segmenter.segment.encoding import Batch, TextEncoder


class StoredEncoder(TextEncoder, Protocol):
    def save(self, folder: Path) -> None: ...


def weights_of(network: nn.Module) -> dict[str, Tensor]:
    """A copy of the weights, on the CPU."""
    state = network.state_dict()
    return {name: value.detach().to("cpu", copy=True).contiguous() for name, value in state.items()}


def load_network(folder: Path, config: ModelConfig) -> nn.Module:
    network: nn.Module
    if config.architecture == "builtin":
        network = BuiltinNetwork(**config.network)
    else:
        from cassis_segmenter.neural.pretrained import PretrainedNetwork

        network = PretrainedNetwork(**config.network)
    network.load_state_dict(load_file(folder / WEIGHTS_FILE))
    return network.eval()


def save_model(
    folder: Path, network: nn.Module, encoder: StoredEncoder, config: ModelConfig
) -> None:
    """Write a model folder. The config comes last, so a folder that has one is whole."""
    folder.mkdir(parents=True, exist_ok=True)
    network = network.cpu().eval()
    encoder.save(folder)
    (folder / WEIGHTS_FILE).write_bytes(save(weights_of(network)))
    window = encoder.encode("One two. " * 8).window(0, min(12, config.window_size - 1))
    _export(network, Batch.of([window] * 3, window.length + 1), folder / ONNX_FILE)
    config.save(folder)


def _export(network: nn.Module, sample: Batch, path: Path) -> None:
    inputs = tuple(map(torch.from_numpy, (sample.ids, sample.layout, sample.lengths)))
    free = torch.export.Dim.DYNAMIC
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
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

"""A model in memory, and the one that a recipe starts from."""

from dataclasses import dataclass, replace
from typing import Any

import torch

from cassis_segmenter.architectures import (
    BUILTIN,
    CHAR_LOGISTIC,
    CHAR_LSTM,
    PRETRAINED,
    WORD_SEQUENCE,
)
from cassis_segmenter.corpus.recipe import Recipe
from cassis_segmenter.errors import InputError
from cassis_segmenter.neural.builtin import BuiltinNetwork
from cassis_segmenter.neural.characters import CharacterNetwork, LogisticNetwork
from cassis_segmenter.neural.network import Network, StackedNetwork
from cassis_segmenter.neural.sequence import SequenceNetwork
from cassis_segmenter.neural.tagger import TorchTagger
from cassis_segmenter.neural.vectors import load_vectors
from cassis_segmenter.runtime.folder import SPELLERS, ModelConfig, StoredEncoder
from cassis_segmenter.segment.engine import Engine
from cassis_segmenter.segment.words import WordEncoder

_NETWORKS: dict[str, type[Network]] = {
    BUILTIN: BuiltinNetwork,
    CHAR_LSTM: CharacterNetwork,
    CHAR_LOGISTIC: LogisticNetwork,
    WORD_SEQUENCE: SequenceNetwork,
}
_CPU_ROWS, _GPU_ROWS = 384, 8192


@dataclass(frozen=True)
class Model:
    network: Network
    encoder: StoredEncoder
    config: ModelConfig

    def engine(self) -> Engine:
        """Runs the network where it is, with torch."""
        device = self.network.head.weight.device
        rows = _GPU_ROWS if device.type == "cuda" else _CPU_ROWS
        tagger = self.config.decoded(TorchTagger(self.network, device, rows=rows))
        return Engine(encoder=self.encoder, tagger=tagger, window_size=self.config.window_size)

    def stacked(self) -> "Model":
        config = replace(self.config, stacked=self.config.stacked + 1)
        return Model(StackedNetwork(self.network), self.encoder, config)


def build_network(config: ModelConfig, dropout: float = 0.0) -> Network:
    """With new weights."""
    network: Network
    if config.architecture == PRETRAINED:
        from cassis_segmenter.neural.pretrained import PretrainedNetwork

        network = PretrainedNetwork(**config.network)
    else:
        network = _NETWORKS[config.architecture](**config.network, dropout=dropout)
    for _ in range(config.stacked):
        network = StackedNetwork(network)
    return network


def _from_pretrained(recipe: Recipe) -> Model:
    from cassis_segmenter.neural.pretrained import from_hub

    network, arguments, pieces, longest = from_hub(recipe.encoder, layout=recipe.layout)
    if recipe.frozen_layers:
        network.freeze(recipe.frozen_layers)
    size = min(recipe.window_size or 510, longest)
    config = ModelConfig(architecture=PRETRAINED, window_size=size, network=arguments)
    return Model(network, pieces, config)


def new_model(recipe: Recipe, texts: list[str]) -> Model:
    """The untrained model of a recipe. `texts` give it its vocabulary."""
    kind, size, vectors = recipe.encoder, recipe.window_size or 192, None
    if kind not in _NETWORKS:
        return _from_pretrained(recipe)
    if recipe.vectors:
        words, vectors = load_vectors(recipe.vectors, texts, recipe.vocabulary, recipe.vector_size)
    else:
        words = WordEncoder.fit(texts, 0 if kind == CHAR_LOGISTIC else recipe.vocabulary)
    if kind == WORD_SEQUENCE and len(words) == 1:
        raise InputError(f"{kind} needs vectors, or words that occur in two or more documents")
    with_vectors = {
        "vocabulary": len(words),
        "vector_size": recipe.vector_size if vectors is None else vectors.shape[1],
        "frozen": vectors is not None,
        "units": recipe.units,
    }
    blocks = {name: getattr(recipe, name) for name in ("filters", "recurrent", "attention")}
    arguments: dict[str, dict[str, Any]] = {
        BUILTIN: {"vocabulary": len(words), "width": recipe.width, "blocks": recipe.blocks},
        CHAR_LSTM: with_vectors,
        CHAR_LOGISTIC: {},
        WORD_SEQUENCE: with_vectors | blocks | {"longest": size},
    }
    config = ModelConfig(architecture=kind, window_size=size, network=arguments[kind])
    if recipe.crf:
        config = replace(config, transitions=[[0.0] * 3] * 3, decoding=recipe.decoding)
    network = build_network(config, recipe.dropout)
    if vectors is not None:
        with torch.no_grad():
            network.get_parameter("words.weight").copy_(vectors)
    return Model(network, SPELLERS[kind](words) if kind in SPELLERS else words, config)

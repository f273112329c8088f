"""A Hugging Face encoder as a tagger, with layout added to its input embeddings."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from cassis_segmenter.errors import ModelError
from cassis_segmenter.neural.builtin import LayoutEmbedding
from cassis_segmenter.neural.network import Inputs, Network
from cassis_segmenter.segment.pieces import PieceEncoder


class PretrainedNetwork(Network):
    """`opening` and `closing` are the ids that the encoder expects around a text."""

    def __init__(
        self, *, encoder: dict[str, Any], opening: int, closing: int, layout: bool
    ) -> None:
        super().__init__()
        self.encoder = AutoModel.from_config(  # type: ignore[no-untyped-call]
            AutoConfig.for_model(**encoder), dtype=torch.float32
        )
        if getattr(self.encoder, "pooler", None) is not None:
            self.encoder.pooler = None
        self._opening, self._closing = opening, closing
        self.layout: nn.Module | None = None
        if layout:
            size = self.encoder.get_input_embeddings().embedding_dim
            project = nn.Linear(LayoutEmbedding.size, size, bias=False)
            nn.init.zeros_(project.weight)  # at first the encoder sees only what it knows
            self.layout = nn.Sequential(LayoutEmbedding(), project)
        self.head = nn.Linear(self.encoder.config.hidden_size, 3)

    def states(self, inputs: Inputs) -> Tensor:
        ids, layout, lengths = inputs
        pieces = functional.pad(ids[..., 0].long(), (1, 1), value=self._opening)
        place = torch.arange(pieces.shape[1], device=ids.device)
        last = lengths[:, None] + 1
        embedded = self.encoder.get_input_embeddings()(pieces.where(place != last, self._closing))
        if self.layout is not None:
            added = functional.pad(self.layout(layout), (0, 0, 1, 1))
            embedded = embedded + added * (place < last)[..., None]
        states = self.encoder(inputs_embeds=embedded, attention_mask=(place <= last).long())[0]
        inner: Tensor = states[:, 1:-1].flatten(0, 1)
        return inner

    def freeze(self, layers: int) -> None:
        """Stop training the embeddings and the lowest `layers` layers."""
        depth = self.encoder.config.num_hidden_layers
        for module in self.encoder.modules():
            if isinstance(module, nn.ModuleList) and len(module) == depth:
                module[:layers].requires_grad_(False)
        getattr(self.encoder, "embeddings", self.encoder.get_input_embeddings()).requires_grad_(
            False
        )


def download(name: str) -> tuple[Any, Any]:
    """The tokenizer and the model of a hub name or a folder."""
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        tokenizer = AutoTokenizer.from_pretrained(name)
        return tokenizer, AutoModel.from_pretrained(name, dtype=torch.float32)
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot load the encoder {name}: {error}") from None


def from_hub(
    name: str, *, layout: bool
) -> tuple[PretrainedNetwork, dict[str, Any], PieceEncoder, int]:
    """A network that starts from the encoder `name`, its arguments, its text encoder, and the
    most rows that it can read."""
    tokenizer, source = download(name)
    around = tokenizer("a")["input_ids"]
    pieces = PieceEncoder(tokenizer.backend_tokenizer)
    if len(pieces) > source.get_input_embeddings().num_embeddings:
        source.resize_token_embeddings(len(pieces))
    described = {key: value for key, value in source.config.to_dict().items() if key[0] != "_"}
    arguments = {
        "encoder": described,
        "opening": around[0],
        "closing": around[-1],
        "layout": layout,
    }
    network = PretrainedNetwork(**arguments)
    network.encoder.load_state_dict(source.state_dict(), strict=False)
    positions = getattr(source.config, "max_position_embeddings", 512)
    # RoBERTa numbers its positions from after the padding id.
    first = getattr(getattr(source, "embeddings", None), "padding_idx", -1) + 1
    return network, arguments, pieces, positions - first - 2

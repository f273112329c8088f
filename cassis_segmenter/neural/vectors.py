"""A vocabulary with frozen word vectors, from a vector file or a Hugging Face encoder."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from cassis_segmenter.corpus.vectors import Entries, read_vectors
from cassis_segmenter.errors import InputError
from cassis_segmenter.runtime.folder import HUB_PREFIX
from cassis_segmenter.segment.tokens import tokenize
from cassis_segmenter.segment.words import WordEncoder, word_hashes

_WORDS_AT_ONCE = 4096
_PIECES_FOR_AXES = 30000


def words_of(texts: Iterable[str]) -> list[str]:
    """The distinct tokens, in lower case and sorted."""
    words: set[str] = set()
    for text in texts:
        tokens = tokenize(text)
        edges = zip(tokens.begins.tolist(), tokens.ends.tolist(), strict=True)
        words.update(text[begin:end].lower() for begin, end in edges)
    return sorted(words)


def derive_vectors(encoder: str, words: list[str], extra: int, size: int) -> Entries:
    """Vectors for `words` and for the first `extra` words of the encoder's own vocabulary.

    A word's vector is the mean of its pieces' input embeddings, on their `size` principal axes.
    """
    from cassis_segmenter.neural.pretrained import download

    tokenizer, model = download(encoder)
    table = model.get_input_embeddings().weight.detach()
    mean = table[:_PIECES_FOR_AXES].mean(0)
    axes = torch.linalg.eigh(torch.cov(table[:_PIECES_FOR_AXES].T))[1].flip(1)[:, :size]
    own = (tokenizer.decode([piece]).strip() for piece in range(len(tokenizer)))
    for word in dict.fromkeys([*islice(filter(str.isalpha, own), extra), *words]):
        plain = word.encode(errors="replace").decode()
        if pieces := tokenizer(" " + plain[:100], add_special_tokens=False)["input_ids"]:
            yield word, ((table[pieces].mean(0) - mean) @ axes).numpy()


def load_vectors(name: str, texts: list[str], extra: int, size: int) -> tuple[WordEncoder, Tensor]:
    """The words of `texts` and the source's first `extra`, with a row each. Unknown is zero.

    `name` is a vector file, whose own size holds, an encoder's folder, or hf://OWNER/NAME.
    """
    words = words_of(texts)
    if name.startswith(HUB_PREFIX) or Path(name).is_dir():
        entries = derive_vectors(name.removeprefix(HUB_PREFIX), words, extra, size)
    else:
        entries = read_vectors(Path(name))
    wanted, kept = set(word_hashes(words)), dict[int, np.ndarray]()
    while part := list(islice(entries, _WORDS_AT_ONCE)):
        for key, (_, vector) in zip(word_hashes([word for word, _ in part]), part, strict=True):
            if key is not None and (key in wanted or len(kept) < extra):
                kept.setdefault(key, vector)  # of "the" and "The", the commoner comes first
    if not wanted & kept.keys():
        raise InputError(f"{name} has a vector for no word of the training text")
    table = torch.from_numpy(np.stack([kept[key] for key in sorted(kept)]))
    table /= 2 * table.square().mean().sqrt().clamp(min=1e-9)  # one scale, whatever the source
    return WordEncoder(kept), torch.nn.functional.pad(table, (0, 0, 1, 0))

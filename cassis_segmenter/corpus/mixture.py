"""What one epoch of a recipe reads."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from cassis_segmenter.corpus.augment import augment, excerpt, recombine, sections
from cassis_segmenter.corpus.generate import generate_section
from cassis_segmenter.corpus.gold import read_gold
from cassis_segmenter.corpus.jsonl import read_standoff, read_texts
from cassis_segmenter.corpus.narratives import read_narratives
from cassis_segmenter.corpus.pieces import to_example, to_pieces
from cassis_segmenter.corpus.recipe import Recipe, Source
from cassis_segmenter.document import Example, Segmentation
from cassis_segmenter.errors import InputError

Teacher = Callable[[Sequence[str]], Iterator[Segmentation]]

_TRUSTED_CONFIDENCE = 0.9
_SHINGLE_WORDS = 8
_DUPLICATE_SHARE = 0.1


def read_source(source: Source) -> list[Example]:
    path = Path(source.path)
    if source.self_train:
        return [Example(str(name), text, Segmentation()) for name, text in read_texts(path)]
    if source.format == "dnlt":
        return list(read_narratives(path))
    return list(read_standoff(path, Path(source.labels)) if source.labels else read_gold(path))


def _shingles(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[^\W\d_]+", text.lower())
    return set(zip(*(words[start:] for start in range(_SHINGLE_WORDS)), strict=False))


def without_near_duplicates(examples: list[Example], others: Sequence[Example]) -> list[Example]:
    """Drop examples that share over a tenth of their 8-word runs with `others`, or hold over a
    tenth of one of them."""
    each = [shingles for other in others if (shingles := _shingles(other.text))]
    known = set().union(*each)

    def distinct(example: Example) -> bool:
        own = _shingles(example.text)
        shared = own & known
        return not shared or (
            len(shared) <= _DUPLICATE_SHARE * len(own)
            and all(len(shared & other) <= _DUPLICATE_SHARE * len(other) for other in each)
        )

    return list(filter(distinct, examples))


def _taught(examples: list[Example], teacher: Teacher) -> Iterator[Example]:
    """The teacher's labels, with the spans it is unsure of left out of the loss."""
    for example, found in zip(examples, teacher([e.text for e in examples]), strict=True):
        sure = tuple(span for span in found.sentences if span.confidence >= _TRUSTED_CONFIDENCE)
        unsure = sorted({*found.sentences, *found.non_sentences} - set(sure))
        yield Example(example.id, example.text, Segmentation(sure), tuple(unsure))


@dataclass(frozen=True)
class Mixture:
    recipe: Recipe
    train: list[list[Example]]  # by source
    dev: list[list[Example]]

    @classmethod
    def read(cls, recipe: Recipe) -> "Mixture":
        dev = [read_source(source) for source in recipe.dev]
        kept_out = [example for source in recipe.keep_out for example in read_source(source)]
        train = []
        for source in recipe.train:
            others = kept_out + [e for part in dev for e in part] if source.self_train else kept_out
            examples = read_source(source)
            train.append(without_near_duplicates(examples, others) if others else examples)
        if not any(example.gold.sentences for part in train for example in part):
            raise InputError("there is no labelled sentence to train on")
        return cls(recipe, train, dev)

    def epoch(self, rng: Random, teacher: Teacher | None) -> Iterator[Example]:
        """Each source `weight` times, augmented afresh. Without a teacher, no unlabelled text."""
        pool = []
        for source, examples in zip(self.recipe.train, self.train, strict=True):
            whole, rest = divmod(round(source.weight * len(examples)), max(1, len(examples)))
            drawn = examples * whole + rng.sample(examples, rest)
            if source.self_train:
                drawn = list(_taught(drawn, teacher)) if teacher else []
            for example in drawn:
                if source.augment == "none":
                    yield example
                    continue
                pieces = to_pieces(example)
                if source.augment == "notes" and not source.self_train:
                    pool += sections(pieces)
                yield to_example(example.id, augment(pieces, source.augment, rng))
        for _ in range(self.recipe.generated):
            parts = [
                rng.choice(pool) if pool and rng.random() < 0.6 else generate_section(rng)
                for _ in range(rng.randint(1, 7))
            ]
            yield to_example("generated", augment(recombine(parts, rng), "notes", rng))
            for part in rng.sample(pool, min(2, len(pool))):
                yield to_example("excerpt", augment(excerpt(part, rng), "notes", rng))

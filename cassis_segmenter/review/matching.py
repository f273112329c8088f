"""Finding the gold for a note."""

from bisect import bisect_left
from collections.abc import Iterable

from cassis_segmenter.corpus.jsonl import fingerprint
from cassis_segmenter.document import Example, Segmentation, Span
from cassis_segmenter.review.copies import portable
from cassis_segmenter.review.findings import Note


class Gold:
    """A note's gold has its text, apart from white space. Among several, the id decides."""

    def __init__(self, examples: Iterable[Example]) -> None:
        self._by_text: dict[str, list[Example]] = {}
        self._ids: set[str] = set()
        for example in examples:
            if example.text.strip():
                self._by_text.setdefault(_key(example.text), []).append(example)
                self._ids.add(example.id)
        self._unmatched = set(self._by_text)

    @property
    def unmatched(self) -> int:
        """The number of documents whose text no note has had so far."""
        return sum(len(self._by_text[key]) for key in self._unmatched)

    def has_id(self, note: Note) -> bool:
        return note.id in self._ids

    def find(self, note: Note) -> Example | None:
        """With offsets into the note's own text."""
        key = _key(note.text)
        if not (examples := self._by_text.get(key)):
            return None
        self._unmatched.discard(key)
        example = max(examples, key=lambda each: (each.id == note.id, each.text == note.text))
        return example if example.text == note.text else _moved(example, note.text)


def _key(text: str) -> str:
    """A corrected copy of a note has the same key as the note."""
    return fingerprint("".join(portable(text).split()))


def _moved(example: Example, text: str) -> Example:
    old, new = (
        [at for at, character in enumerate(each) if not character.isspace()]
        for each in (example.text, text)
    )

    def move(spans: Iterable[Span]) -> tuple[Span, ...]:
        return tuple(
            Span(new[bisect_left(old, span.begin)], new[bisect_left(old, span.end) - 1] + 1)
            for span in spans
        )

    gold = Segmentation(move(example.gold.sentences), move(example.gold.non_sentences))
    return Example(example.id, text, gold, move(example.ignored))

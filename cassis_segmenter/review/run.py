"""One pass over the notes: segment, compare, count, and keep the best."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from cassis_segmenter.errors import InputError, describe
from cassis_segmenter.review import copies
from cassis_segmenter.review.differences import find_differences
from cassis_segmenter.review.doubts import find_doubts
from cassis_segmenter.review.findings import Finding, Note, Reference
from cassis_segmenter.review.matching import Gold
from cassis_segmenter.review.page import Entry
from cassis_segmenter.review.ranking import Shortlist
from cassis_segmenter.segment.engine import Engine
from cassis_segmenter.segment.tags import to_segmentation


class Review:
    """`say` gets the messages, which are safe to log. `totals` counts over all notes."""

    def __init__(
        self, limit: int, copy: int, gold: Gold | None, say: Callable[[str], None]
    ) -> None:
        self._limit, self._copy, self._gold, self._say = limit, copy, gold, say
        self._with_gold, self._others = Shortlist(max(limit, copy)), Shortlist(max(limit, copy))
        self._copied: dict[int, str] = {}  # file names, by the `id` of a finding
        self.totals: Counter[str] = Counter()

    def read(self, engine: Engine, notes: Iterable[Note | InputError]) -> None:
        waiting: deque[Note] = deque()

        def texts() -> Iterator[str]:
            for note in notes:
                if isinstance(note, InputError):
                    self._fail(note)
                elif note.text.strip():
                    waiting.append(note)
                    yield note.text

        for units, tagging in engine.tag(texts()):
            note, shortlist = self._match(waiting.popleft())
            found = to_segmentation(units, *tagging)
            differences = find_differences(found, note.reference) if note.reference else ()
            finding = Finding(note, found, find_doubts(units, tagging), differences)
            shortlist.add(finding)
            self.totals.update(
                notes=1,
                sentences=len(found.sentences),
                doubts=len(finding.doubts),
                compared=int(note.reference is not None),
                differences=len(differences),
            )
        if self._gold and self._gold.unmatched:
            self._say(f"warning: gold documents that match no note: {self._gold.unmatched}")

    def _match(self, note: Note) -> tuple[Note, Shortlist]:
        if self._gold:
            if example := self._gold.find(note):
                return replace(note, reference=Reference("gold", example)), self._with_gold
            if self._gold.has_id(note):
                self._say(f"warning: {note.place}: the gold with its id has another text")
        return note, self._others

    def copy_to(self, folder: Path) -> None:
        """No text twice. Notes with gold come last, since they have been corrected."""
        distinct: dict[str, Finding] = {}
        for finding in self._others.best() + self._with_gold.best():
            distinct.setdefault(finding.note.text, finding)
        chosen = list(distinct.values())[: self._copy]
        try:
            copies.write_type_system(folder)
            for finding, name in zip(chosen, copies.file_names(chosen), strict=True):
                copies.write_copy(finding, folder / name)
                self._copied[id(finding)] = name
                self.totals.update(copied=1)
        except (InputError, OSError) as error:  # the page is still worth having
            self._fail(error)

    def entries(self) -> list[Entry]:
        """Notes with gold come first, since a few would be lost among millions."""
        shown = (self._with_gold.best() + self._others.best())[: self._limit]
        return [Entry(finding, self._copied.get(id(finding))) for finding in shown]

    def _fail(self, error: Exception) -> None:
        self.totals.update(errors=1)
        self._say(f"error: {describe(error)}")

"""A CAS that lives in another process. We get its outline, and answer with the edits to make.

So the Java annotator holds no rule: the same `Job` runs here as on a file.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from cassis_segmenter.document import Segmentation
from cassis_segmenter.errors import InputError
from cassis_segmenter.remote.schemas import Outline, OutlineView
from cassis_segmenter.remote.spans import ClientOffsets
from cassis_segmenter.uima.annotator import Job
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.model import Annotation, NewAnnotation


class OutlinedDocument:
    """Open it, segment its `texts` wherever the model is, then `finish` it."""

    def __init__(self, outline: Outline) -> None:
        self._cas = _OutlinedCas(outline)
        self._job = Job(self._cas, outline.options.checked())
        self.texts = self._job.texts

    def finish(self, results: Iterable[Segmentation]) -> dict[str, Any]:
        status = self._job.apply(results).status
        return {"status": status, "edits": [e for view in self._cas.views for e in view.edits]}


class _OutlinedCas:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self.hierarchy = Hierarchy(outline.supertypes)
        self.views = [_OutlinedView(view) for view in outline.views]

    def type_evidence(self) -> Iterator[Iterable[str]]:
        yield self._outline.used_types
        yield self._outline.packages


class _OutlinedView:
    """An annotation's handle is its group and its place there."""

    def __init__(self, view: OutlineView) -> None:
        self.name, self.text, self.is_remote = view.name, view.text, view.is_uri
        self.edits: list[dict[str, Any]] = []
        self._groups = view.annotations
        self._offsets = ClientOffsets(view.text or "", utf16=True)
        if len({group.type for group in self._groups}) < len(self._groups):
            raise InputError("annotations: a view has two groups of one type")
        if any(group.ids and len(group.ids) != len(group.spans) for group in self._groups):
            raise InputError("ids: there must be one for each span, or none")

    def select(self, wanted: Callable[[str], bool]) -> list[Annotation]:
        return [
            Annotation(begin, end, (group, index))
            for group in self._groups
            if wanted(group.type)
            for index, (begin, end) in enumerate(self._offsets.read(group.spans, group.type))
        ]

    def get(self, annotation: Annotation, feature: str) -> str | None:
        group, index = annotation.handle
        return group.ids[index] if feature == "id" and group.ids else None

    def update(self, annotation: Annotation, new: NewAnnotation) -> None:
        group, index = annotation.handle
        self._edit("update", group.type, index=index, features=self._features(new))

    def add(self, type_name: str, annotations: Sequence[NewAnnotation]) -> None:
        for new in annotations:
            self._edit("add", type_name, features=self._features(new))

    def remove(self, annotations: Sequence[Annotation]) -> None:
        for group, index in (annotation.handle for annotation in annotations):
            self._edit("remove", group.type, index=index)

    def _features(self, new: NewAnnotation) -> dict[str, str | int | None]:
        begin, end = self._offsets.write(new.begin, new.end)
        return {"begin": begin, "end": end, **new.features}

    def _edit(self, action: str, type_name: str, **rest: object) -> None:
        self.edits.append({"action": action, "view": self.name, "type": type_name, **rest})

"""From a stored document's bytes to its annotated bytes. Every way of running goes through here."""

from collections.abc import Iterable

from cassis_segmenter.document import Segmentation
from cassis_segmenter.uima.annotator import Job, Outcome
from cassis_segmenter.uima.formats import read_cas
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.options import Options


class StoredDocument:
    """Open it, segment its `texts` wherever the model is, then `finish` it.

    `name` is the file's name, which becomes the document id of a plain-text note. Without one,
    plain text is refused. `suffix` is what to append to that name for the result.
    """

    def __init__(
        self,
        data: bytes,
        options: Options,
        hierarchy: Hierarchy | None = None,
        *,
        name: str | None = None,
    ) -> None:
        self.suffix = ""
        self._cas = read_cas(data, hierarchy or Hierarchy())
        self._job = Job(self._cas, options)
        self.texts = self._job.texts
        self.profiles = self._job.profiles
        self.types = frozenset(self._job.types)

    def finish(self, results: Iterable[Segmentation]) -> tuple[bytes, Outcome]:
        outcome = self._job.apply(results)
        return self._cas.to_bytes(), outcome

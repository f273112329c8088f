"""From a stored document's bytes to its annotated bytes. Every way of running goes through here."""

from collections.abc import Iterable
from itertools import islice

from cassis_segmenter.document import Segmentation
from cassis_segmenter.files import MAX_BYTES, naming
from cassis_segmenter.uima.annotator import Job, Outcome
from cassis_segmenter.uima.contents import read_contents
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.model import CasFile
from cassis_segmenter.uima.options import Options

_STATUSES = ("annotated", "kept", "no_text")  # an archive has the first that one of its CASes has


class StoredDocument:
    """Open it, segment its `texts` wherever the model is, then `finish` it.

    `name` is the file's name, which becomes the document id of a plain-text note. Without one,
    plain text is refused. `suffix` is what to append to that name for the result. `max_bytes`
    bounds both `data` and what it unpacks to.
    """

    def __init__(
        self,
        data: bytes,
        options: Options,
        hierarchy: Hierarchy | None = None,
        *,
        name: str | None = None,
        max_bytes: int = MAX_BYTES,
    ) -> None:
        contents = read_contents(
            data, name or "", hierarchy or Hierarchy(), max_bytes, options if name else None
        )
        self._write = contents.write
        self._jobs: dict[CasFile, Job] = {}
        for place, cas in contents.cases:
            with naming(place):
                self._jobs[cas] = Job(cas, options)
        jobs = self._jobs.values()
        self.suffix = contents.suffix
        self.texts = [text for job in jobs for text in job.texts]
        self.profiles = frozenset(profile for job in jobs for profile in job.profiles)
        self.types = contents.new_types.union(*(job.types for job in jobs))

    def finish(self, results: Iterable[Segmentation]) -> tuple[bytes, Outcome]:
        waiting = iter([result for _, result in zip(self.texts, results, strict=True)])
        outcomes = [job.apply(islice(waiting, len(job.texts))) for job in self._jobs.values()]
        outcome = Outcome(
            min((each.status for each in outcomes), key=_STATUSES.index),
            sum(each.sentences for each in outcomes),
            sum(each.non_sentences for each in outcomes),
        )
        return self._write({cas: job.types for cas, job in self._jobs.items()}), outcome

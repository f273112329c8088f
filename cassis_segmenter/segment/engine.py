"""Running the windows of many documents through a tagger together."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from cassis_segmenter.document import Segmentation
from cassis_segmenter.errors import DeviceError
from cassis_segmenter.segment.arrays import Floats
from cassis_segmenter.segment.encoding import Batch, Tagger, TextEncoder, Window
from cassis_segmenter.segment.tags import probabilities
from cassis_segmenter.segment.windows import WALKS, Walk

# Results come out in order, so short documents pile up behind a long one. These bound the pile
# (in batches) and the text that is held at once.
_WAITING_BATCHES = 4
_HELD_CHARACTERS = 4_000_000


class _Job:
    """A document on its way: `window` is what it waits for until `result` is there."""

    window: Window
    result: Segmentation | None = None

    def __init__(self, walk: Walk, characters: int) -> None:
        self.characters = characters
        self._walk = walk
        self.advance(None)

    def advance(self, chances: Floats | None) -> None:
        try:
            self.window = next(self._walk) if chances is None else self._walk.send(chances)
        except StopIteration as stop:
            self.result = stop.value


@dataclass(frozen=True, kw_only=True)
class Engine:
    encoder: TextEncoder
    tagger: Tagger
    window_size: int
    walk: str = "stride"
    batch_size: int = 64

    def run(self, texts: Iterable[str]) -> Iterator[Segmentation]:
        """Segment `texts` lazily and in order."""
        source = map(self._start, texts)
        queue: deque[_Job] = deque()
        active: list[_Job] = []
        held = 0
        while True:
            while (
                len(active) < self.batch_size
                and len(queue) < _WAITING_BATCHES * self.batch_size
                and held < _HELD_CHARACTERS
                and (job := next(source, None)) is not None
            ):
                queue.append(job)
                held += job.characters
                if job.result is None:
                    active.append(job)
            if not queue:
                return
            self._step(active)
            active = [job for job in active if job.result is None]
            while queue and (result := queue[0].result) is not None:
                held -= queue.popleft().characters
                yield result

    def _start(self, text: str) -> _Job:
        if not isinstance(text, str):
            raise TypeError(f"a text must be a str, not {type(text).__name__}")
        return _Job(WALKS[self.walk](self.encoder.encode(text), self.window_size), len(text))

    def _step(self, jobs: list[_Job]) -> None:
        step = self.tagger.width_step
        by_width: defaultdict[int, list[_Job]] = defaultdict(list)
        for job in jobs:
            by_width[min(-(-job.window.length // step) * step, self.window_size)].append(job)
        for width, group in sorted(by_width.items(), reverse=True):
            logits = self.tagger.score(Batch.of([job.window for job in group], width))
            if not np.isfinite(logits).all():
                raise DeviceError(
                    "the model gave scores that are not numbers; its weights are damaged, or it "
                    "overflows in half precision and needs --device cpu"
                )
            for job, chances in zip(group, probabilities(logits), strict=True):
                job.advance(chances[job.window.tagged_rows])

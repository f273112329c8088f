"""Running the windows of many documents through a tagger together."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from cassis_segmenter.document import Segmentation
from cassis_segmenter.errors import DeviceError
from cassis_segmenter.segment.arrays import Floats
from cassis_segmenter.segment.encoding import Batch, Encoded, Tagger, TextEncoder, Window
from cassis_segmenter.segment.lanes import cut_lane, join_lanes, plan_lanes
from cassis_segmenter.segment.tags import Tagging, probabilities, to_segmentation
from cassis_segmenter.segment.windows import WALKS, Walk

# Results come out in order, so short documents pile up behind a long one. These bound the pile
# (in batches) and the text that is held at once.
_WAITING_BATCHES = 4
_HELD_CHARACTERS = 4_000_000


class _Lane:
    """A walk on its way: `window` is what it waits for until `result` is there."""

    window: Window
    result: Tagging | None = None

    def __init__(self, walk: Walk) -> None:
        self._walk = walk
        self.advance(None)

    def advance(self, chances: Floats | None) -> None:
        try:
            self.window = next(self._walk) if chances is None else self._walk.send(chances)
        except StopIteration as stop:
            self.result = stop.value


class _Document:
    def __init__(self, text: str, engine: "Engine") -> None:
        if not isinstance(text, str):
            raise TypeError(f"a text must be a str, not {type(text).__name__}")
        self.characters = len(text)
        self._text = engine.encoder.encode(text)
        units, size = len(self._text), engine.window_size
        self._ranges = plan_lanes(units, size) if engine.walk == "stride" else [(0, units)]
        walk = WALKS[engine.walk]
        self.lanes = [_Lane(walk(cut_lane(self._text, *each), size)) for each in self._ranges]

    def result(self) -> tuple[Encoded, Tagging] | None:
        done = [lane.result for lane in self.lanes if lane.result]
        if len(done) < len(self.lanes):
            return None
        return self._text, join_lanes(self._ranges, done)


@dataclass(frozen=True, kw_only=True)
class Engine:
    encoder: TextEncoder
    tagger: Tagger
    window_size: int
    walk: str = "stride"
    batch_size: int = 64

    def run(self, texts: Iterable[str]) -> Iterator[Segmentation]:
        """Segment `texts` lazily and in order."""
        for text, tagging in self.tag(texts):
            yield to_segmentation(text, *tagging)

    def tag(self, texts: Iterable[str]) -> Iterator[tuple[Encoded, Tagging]]:
        """What `run` makes its spans from: each text's units, their tags and probabilities."""
        source = (_Document(text, self) for text in texts)
        queue: deque[_Document] = deque()
        lanes: list[_Lane] = []
        held = 0
        while True:
            while (
                len(lanes) < self.batch_size
                and len(queue) < _WAITING_BATCHES * self.batch_size
                and held < _HELD_CHARACTERS
                and (document := next(source, None))
            ):
                queue.append(document)
                held += document.characters
                lanes += [lane for lane in document.lanes if not lane.result]
            if not queue:
                return
            self._step(lanes[: self.batch_size])
            lanes = [lane for lane in lanes if not lane.result]
            while queue and (result := queue[0].result()):
                held -= queue.popleft().characters
                yield result

    def _step(self, lanes: list[_Lane]) -> None:
        step = self.tagger.width_step
        by_width: defaultdict[int, list[_Lane]] = defaultdict(list)
        for lane in lanes:
            by_width[min(-(-lane.window.length // step) * step, self.window_size)].append(lane)
        for width, group in sorted(by_width.items(), reverse=True):
            logits = self.tagger.score(Batch.of([lane.window for lane in group], width))
            if not np.isfinite(logits).all():
                raise DeviceError(
                    "the model gave scores that are not numbers; its weights are damaged, or it "
                    "overflows in half precision and needs --device cpu"
                )
            for lane, chances in zip(group, probabilities(logits), strict=True):
                lane.advance(chances[lane.window.tagged_rows])

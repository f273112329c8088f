"""Fitting a text's spans to the zones and tokens that a client sent with it."""

from collections.abc import Iterable

from cassis_segmenter.document import Segmentation
from cassis_segmenter.errors import InputError
from cassis_segmenter.remote.schemas import Pair, SegmentRequest
from cassis_segmenter.uima.fitting import Zones, fit
from cassis_segmenter.uima.offsets import Utf16


class ClientOffsets:
    """A client's offsets into one text, to and from code points."""

    def __init__(self, text: str, *, utf16: bool) -> None:
        self._offsets = Utf16(text if utf16 else "")  # that of an empty text shifts nothing
        self._length = self._offsets.length if utf16 else len(text)
        self._unit = "UTF-16 units" if utf16 else "code points"

    def read(self, pairs: Iterable[Pair], what: str) -> list[Pair]:
        found = []
        for begin, end in pairs:
            if not 0 <= begin <= end <= self._length:
                raise InputError(
                    f"{what}: {begin}-{end} is no range in the text's {self._length} {self._unit}"
                )
            found.append(self._offsets.to_points(begin, end))
        return found

    def write(self, begin: int, end: int) -> Pair:
        return self._offsets.to_units(begin), self._offsets.to_units(end)


class TextDocument:
    """Open it, segment its `texts` wherever the model is, then `finish` it."""

    def __init__(self, request: SegmentRequest) -> None:
        self.texts = [request.text]
        self._table_rows = request.tables == "rows"
        self._offsets = ClientOffsets(request.text, utf16=request.offset_unit == "utf16")
        self._zones = Zones(
            divisions=self._offsets.read(request.zones, "zones"),
            tokens=self._offsets.read(request.tokens, "tokens"),
        )

    def finish(self, results: Iterable[Segmentation]) -> dict[str, list[Pair]]:
        (found,) = results
        placed = fit(self.texts[0], found, self._zones, skip=(), table_rows=self._table_rows)
        return {
            name: [self._offsets.write(each.begin, each.end) for each in spans]
            for name, spans in zip(("sentences", "non_sentences"), placed, strict=True)
        }

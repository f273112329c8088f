"""The two seams between text and a network: encoding a text, and scoring windows of it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from cassis_segmenter.segment.arrays import Floats, Ints


@dataclass(frozen=True, slots=True)
class Encoded:
    """A text as n *units*, which get a tag each, and r *rows*, which the network reads.

    A unit owns the rows `offsets[i]:offsets[i + 1]` and is tagged at the first of them. With word
    pieces, the others are the rest of the word and the line breaks after it.
    """

    begins: Ints  # [n]
    ends: Ints  # [n]
    offsets: Ints  # [n + 1]
    ids: Ints  # int32 [r, id columns]
    layout: Ints  # uint8 [r, layout columns]

    def __len__(self) -> int:
        return len(self.begins)

    def window(self, start: int, size: int) -> "Window":
        """As many units from `start` on as fit in `size` rows, and at least one."""
        first = int(self.offsets[start])
        stop = max(start + 1, int(self.offsets.searchsorted(first + size, side="right")) - 1)
        return Window(self, start, stop, first, min(int(self.offsets[stop]) - first, size))


@dataclass(frozen=True, slots=True)
class Window:
    """The units `start:stop` of a text, which are `length` rows from `first_row` on."""

    text: Encoded
    start: int
    stop: int
    first_row: int
    length: int

    @property
    def tagged_rows(self) -> Ints:
        """Where in the window each unit is tagged."""
        return self.text.offsets[self.start : self.stop] - self.first_row


@dataclass(frozen=True, slots=True)
class Batch:
    """Windows padded with zeros to one width."""

    ids: Ints  # int32 [windows, width, id columns]
    layout: Ints  # uint8 [windows, width, layout columns]
    lengths: Ints  # int64 [windows]

    @classmethod
    def of(cls, windows: list[Window], width: int) -> "Batch":
        sample = windows[0].text
        ids = np.zeros((len(windows), width, sample.ids.shape[1]), np.int32)
        layout = np.zeros((len(windows), width, sample.layout.shape[1]), np.uint8)
        for index, window in enumerate(windows):
            rows = slice(window.first_row, window.first_row + window.length)
            ids[index, : window.length] = window.text.ids[rows]
            layout[index, : window.length] = window.text.layout[rows]
        return cls(ids, layout, np.array([window.length for window in windows], np.int64))

    def part(self, start: int, count: int) -> "Batch":
        rows = slice(start, start + count)
        return Batch(self.ids[rows], self.layout[rows], self.lengths[rows])


class TextEncoder(Protocol):
    def encode(self, text: str) -> Encoded: ...


class Tagger(Protocol):
    @property
    def width_step(self) -> int:
        """Batch widths are multiples of this, so a window's padding depends on itself alone."""
        ...

    def score(self, batch: Batch) -> Floats:
        """Logits for B, I and O: [windows, width, 3]."""
        ...

"""Code points to and from UIMA's UTF-16 code units."""

import re
from bisect import bisect_left

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Utf16:
    """The offsets of one text."""

    def __init__(self, text: str) -> None:
        self._points = [] if text.isascii() else [m.start() for m in _ASTRAL.finditer(text)]
        self._units = [point + before for before, point in enumerate(self._points)]
        self.length = len(text) + len(self._points)

    def to_units(self, point: int) -> int:
        return point + bisect_left(self._points, point)

    def to_points(self, begin: int, end: int) -> tuple[int, int]:
        """A range that halves a surrogate pair, as cTAKES's tokens can, grows to hold all of it."""
        if not self._units:
            return begin, end
        return begin - bisect_left(self._units, begin), end - bisect_left(self._units, end - 1)

"""What a token looks like and where it stands, as small categorical features.

Line ends count the same whether they are LF, CRLF or CR. Stored models depend on the order and
meaning of the columns. To change them, add a model format.
"""

import numpy as np

from cassis_segmenter.segment.arrays import Flags, Ints
from cassis_segmenter.segment.lines import (
    NEW_LINE,
    NO_GAP,
    ONE_SPACE,
    TWO_SPACES,
    Lines,
    find_lines,
    wrap_widths,
)
from cassis_segmenter.segment.tokens import DIGIT, SYMBOL, UPPER, Tokens

COLUMNS = 30
VALUES = 24  # every feature is below this
GAP_BEFORE = 0  # the column that holds the gap before a token

_LOWER, _TITLE, _CAPITALS, _INITIAL, _LETTER, _NUMBER, _RULE, _OTHER, _NONE = range(9)
_SYMBOL_GROUPS = (".", ":", ",", ";", "?!", "-–—", "([{", ")]}", "\"'“”‘’", "*•·>#+~", "|", "/=")
_PERIOD, _COLON, _CLOSING, _PIPE = 9, 10, 16, 19
_ALIGNMENTS = 5
_LONGEST_ITEM = 400  # tokens
_SYMBOL_SHAPES = np.full(0x2023, _OTHER, np.uint8)
for _shape, _group in enumerate(_SYMBOL_GROUPS, _PERIOD):
    _SYMBOL_SHAPES[[ord(symbol) for symbol in _group]] = _shape
_SYMBOL_SHAPES = np.append(_SYMBOL_SHAPES, np.uint8(_OTHER))


class _Buckets:
    """Maps a number to the count of edges at or below it."""

    def __init__(self, *edges: int) -> None:
        self._low = edges[0] - 1
        values = np.arange(self._low, edges[-1] + 1)
        self._table = np.searchsorted(edges, values, side="right").astype(np.uint8)

    def __call__(self, values: Ints) -> Ints:
        return self._table.take(values - self._low, mode="clip")


_COUNT = _Buckets(1, 2, 3, 4, 5, 7, 10, 16)
_WIDTH = _Buckets(1, 3, 6, 10, 15, 21, 28, 36, 45, 55, 65, 75, 85, 100, 130, 200, 400)
_SLACK = _Buckets(-40, -16, -8, -3, 0, 1, 3, 6, 10, 16, 25, 40)
_SHIFT = _Buckets(-8, -3, -1, 0, 1, 2, 4, 9)
_PERCENT = _Buckets(1, 10, 20, 35, 50, 70, 90)


def layout_features(tokens: Tokens) -> Ints:
    """The features of each token: uint8 [tokens, COLUMNS]."""
    features = np.empty((len(tokens), COLUMNS), np.uint8)
    if not len(tokens):
        return features
    lines = find_lines(tokens)
    shape = _shapes(tokens)
    gaps = lines.gaps[:-1]
    starts_cell = ((gaps >= TWO_SPACES) & (gaps < NEW_LINE)) | (shape == _PIPE)
    # Two spaces after a full stop are a typist's habit, not a column.
    starts_cell[1:] &= (gaps[1:] != TWO_SPACES) | (shape[:-1] != _PERIOD)
    aligned = _alignment(lines, starts_cell)
    by_token = (
        gaps,
        lines.gaps[1:],
        shape,
        _COUNT(tokens.ends - tokens.begins),
        _WIDTH(lines.column),
        _WIDTH(lines.length[lines.line] - lines.column),
        aligned + _ALIGNMENTS * _counting(tokens, lines, shape),
    )
    for index, feature in enumerate(by_token):
        features[:, index] = feature
    features[:, len(by_token) :] = _line_features(lines, shape, starts_cell, aligned)[lines.line]
    return features


def _shapes(tokens: Tokens) -> Ints:
    length = tokens.ends - tokens.begins
    head = tokens.classes[tokens.begins]
    capitals = np.where(tokens.classes[tokens.ends - 1] == UPPER, _CAPITALS, _TITLE)
    shape = np.where(length == 1, _LETTER, _LOWER)
    shape = np.where(head == UPPER, np.where(length == 1, _INITIAL, capitals), shape)
    shape[head == DIGIT] = _NUMBER
    symbols = _SYMBOL_SHAPES.take(tokens.folded[tokens.begins], mode="clip")
    return np.where(head >= SYMBOL, np.where(length > 3, _RULE, symbols), shape).astype(np.uint8)


def _alignment(lines: Lines, starts_cell: Flags) -> Ints:
    """0 for a token that starts no cell; else 1, +1 with a cell right above, +2 right below."""
    aligned = starts_cell.astype(np.uint8)
    cells = np.flatnonzero(starts_cell)
    if len(cells):
        one_line = 1 << 32
        places = lines.line[cells].astype(np.int64) * one_line + lines.column[cells]
        for weight, wanted in ((1, places - one_line), (2, places + one_line)):
            found = places.take(np.searchsorted(places, wanted), mode="clip") == wanted
            aligned[cells[found]] += weight
    return aligned


def _counting(tokens: Tokens, lines: Lines, shape: Ints) -> Ints:
    """For "3." or "3)": +1 if a 2 comes before it in that form, +2 if a 4 comes after it."""
    counting = np.zeros(len(shape), np.uint8)
    marked = (shape[1:] == _PERIOD) | (shape[1:] == _CLOSING)
    marked &= (shape[:-1] == _NUMBER) & (tokens.ends[:-1] - tokens.begins[:-1] <= 2)
    marked[:-1] &= (lines.gaps[2:-1] != NO_GAP) | (shape[2:] != _NUMBER)  # no decimal
    places = np.flatnonzero(marked)
    if len(places) > 1:
        tens, ones = (
            tokens.folded[at].astype(np.int64) - ord("0")
            for at in (tokens.begins[places], tokens.ends[places] - 1)
        )
        value = ones + np.where(tokens.ends[places] - tokens.begins[places] > 1, 10 * tens, 0)
        for step in (1, 2, 3):  # other numbers may lie between two markers
            before, after = places[:-step], places[step:]
            linked = (value[step:] == value[:-step] + 1) & (after - before < _LONGEST_ITEM)
            linked &= shape[before + 1] == shape[after + 1]
            counting[after[linked]] |= 1
            counting[before[linked]] |= 2
    return counting


def _previous(values: Ints, edge: int = 0) -> Ints:
    return np.concatenate(([edge], values[:-1]))


def _next(values: Ints, edge: int = 0) -> Ints:
    return np.concatenate((values[1:], [edge]))


def _around(values: Ints, reach: int) -> Ints:
    """The sum over each line and `reach` lines to either side."""
    totals = np.concatenate(([0], values.cumsum()))
    index = np.arange(len(values))
    around: Ints = totals.take(index + reach + 1, mode="clip") - totals.take(
        index - reach, mode="clip"
    )
    return around


def _line_features(lines: Lines, shape: Ints, starts_cell: Flags, aligned: Ints) -> Ints:
    def count(flags: Flags) -> Ints:
        return np.add.reduceat(flags, lines.first, dtype=np.int64)

    size = lines.last + 1 - lines.first
    length, indent = lines.length, lines.column[lines.first]
    cells, colons = _COUNT(count(starts_cell)), _COUNT(count(shape == _COLON))
    numbers = _PERCENT(100 * count(shape == _NUMBER) // size)
    words = count(shape <= _CAPITALS)
    capitals = count(shape == _CAPITALS)

    width, votes = wrap_widths(lines)
    slack = _SLACK(width - lines.needed)
    longest = np.maximum(_previous(length), _next(length))
    longest = np.maximum.reduce([length, longest, _previous(longest), _next(longest)])
    near_slack = _SLACK(longest - lines.needed)
    stops = count((shape == _PERIOD) & (lines.gaps[1:] >= ONE_SPACE))

    columns = (
        _WIDTH(length),
        _WIDTH(_next(length)),
        _WIDTH(width),
        _COUNT(votes // 2),
        slack,
        _previous(slack),
        near_slack,
        _previous(near_slack),
        _SHIFT(indent - _previous(indent)),
        _SHIFT(_next(indent) - indent),
        cells,
        _next(cells),
        _COUNT(count(aligned > 1)),
        colons,
        _next(colons),
        numbers,
        _COUNT(stops),
        shape[lines.first],
        shape[lines.last],
        _previous(shape[lines.first], _NONE),
        _next(shape[lines.first], _NONE),
        lines.gaps[lines.last + 1],
        _PERCENT(100 * _around(capitals, 8) // np.maximum(_around(words, 8), 1)),
    )
    return np.array(columns, np.uint8).T.copy()

"""The geometry of a text: its non-blank lines, their gaps, and the width it was wrapped at."""

from dataclasses import dataclass

import numpy as np

from cassis_segmenter.segment.arrays import Flags, Ints
from cassis_segmenter.segment.tokens import BREAK, TAB, Tokens

# What lies between two tokens.
NO_GAP, ONE_SPACE, TWO_SPACES, FEW_SPACES, MANY_SPACES, TABBED, NEW_LINE = range(7)
BLANK_LINE, BLANK_LINES, EDGE = range(7, 10)

_GAP_OF_WIDTH = np.array([NO_GAP, ONE_SPACE, TWO_SPACES, FEW_SPACES, FEW_SPACES, MANY_SPACES])
_NARROWEST_WRAP, _WIDEST_WRAP = 28, 160
_LINES_PER_ESTIMATE = 96


@dataclass(frozen=True, slots=True)
class Lines:
    """Of n tokens on m lines."""

    gaps: Ints  # [n + 1] the gap before each token, and after the last
    line: Ints  # [n] each token's line
    column: Ints  # [n]
    first: Ints  # [m] each line's first token
    last: Ints  # [m]
    length: Ints  # [m] without trailing blanks
    needed: Ints  # [m] the length with the next line's first word added
    continued: Flags  # [m] whether the next line follows with no blank line between


def find_lines(tokens: Tokens) -> Lines:
    """Measure a text that has at least one token."""
    begins, ends = tokens.begins, tokens.ends
    breaks = np.flatnonzero(tokens.classes == BREAK)
    breaks_before = np.searchsorted(breaks, begins)
    tabs_before = np.searchsorted(np.flatnonzero(tokens.classes == TAB), begins)
    new_lines = breaks_before[1:] - breaks_before[:-1]

    gaps = np.full(len(tokens) + 1, EDGE, np.uint8)
    inner = _GAP_OF_WIDTH[np.minimum(begins[1:] - ends[:-1], 5)]
    inner[tabs_before[1:] != tabs_before[:-1]] = TABBED
    gaps[1:-1] = np.where(new_lines > 0, TABBED + np.minimum(new_lines, 3), inner)

    edges = np.flatnonzero(gaps >= NEW_LINE)
    first, last = edges[:-1], edges[1:] - 1
    column = begins - np.concatenate(([0], breaks + 1))[breaks_before]
    length = column[last] + ends[last] - begins[last]

    word_ends = np.flatnonzero(gaps[1:] != NO_GAP)
    first_word = ends[word_ends[np.searchsorted(word_ends, first)]] - begins[first]
    needed = length + 1 + np.append(first_word[1:], 0)
    line = np.repeat(np.arange(len(first)), last + 1 - first)
    return Lines(gaps, line, column, first, last, length, needed, gaps[last + 1] == NEW_LINE)


def wrap_widths(lines: Lines) -> tuple[Ints, Ints]:
    """For each line, the likeliest wrap width around it and how many lines vote for that.

    A line votes for every width at which it fits and the next word would not have.
    """
    size = _WIDEST_WRAP + 1
    count = len(lines.length)
    blocks = max(1, round(count / _LINES_PER_ESTIMATE))
    block = np.arange(count) * blocks // count
    voting = lines.continued & (lines.length >= _NARROWEST_WRAP) & (lines.length < _WIDEST_WRAP)
    row = block[voting] * size
    change = np.bincount(row + lines.length[voting], minlength=blocks * size) - np.bincount(
        row + np.minimum(lines.needed[voting], _WIDEST_WRAP), minlength=blocks * size
    )
    votes = change.reshape(blocks, size).cumsum(axis=1)
    # Ties go to the widest: a long line says more about a margin than a short one.
    width = _WIDEST_WRAP - votes[:, ::-1].argmax(axis=1)
    return width[block], votes.max(axis=1)[block]

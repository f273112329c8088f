"""Changing a text's white space while its labels stay right."""

import re

from cassis_segmenter.corpus.pieces import NON_SENTENCE, SENTENCE, Piece

_SOFT_BREAK = re.compile(r"(?<![:\s])[^\S\n]*\n\s*")
_WORD = re.compile(r"(\s*)(\S+)")
_NARROWEST_WRAP = 45


def line_ends(pieces: list[Piece], ending: str) -> list[Piece]:
    """Write every line end as `ending`."""

    def changed(text: str) -> str:
        return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n", ending)

    return [Piece(changed(gap), changed(text), kind) for gap, text, kind in pieces]


def unwrap(pieces: list[Piece]) -> list[Piece]:
    """Take out the line breaks that only a margin caused. Expects LF line ends."""
    lines = "".join(gap + text for gap, text, _ in pieces).split("\n")
    # The margin shows in the lines that end in the middle of a sentence.
    cut, line = [], 0
    for gap, text, kind in pieces:
        line += gap.count("\n")
        if kind == SENTENCE:
            cut += [len(lines[line + step].rstrip()) for step in range(text.count("\n"))]
        line += text.count("\n")
    margin = max(cut, default=0)

    result: list[Piece] = []
    line = 0
    for gap, text, kind in pieces:
        line_length = len(lines[line].rstrip())
        line += gap.count("\n") + text.count("\n")
        if kind == SENTENCE:
            full = line_length + 1 + len(text.split(maxsplit=1)[0]) > margin >= _NARROWEST_WRAP
            prose = text[0].isalpha() and ":" not in text[:30]
            follows_stop = result and result[-1].kind == SENTENCE and result[-1].text[-1] in ".?!"
            if gap.count("\n") == 1 and full and prose and follows_stop:
                gap = " "
            text = _SOFT_BREAK.sub(" ", text)
        result.append(Piece(gap, text, kind))
    return result


def wrap(pieces: list[Piece], width: int, new_line: str = "\n") -> list[Piece]:
    """Break lines at `width`, outside tables. `new_line` may carry blanks or an indent."""
    result, column = [], 0
    for gap, text, kind in pieces:
        parts: list[str] = []
        words = _WORD.findall(gap + text)
        for space, word in words:
            may_break = kind != NON_SENTENCE and space and column and "\n" not in space
            if may_break and column + len(space) + len(word) > width:
                space = new_line
            column = len(space.rpartition("\n")[2]) + len(word) + (0 if "\n" in space else column)
            parts += [space, word]
        result.append(Piece(parts[0], "".join(parts[1:]), kind))
    return result


def rewrap(pieces: list[Piece], width: int, new_line: str = "\n") -> list[Piece]:
    return wrap(unwrap(pieces), width, new_line)


def flatten(pieces: list[Piece], space: str) -> list[Piece]:
    """Put everything on one line, as warehouse exports do. An empty `space` also folds runs."""

    def flat(text: str) -> str:
        return text.replace("\n", space) if space else re.sub(r"\s+", " ", text)

    return [Piece(flat(gap), flat(text), kind) for gap, text, kind in pieces]

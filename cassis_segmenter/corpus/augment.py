"""The same note as another writer or another system would have put it."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from random import Random

from cassis_segmenter.corpus import reflow
from cassis_segmenter.corpus.pieces import NON_SENTENCE, SENTENCE, Piece

Edit = Callable[[list[Piece], Random], list[Piece]]

BULLETS = ("- ", "-", "* ", "• ", "•\t", "· ", "> ", "-- ", "o ", "# ", "+ ", "– ", "▪ ", "*")
NUMBERINGS = ("{}. ", "{}) ", "{}.  ", "({}) ", "{}.", "{}.) ", "#{} ", "{}.\t", "{}- ", "#{}. ")

_BULLET = re.compile(r"(?:--?|[*•·>–])[ \t]*(?=[^\W\d])")
_NUMBER = re.compile(r"\(?(\d\d?)[.)][ \t]+")
_PLACEHOLDER = re.compile(r"\[\*\*.*?\*\*\]|\b___\b|\bXXXX\b", re.DOTALL)
_NAME_OR_DATE = re.compile(r"(?<=\b[DM][rs]\. )[A-Z][a-z]+|\b\d\d?/\d\d?/\d{2,4}\b")
_FULL_STOP = re.compile(r"(?:[A-Za-z]{2}|[\d%)])\.$")
_HEADER = re.compile(r"([A-Z][A-Za-z /&]{3,40}):(\s+)(?=\S)")
_LABEL = re.compile(r"^([A-Za-z][A-Za-z /&]{1,30}):(?=\s|$)")
_SHORT_FORM = re.compile(r"[A-Z][^:\n]{1,25}: [^:\n]{1,25}$")
_LONG_WORD = re.compile(r"[A-Za-z]{4,}")


def _each_sentence(pieces: list[Piece], change: Callable[[str], str]) -> list[Piece]:
    return [p._replace(text=change(p.text)) if p.kind == SENTENCE else p for p in pieces]


def recase(pieces: list[Piece], change: Callable[[str], str]) -> list[Piece]:
    return [piece._replace(text=change(piece.text)) for piece in pieces]


def _case(pieces: list[Piece], rng: Random) -> list[Piece]:
    return recase(pieces, rng.choice((str.upper, str.upper, str.lower)))


def _lower_openings(pieces: list[Piece], rng: Random) -> list[Piece]:
    rate = rng.random()
    return _each_sentence(
        pieces, lambda s: s[0].lower() + s[1:] if s[1:2].islower() and rng.random() < rate else s
    )


def _drop_stops(pieces: list[Piece], rng: Random) -> list[Piece]:
    """Mostly at line ends. Within a line, only where a capital still shows the boundary."""
    at_line_end, within = rng.random(), rng.choice((0, 0.05, 0.2))
    result = []
    for piece, following in pairwise([*pieces, Piece("\n", "")]):
        capital = following.gap and following.text[:2].istitle()
        rate = at_line_end if "\n" in following.gap else within if capital else 0
        if piece.kind == SENTENCE and _FULL_STOP.search(piece.text) and rng.random() < rate:
            piece = piece._replace(text=piece.text[:-1])
        result.append(piece)
    return result


def _respace(pieces: list[Piece], rng: Random) -> list[Piece]:
    """One space, two or none after a full stop."""
    usual, dropped = rng.choice((" ", "  ")), rng.choice((0, 0.05, 0.3))
    result = pieces[:1]
    for before, piece in pairwise(pieces):
        if piece.gap in (" ", "  ") and before.text[-1] in ".?!" and piece.text[0].isalpha():
            piece = piece._replace(gap="" if rng.random() < dropped else usual)
        result.append(piece)
    if usual == "  " and rng.random() < 0.4:  # some systems do it after abbreviations too
        return _each_sentence(result, lambda s: re.sub(r"(?<=[.:]) (?=\S)", "  ", s))
    return result


def _typos(pieces: list[Piece], rng: Random) -> list[Piece]:
    def slip(match: re.Match[str]) -> str:
        word = match[0]
        if rng.random() > 0.05:
            return word
        at = rng.randrange(1, len(word) - 1)
        middle = rng.choice((word[at + 1] + word[at], word[at + 1], word[at] + word[at : at + 2]))
        return word[:at] + middle + word[at + 2 :]

    return _each_sentence(pieces, lambda s: _LONG_WORD.sub(slip, s))


def _markers(pieces: list[Piece], rng: Random) -> list[Piece]:
    bullet, numbering = rng.choice(BULLETS), rng.choice(NUMBERINGS)

    def change(text: str) -> str:
        if match := _NUMBER.match(text):
            return numbering.format(match[1]) + text[match.end() :]
        if match := _BULLET.match(text):
            return bullet + text[match.end() :]
        return text

    return _each_sentence(pieces, change)


def _placeholders(pieces: list[Piece], rng: Random) -> list[Piece]:
    styles = ("___", "XXXX", "[**Name (NI) {}**]", "[**2140-3-{}**]", "[REDACTED]", "<NAME>", "***")
    style = rng.choice(styles)
    pattern = _PLACEHOLDER if any("[**" in piece.text for piece in pieces) else _NAME_OR_DATE
    return _each_sentence(pieces, lambda s: pattern.sub(style.format(rng.randint(1, 28)), s))


def _headers(pieces: list[Piece], rng: Random) -> list[Piece]:
    """Move prose to its header's line or the next. Without its colon, the header stands alone."""
    style = rng.choice((": ", ":  ", ":\n", ":\n\n", "\n", "\n\n"))
    result = []
    for piece, following in pairwise([*pieces, Piece("\n", "")]):
        match = _HEADER.match(piece.text) if piece.kind == SENTENCE else None
        rest = piece.text[match.end() :] if match else ""
        prose = following.gap in (" ", "  ") and rest.endswith(".") and ":" not in rest
        if not (match and prose and piece.gap.count("\n") > 1):
            result.append(piece)
        elif ":" in style:
            result.append(piece._replace(text=match[1] + style + rest))
        else:
            result += [piece._replace(text=match[1]), Piece(style, rest)]
    return result


def _label_marks(pieces: list[Piece], rng: Random) -> list[Piece]:
    """Another mark after each label and header."""
    mark = rng.choice((" -", "-", " :", " --", ":-"))
    return _each_sentence(pieces, lambda s: _LABEL.sub(rf"\1{mark}", s))


def _run_together(pieces: list[Piece], rng: Random) -> list[Piece]:
    """Put numbered items, or short forms, on one line."""
    pattern = rng.choice((_NUMBER, _NUMBER, _SHORT_FORM))
    gap = rng.choice((" ", "  ") if pattern is _NUMBER else (" ", "  ", "  ", "   ", "\t"))
    result = pieces[:1]
    for before, piece in pairwise(pieces):
        alike = pattern.match(piece.text) and (pattern is _NUMBER or pattern.match(before.text))
        prose = before.kind == piece.kind == SENTENCE
        if alike and prose and piece.gap.count("\n") == 1 and rng.random() < 0.85:
            piece = piece._replace(gap=gap)
        result.append(piece)
    return result


def _margins(pieces: list[Piece], rng: Random) -> list[Piece]:
    """Indents, trailing blanks, and more or fewer blank lines."""
    pattern, replacement = rng.choice(
        (
            (r"\n", "\n" + " " * rng.randint(1, 6)),
            (r"\n", " \n"),
            (r"\n +", "\n"),
            (r"\n\s*\n", "\n"),
            (r"\n\s*\n", "\n\n\n"),
            (r"\t", " " * rng.randint(2, 6)),
        )
    )
    return [
        Piece(re.sub(pattern, replacement, gap), re.sub(pattern, replacement, text), kind)
        for gap, text, kind in pieces
    ]


def _double_space(pieces: list[Piece], _: Random) -> list[Piece]:
    """A blank line after every paragraph and item, as when each came from an HTML block."""
    return [p._replace(gap="\n\n") if "\n" in p.gap else p for p in reflow.unwrap(pieces)]


def _reflow(pieces: list[Piece], rng: Random) -> list[Piece]:
    choice = rng.random()
    if choice < 0.2:
        return reflow.unwrap(pieces)
    if choice < 0.38:
        source = reflow.unwrap(pieces) if rng.random() < 0.6 else pieces
        return reflow.flatten(source, rng.choice((" ", "  ", "  ", "   ", "")))
    width = rng.choice((rng.randint(38, 130), rng.randint(58, 82)))
    new_line = rng.choice(("\n", "\n", "\n", "\n", " \n", "\n ", "\n   "))
    if choice < 0.45:  # wrapped a second time, which leaves stubs
        return reflow.wrap(pieces, width, new_line)
    return reflow.rewrap(pieces, width, new_line)


def _line_ends(pieces: list[Piece], _: Random) -> list[Piece]:
    return reflow.line_ends(pieces, "\r\n")


_PLANS: dict[str, Sequence[tuple[float, Edit]]] = {
    "none": (),
    "prose": ((0.1, _lower_openings), (0.15, _respace), (0.2, _reflow), (0.04, _case)),
    "notes": (
        (0.2, _headers),
        (0.2, _run_together),
        (0.06, _label_marks),
        (0.3, _markers),
        (0.2, _placeholders),
        (0.2, _drop_stops),
        (0.12, _lower_openings),
        (0.3, _respace),
        (0.15, _typos),
        (0.05, _double_space),
        (0.55, _reflow),
        (0.2, _margins),
        (0.22, _case),
        (0.1, _line_ends),
    ),
}


def augment(pieces: list[Piece], plan: str, rng: Random) -> list[Piece]:
    """Apply each edit of `plan` with its probability."""
    pieces = reflow.line_ends(pieces, "\n")
    for probability, edit in _PLANS[plan]:
        if pieces and rng.random() < probability:
            pieces = edit(pieces, rng)
    return pieces


def sections(pieces: list[Piece]) -> list[list[Piece]]:
    """Cut at the blank lines across which no label depends."""
    result: list[list[Piece]] = [pieces[:1]]
    for before, piece in pairwise(pieces):
        closed = before.kind == NON_SENTENCE or before.text[-1] not in ":-"
        if piece.gap.count("\n") > 1 and closed:
            result.append([])
        result[-1].append(piece)
    return result


def recombine(parts: Sequence[list[Piece]], rng: Random) -> list[Piece]:
    """A new note from sections of others."""
    result: list[Piece] = []
    for part in parts:
        if part:
            indent = part[0].gap.rpartition("\n")[2]
            gap = rng.choice(("\n\n", "\n\n", "\n")) if result else ""
            result += [part[0]._replace(gap=gap + indent), *part[1:]]
    return result


def excerpt(pieces: list[Piece], rng: Random) -> list[Piece]:
    """A few sentences as a text of their own, where no wrap width or neighbouring line helps."""
    start = rng.randrange(max(1, len(pieces)))
    chosen = pieces[start : start + rng.randint(1, 4)]
    return recombine([reflow.unwrap(reflow.line_ends(chosen, "\n"))], rng)

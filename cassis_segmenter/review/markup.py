"""A note as HTML. The marks are empty elements or wrap the text, and add no character to it."""

import html
import re
import unicodedata

from cassis_segmenter.document import in_order
from cassis_segmenter.review.findings import Difference, Finding
from cassis_segmenter.segment.tokens import LINE_BREAKS

_NOT_PLAIN = re.compile(r"\r\n|[^\t\n -~]")
_UNSEEN = frozenset(("Cc", "Cf", "Cs", "Zl", "Zp"))  # Unicode categories
_JOINERS = "\u200c\u200d"  # they shape words and emoji, and move nothing
_STARTS = {True: "a sentence starts", False: "a table starts", None: "nothing starts"}


def escape(text: str) -> str:
    """For an element's content. What HTML drops, hides or obeys is shown by its code."""
    return _NOT_PLAIN.sub(_show, html.escape(text))


def _show(match: re.Match[str]) -> str:
    character = match[0][0]
    code = ord(character)
    if character in _JOINERS or (
        unicodedata.category(character) not in _UNSEEN and code & 0xFFFE != 0xFFFE
    ):
        return character
    if match[0] == "\r\n":
        return '<span data-code="000D"></span>\n'
    kind = "break" if character == "\r" else "code break" if character in LINE_BREAKS else "code"
    return f'<span class="{kind}" data-code="{code:04X}"></span>'


def mark_up(finding: Finding) -> str:
    tags: list[tuple[int, int, str]] = []  # offset, order at that offset, tag
    starts = set()
    for span, is_sentence in in_order(finding.found):
        starts.add(span.begin)
        kind = "sentence" if is_sentence else "table"
        tags += (span.begin, 2, f'<span class="{kind}">'), (span.end, 1, "</span>")
    for begin, end, chance in finding.doubts:
        percent = f"{int(100 * chance)}%"
        title = f"{'Split' if begin in starts else 'No split'} here; the model is {percent} sure"
        opening = f'<mark data-sure="{percent}" title="{title}">'
        tags += (begin, 4, opening), (end, 0, "</mark>")
    if reference := finding.note.reference:
        tags += ((each.at, 3, _difference(each, reference.origin)) for each in finding.differences)
    text, position = finding.note.text, 0
    parts: list[str] = []
    for at, _, tag in sorted(tags):
        parts += escape(text[position:at]), tag
        position = at
    return "".join([*parts, escape(text[position:])])


def _difference(difference: Difference, origin: str) -> str:
    _, model, reference = difference
    if model is None:
        label = f"{origin} splits"
    elif reference is None:
        label = f"{origin} joins"
    else:
        label = f"{origin}: {'sentence' if reference else 'table'}"
    title = f"Model: {_STARTS[model]}. In the {origin}: {_STARTS[reference]}."
    return f'<span class="difference" data-label="{label}" title="{title}"></span>'

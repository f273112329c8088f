"""The page: one file with no script, which can load nothing and send nothing."""

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

from cassis_segmenter.review.doubts import DOUBTFUL
from cassis_segmenter.review.findings import Finding
from cassis_segmenter.review.markup import escape, mark_up

_LEGEND = f"""<ul class="legend">
<li><span class="sample"><span class="sentence">Sentence</span></span></li>
<li><span class="sample"><span class="table">Table, NonSentence</span></span></li>
<li><span class="sample"><mark data-sure="62%">Doubtful</mark></span>
under {DOUBTFUL:.0%} sure whether to split here</li>
<li><span class="sample"><span class="difference" data-label="gold splits"></span>Difference</span>
from gold or the CAS</li>
</ul>"""


class Entry(NamedTuple):
    finding: Finding
    copied_as: str | None = None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def summary(totals: Counter[str]) -> str:
    """Of all notes, whether on the page or not. It is safe to log."""
    parts = [
        counted(totals["notes"], "note"),
        counted(totals["sentences"], "sentence"),
        counted(totals["doubts"], "doubtful place"),
    ]
    if totals["compared"]:
        differences = counted(totals["differences"], "difference")
        parts.append(f"{differences} in {counted(totals['compared'], 'note')} compared")
    if totals["errors"]:
        parts.append(counted(totals["errors"], "error"))
    return ", ".join(parts)


def render(entries: Sequence[Entry], totals: Counter[str], model: str) -> bytes:
    style = files(__package__).joinpath("page.css").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    links = "".join(_link(rank, entry.finding) for rank, entry in enumerate(entries, 1))
    notes = "".join(_article(rank, *entry) for rank, entry in enumerate(entries, 1))
    # A browser that translates a page sends its text away.
    return f"""<!DOCTYPE html>
<html lang="en" translate="no">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="google" content="notranslate">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sentence review</title>
<style>{style}</style>
</head>
<body>
<header>
<h1>Sentence review</h1>
<p class="warning"><b>This page holds patient text.</b> Keep and share it as you do the notes.</p>
<p class="totals">{summary(totals)}. Model: <bdi>{escape(model)}</bdi>.
Showing {counted(len(entries), "note")}, least confident first.</p>
</header>
<nav aria-label="Notes"><ol>
{links}</ol></nav>
<main>
{_LEGEND}
{notes}</main>
</body>
</html>
""".encode()


def _facts(finding: Finding) -> list[str]:
    facts = [counted(len(finding.doubts), "doubtful place")]
    if finding.note.reference:
        facts.append(counted(len(finding.differences), "difference"))
    return facts


def _link(rank: int, finding: Finding) -> str:
    name, facts = escape(finding.note.name), " · ".join(_facts(finding))
    return f'<li><a href="#note-{rank}"><bdi>{name}</bdi><small>{facts}</small></a></li>\n'


def _article(rank: int, finding: Finding, copied_as: str | None) -> str:
    facts = [counted(len(finding.found.sentences), "sentence"), *_facts(finding)]
    if reference := finding.note.reference:
        facts[-1] += f" from the {reference.origin}"
    if copied_as:
        facts.append(f"<b>copied as {escape(copied_as)}</b>")
    return f"""<article id="note-{rank}">
<h2>{rank}. <bdi>{escape(finding.note.name)}</bdi></h2>
<p class="facts">{" · ".join(facts)}</p>
<div class="note">{mark_up(finding)}</div>
</article>
"""

"""The spans that a CAS already has, read as gold."""

from cassis_segmenter.errors import InputError
from cassis_segmenter.files import MAX_BYTES
from cassis_segmenter.uima import names
from cassis_segmenter.uima.annotator import choose_views
from cassis_segmenter.uima.contents import read_contents
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.model import Cas

Ranges = list[tuple[int, int]]


def stored_spans(data: bytes) -> tuple[str, Ranges, Ranges]:
    """`spans_of` the one CAS in a file, which must have some unless it has no text."""
    cases = read_contents(data, "", Hierarchy(), MAX_BYTES).cases
    if len(cases) > 1:
        raise InputError(f"it holds {len(cases)} CASes; unpack those that are the gold")
    text, sentences, tables = spans_of(cases[0][1])
    if text and not sentences and not tables:
        raise InputError("it has no Sentence annotations to use as gold")
    return text, sentences, tables


def spans_of(cas: Cas) -> tuple[str, Ranges, Ranges]:
    """The note's text, sentences and non-sentences.

    Types are known by their short names. A project's own Sentence layer comes before DKPro's, which
    is the one that INCEpTION edits, and DKPro's before cTAKES's.
    """
    views = choose_views(cas, ())
    if not views:
        return "", [], []
    stock = (names.DKPRO_SENTENCE, names.CTAKES_SENTENCE)
    view = views[0]
    sentences = (
        view.select(lambda name: name.endswith(".Sentence") and name not in stock)
        or view.select(stock[0].__eq__)
        or view.select(stock[1].__eq__)
    )
    tables = view.select(lambda name: name.endswith(".NonSentence"))
    return view.text or "", [each[:2] for each in sentences], [each[:2] for each in tables]

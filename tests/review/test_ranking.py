import gc

from cassis_segmenter.document import Segmentation, Span
from cassis_segmenter.review.findings import Doubt, Finding, Note
from cassis_segmenter.review.ranking import Shortlist


def finding(name, text, chance, spans=10):
    """Every word but the first is in doubt."""
    doubts = tuple(Doubt(at + 1, at + 2, chance) for at, each in enumerate(text) if each == " ")
    return Finding(Note(name, name, name, text), Segmentation((Span(0, 1),) * spans), doubts, ())


def best(size, findings):
    shortlist = Shortlist(size)
    for each in findings:
        shortlist.add(each)
    return [each.note.id for each in shortlist.best()]


def test_doubt_counts_per_span_but_one_line_does_not_win():
    notes = [
        finding("sure", "fine", 1),
        finding("long", "a b c d e f g", 0.5, spans=200),
        finding("line", "h i", 0.5, spans=1),
        finding("hard", "j k l m", 0.5),
    ]
    assert best(4, notes) == ["hard", "line", "long", "sure"]


def test_a_flood_of_one_template_does_not_push_out_other_notes():
    flood = [finding("form", f"BP {n} Pulse {n + 7} Signed", 0.5) for n in range(200)]
    notes = [finding("early", "a b", 0.7), *flood, finding("late", "c d", 0.8), *flood]
    assert best(3, notes) == ["form", "early", "late"]
    assert best(4, notes) == ["form", "early", "late", "form"]


def test_few_notes_are_held_however_many_pass():
    shortlist = Shortlist(5)
    for number in range(2000):
        shortlist.add(finding("passing", f"a {chr(0x4E00 + number)}", 0.8 - number / 4000))
    held = [each for each in gc.get_objects() if type(each) is Note and each.id == "passing"]
    assert 5 <= len(held) < 20
    assert shortlist.best()[0].note.text == f"a {chr(0x4E00 + 1999)}"

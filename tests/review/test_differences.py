from cassis_segmenter.corpus.spans import make_example
from cassis_segmenter.review.differences import find_differences
from cassis_segmenter.review.findings import Note, Reference
from cassis_segmenter.review.matching import Gold

TEXT = "Pt ok. No pain.\nNa K\n----\n139 4\nEnd."
FOUND = make_example("", TEXT, "", [(0, 6), (7, 15), (32, 36)]).gold


def differences(sentences, ignored=(), knows_tables=True):
    example = make_example("", TEXT, "", sentences, ignored=ignored)
    return list(find_differences(FOUND, Reference("CAS", example, knows_tables)))


def test_each_kind_of_difference():
    assert differences([(0, 6), (7, 15), (32, 36)]) == []
    assert differences([(0, 2), (3, 15), (16, 31), (32, 36)]) == [
        (3, None, True),
        (7, True, None),
        (16, False, True),
    ]


def test_ignored_text_has_none():
    assert differences([(32, 36)], ignored=[(0, 31)]) == []


def test_without_non_sentences_whole_rows_agree_with_a_table_and_other_cuts_do_not():
    rows = [(0, 6), (7, 15), (16, 20), (26, 31), (32, 36)]
    assert differences(rows, knows_tables=False) == []
    assert differences(rows)
    across = [(0, 6), (7, 15), (16, 29), (30, 36)]
    assert [each.at for each in differences(across, knows_tables=False)] == [16, 30, 32]


def test_gold_is_found_by_its_text_whatever_the_white_space_and_then_by_id():
    one = make_example("one", "Pt ok. No pain.", "", [(0, 15)])
    two = make_example("two", "Pt ok. No pain.", "", [(0, 6), (7, 15)])
    gold = Gold([one, two, make_example("three", "Other.", "", [(0, 6)])])
    assert gold.find(Note("one", "", "", one.text)) is one
    text = " Pt  ok.\r\nNo pain.\r\n"
    moved = gold.find(Note("two", "", "", text)).gold.sentences
    assert [text[span.begin : span.end] for span in moved] == ["Pt  ok.", "No pain."]
    assert gold.find(Note("three", "", "", "Changed.")) is None
    assert gold.unmatched == 1

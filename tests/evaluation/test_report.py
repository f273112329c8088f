import json

import pytest

from cassis_segmenter import Segmentation, Span
from cassis_segmenter.document import Example
from cassis_segmenter.evaluation.counts import Counts, compare
from cassis_segmenter.evaluation.report import evaluate

TEXT = "One. Two\nHead:\na 1"
GOLD = Segmentation((Span(0, 4), Span(5, 8), Span(9, 14)), (Span(15, 18),))
FOUND = Segmentation((Span(0, 4), Span(5, 14), Span(15, 16)), (Span(17, 18),))


def test_counts():
    assert compare(Example("a", TEXT, GOLD), FOUND) == {
        "sentences": Counts(1, 3, 3),
        "boundaries": Counts(2, 3, 3),
        "non_sentences": Counts(0, 1, 1),
        "non_sentence_characters": Counts(1, 1, 2),
        "stop": Counts(1, 0, 1),
        "letter_or_digit": Counts(0, 0, 1),
        "other_mark": Counts(0, 0, 1),
        "newline": Counts(0, 0, 2),
        "same_line": Counts(1, 0, 1),
    }


def test_ignored_text_counts_on_neither_side():
    example = Example("a", TEXT, Segmentation((Span(0, 4),)), ignored=(Span(5, 18),))
    counts = compare(example, FOUND)
    assert counts["sentences"] == counts["boundaries"] == Counts(1, 1, 1)
    assert counts["non_sentence_characters"] == Counts()


def test_the_interval_and_the_paired_test():
    gold = [Example(str(number), TEXT, GOLD) for number in range(40)]
    half = [GOLD, FOUND] * 20
    report = evaluate(gold, {"right": [GOLD] * 40, "half": half})
    scores = report["systems"][1]["sentences"]
    assert scores["f1"] == pytest.approx(66.67)
    # 1.96 standard errors of a mean of forty values that are 100 or 33.3
    assert scores["f1_interval"] == pytest.approx([66.67 - 10.3, 66.67 + 10.3], abs=1.5)
    assert report["comparison"]["f1_difference"] == pytest.approx(33.33)
    assert report["comparison"]["p_value"] < 0.01
    assert evaluate(gold, {"a": half, "b": half[::-1]})["comparison"]["p_value"] > 0.5


def test_the_command_compares_a_model_with_predictions(cli, tmp_path):
    gold, other = tmp_path / "gold.jsonl", tmp_path / "other.jsonl"
    gold.write_text('{"id": 1, "text": "No pain. He is well.", "sentences": [[0, 8], [9, 20]]}')
    other.write_text('{"id": 1, "sentences": [[0, 9], [9, 11], [12, 20]]}')
    report = json.loads(
        cli("evaluate", gold, "-m", "clinical", "--predictions", other, "--json").out
    )
    assert [system["sentences"]["f1"] for system in report["systems"]] == [100, 40]
    table = cli("evaluate", gold, "--predictions", other).out
    assert table.splitlines()[2].split()[-4:] == ["33.33", "50.00", "40.00", "2"]
    other.write_text('{"id": 2, "sentences": []}')
    assert "no line with the id 1" in cli("evaluate", gold, "--predictions", other).err

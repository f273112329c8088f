from random import Random

import pytest
from cas_tools import ROOT
from hypothesis import given
from hypothesis import strategies as st
from strategies import assert_partition

from cassis_segmenter import Segmentation, SegmenterError, Span
from cassis_segmenter.corpus import reflow
from cassis_segmenter.corpus.augment import augment, recombine, sections
from cassis_segmenter.corpus.generate import generate_section
from cassis_segmenter.corpus.gold import read_gold
from cassis_segmenter.corpus.mixture import Mixture, without_near_duplicates
from cassis_segmenter.corpus.pieces import NON_SENTENCE, Piece, to_example, to_pieces
from cassis_segmenter.corpus.recipe import Recipe, Source, read_recipe
from cassis_segmenter.document import Example

NOTES = [to_pieces(example) for example in read_gold(ROOT / "corpus/notes/train")]
notes = st.integers(0, len(NOTES) - 1).map(NOTES.__getitem__)
rngs = st.integers().map(Random)


@given(notes, rngs)
def test_augmented_notes_stay_fully_labelled(pieces, rng):
    example = to_example("a", augment(pieces, "notes", rng))
    assert_partition(example.text, example.gold)
    assert len(example.gold.non_sentences) == sum(piece.kind == NON_SENTENCE for piece in pieces)


@given(notes, st.integers(30, 120))
def test_reflowing_changes_only_white_space(pieces, width):
    for changed in (reflow.rewrap(pieces, width), reflow.flatten(pieces, "  ")):
        assert [(p.text.split(), p.kind) for p in changed] == [
            (p.text.split(), p.kind) for p in pieces
        ]


def test_wrapping_fills_lines_and_leaves_tables_and_headers():
    table = Piece("\n", "a long row of a table", NON_SENTENCE)
    pieces = [Piece("", "HPI:\nHe has\nhad a cough."), Piece(" ", "No fever at all."), table]
    assert to_example("a", reflow.rewrap(pieces, 16)).text == (
        "HPI:\nHe has had a\ncough. No fever\nat all.\na long row of a table"
    )


@given(notes, rngs)
def test_recombined_and_generated_sections_stay_fully_labelled(pieces, rng):
    parts = [generate_section(rng), rng.choice(sections(pieces)), generate_section(rng)]
    example = to_example("a", recombine(parts, rng))
    assert_partition(example.text, example.gold)


def test_near_duplicates_are_dropped():
    def example(text):
        return Example(text, text, Segmentation())

    held = "the patient walked to the window and asked about going home on friday"
    filler = " ".join(a + b for a in "abcdefghijkl" for b in "abcdefghijkl")
    candidates = [example(held.upper() + " 12"), example(f"{filler} {held}"), example(filler)]
    assert without_near_duplicates(candidates, [example(held)]) == candidates[2:]


def test_self_training_leaves_doubtful_spans_out():
    recipe = Recipe(train=(Source(path="", self_train=True),))
    mixture = Mixture(recipe, [[Example("a", "Yes. Hm", Segmentation())]], [])
    assert list(mixture.epoch(Random(0), None)) == []
    found = Segmentation((Span(0, 4, 0.99), Span(5, 7, 0.6)))
    (taught,) = mixture.epoch(Random(0), lambda _: iter([found]))
    assert (taught.gold.sentences, taught.ignored) == ((Span(0, 4),), (Span(5, 7),))


@pytest.mark.parametrize(
    "path", sorted((ROOT / "recipes").glob("*.toml")), ids=lambda path: path.stem
)
def test_our_recipes_are_valid_and_never_learn_from_test_sets(path, tmp_path):
    recipe = read_recipe(path, tmp_path)
    assert recipe.train
    assert not any(each.path.endswith("test.jsonl") for each in recipe.train + recipe.dev)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("epoch = 3", "unknown setting epoch"),
        ('epochs = "3"', "type int"),
        ("width = 50", "multiple of 32"),
        ('train = [{ path = "{data}/a" }]', "--data"),
    ],
)
def test_bad_recipes(tmp_path, setting, cause):
    (tmp_path / "a.toml").write_text(f"format_version = 1\n{setting}")
    with pytest.raises(SegmenterError, match=cause):
        read_recipe(tmp_path / "a.toml", None)

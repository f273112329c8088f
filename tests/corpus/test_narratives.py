import json

from hypothesis import given
from hypothesis import strategies as st

from cassis_segmenter.corpus.folds import grouped_folds, hold_out
from cassis_segmenter.corpus.gold import read_gold
from cassis_segmenter.corpus.mixture import read_source
from cassis_segmenter.corpus.narratives import read_narratives, speaker_of, story_of
from cassis_segmenter.corpus.recipe import Source
from cassis_segmenter.document import Example, Segmentation


def test_the_marks_become_boundaries(tmp_path):
    (tmp_path / "LUCIA/ADs").mkdir(parents=True)
    (tmp_path / "LUCIA/ADs/7_delayed_LUCIA.txt").write_bytes(
        "é  o sr. gato . aí\r\nfugiu .\n".encode()
    )
    (tmp_path / "LICENSE.txt").write_text("Not a transcript .")
    (story,) = read_source(Source(path=str(tmp_path), format="dnlt"))
    assert [story.text[s.begin : s.end] for s in story.gold.sentences] == [
        "é o sr. gato",
        "aí fugiu",
    ]
    assert story.text == "é o sr. gato aí fugiu"
    assert (story_of(story), speaker_of(story)) == ("Lucia", "Lucia-7")


def test_real_transcripts_are_read_back_from_their_published_form(data, tmp_path):
    path = data / "corpora/dnlt_bp/dev.jsonl"
    stories = list(read_gold(path))
    for story in stories:
        file = tmp_path / f"{story.id}.txt"
        file.parent.mkdir(parents=True, exist_ok=True)
        marked = " ".join(story.text[s.begin : s.end] + " ." for s in story.gold.sentences)
        file.write_text(marked + "\n", "utf-8")
    assert set(read_narratives(tmp_path)) == set(stories)
    subjects = [json.loads(line)["meta"]["subject"] for line in path.read_bytes().splitlines()]
    assert list(map(speaker_of, stories)) == subjects


def examples(texts):
    return [Example(str(number), text, Segmentation()) for number, text in enumerate(texts)]


@given(groups=st.lists(st.sampled_from("abcdefg")), count=st.integers(1, 9))
def test_folds_hold_every_document_once_and_keep_groups_together(groups, count):
    folds = grouped_folds(examples(groups), lambda each: each.text, count)
    assert sorted(int(each.id) for fold in folds for each in fold) == list(range(len(groups)))
    assert len(folds) == min(count, len(set(groups)))
    assert all(folds)
    assert sum(len({each.text for each in fold}) for fold in folds) == len(set(groups))


@given(texts=st.lists(st.sampled_from("abcdefg"), min_size=1), share=st.floats(0, 0.9))
def test_no_text_is_both_learnt_and_held_out(texts, share):
    learnt, held = hold_out(examples(texts), share, 1)
    assert sorted(each.text for each in learnt + held) == sorted(set(texts))
    assert learnt
    assert bool(held) == (share > 0 and len(set(texts)) > 1)

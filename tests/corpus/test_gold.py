import json

import pytest
from cas_tools import NOTE, ROOT, xmi
from strategies import assert_partition

from cassis_segmenter import SegmenterError
from cassis_segmenter.corpus.gold import read_gold
from cassis_segmenter.corpus.jsonl import fingerprint, read_standoff


def read(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_gold(folder))


def parts(example):
    groups = (example.gold.sentences, example.gold.non_sentences, example.ignored)
    return [[example.text[span.begin : span.end] for span in spans] for spans in groups]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines_are_trimmed_and_what_is_left_over_is_non_sentence(tmp_path, encoding):
    line = json.dumps(
        {"text": "😀 Hi.\u2028--- Bye", "sentences": [[10, 13], [0, 6]]}, ensure_ascii=False
    )
    (example,) = read(tmp_path, {"a.JSONL": f"{line}\r\n\r\n".encode(encoding)})
    assert parts(example) == [["😀 Hi.", "Bye"], ["---"], []]


def test_marked_text(tmp_path):
    (example,) = read(tmp_path, {"a.marked": " ⟦Hi.⟧⟦Yes⟧\r\n⟪a  1⟫\n⟪b  2⟫\n"})
    assert example.text == " Hi.Yes\r\na  1\nb  2\n"
    assert parts(example) == [["Hi.", "Yes"], ["a  1\nb  2"], []]


def test_brat_ignores_unsure_and_other_layers(tmp_path):
    lines = [
        "T1\tSentence 0 2;4 9\tNo pain.",
        "T2\tUnsure 10 15\teh hm",
        "T3\tDrug 0 2\tNo",
        "#1\tNote T1\tx",
    ]
    (example,) = read(tmp_path, {"a.txt": "No\r\npain. eh hm", "a.ann": "\r\n".join(lines)})
    assert parts(example) == [["No\r\npain."], [], ["eh hm"]]


def test_conllu(tmp_path):
    def row(index, form, misc="_"):
        return "\t".join([index, form, *"_" * 7, misc])

    lines = ["# newdoc id = one", "# text = a = b.", row("1", "a"), "", "# newpar"]
    lines += [row("1-2", "Don't", "SpaceAfter=No"), row("1", "Do"), row("2", "n't"), row("3", "!")]
    lines += ["", "# newdoc", row("1", "Next")]
    first, second = read(tmp_path, {"a.conllu": "\n".join(lines)})
    assert (first.id, first.text, second.text) == ("one", "a = b.\n\nDon't!", "Next")
    assert parts(first)[0] == ["a = b.", "Don't!"]


def test_a_sentence_a_line(tmp_path):
    (example,) = read(tmp_path, {"a.txt": "One.\r\nTwo \r\n\r\nThree\r\n"})
    assert example.text == "One. Two\n\nThree"
    assert parts(example)[0] == ["One.", "Two", "Three"]


@pytest.mark.parametrize("profile", ["ctakes", "dkpro"])
def test_annotated_xmi_reads_back_with_its_rows_as_the_table(cli, segmenter, tmp_path, profile):
    (tmp_path / "a.xmi").write_bytes(xmi(NOTE))
    cli("annotate", tmp_path / "a.xmi", "-o", tmp_path / "out", "--profile", profile)
    (example,) = read_gold(tmp_path / "out")
    assert (example.text, example.gold) == (NOTE, segmenter.segment(NOTE))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.jsonl": '{"text": "Secret", "sentences": [[0, 7]]}'}, "line 1: the span 0-7"),
        ({"a.jsonl": '{"text": "Secret", "sentences": [[0, 4], [2, 6]]}'}, "overlap"),
        ({"a.jsonl": '{"text": "Secret", "sentences": ["Secret"]}'}, r"list of \[begin, end\]"),
        ({"a.jsonl": '{"text": "Secret"}'}, '"sentences"'),
        ({"a.jsonl": '{"text": "A Secret", "sentences": [[0, 6]]}'}, "part of the word at 6"),
        ({"a.marked": "⟦One⟧\n⟦Secret"}, "line 2"),
        ({"a.txt": "A\nSecret b", "a.ann": "T1\tSentence 3 9\tSecret"}, "line ends"),
        ({"a.conllu": "1 Secret"}, "ten columns"),
        ({"a.xmi": xmi("Secret")}, "no Sentence"),
        ({"a.pdf": "Secret"}, "holds no"),
    ],
)
def test_bad_gold_is_named_but_not_quoted(tmp_path, files, cause):
    with pytest.raises(SegmenterError, match=cause) as raised:
        read(tmp_path, files)
    assert "Secret" not in str(raised.value)


def test_labels_kept_apart_need_the_very_text(tmp_path):
    texts, labels = tmp_path / "texts.jsonl", tmp_path / "labels.jsonl"
    labels.write_text(json.dumps({"sha256": fingerprint("Hi. Yo"), "sentences": [[0, 3], [4, 6]]}))
    texts.write_text('{"text": "Other"}\n{"text": "Hi. Yo"}')
    assert [parts(example)[0] for example in read_standoff(texts, labels)] == [["Hi.", "Yo"]]
    texts.write_text('{"text": "Hi.  Yo"}')
    with pytest.raises(SegmenterError, match="sha256"):
        list(read_standoff(texts, labels))


def test_our_corpus_is_large_and_well_formed():
    train, dev = (list(read_gold(ROOT / "corpus/notes" / part)) for part in ("train", "dev"))
    assert len(dev) >= 100
    assert len({example.text for example in train + dev}) == len(train + dev) >= 600
    for example in train + dev:
        assert_partition(example.text, example.gold)

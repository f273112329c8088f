import gzip
import os
import zipfile

import pytest
from cas_tools import NOTE, ROOT, xmi
from review_tools import Page, write_jsonl

from cassis_segmenter.corpus.gold import read_gold

TWO = "The patient is well. She went home."


@pytest.fixture
def notes(tmp_path):
    (tmp_path / "notes").mkdir()
    return tmp_path / "notes"


@pytest.fixture
def page(tmp_path):
    return tmp_path / "out/report.html"


def test_a_folder_of_every_form(cli, notes, page):
    (notes / "deep").mkdir()
    (notes / "deep/plain").write_text("Plain note.")
    (notes / "deep/loop").symlink_to(notes)
    (notes / "packed.txt.gz").write_bytes(gzip.compress(b"Packed note."))
    (notes / "cas.xmi.gz").write_bytes(gzip.compress(xmi("CAS note.")))
    (notes / "cas.xcas").write_text(
        '<CAS><uima.cas.Sofa _id="1" sofaNum="1" sofaID="_InitialView" sofaString="XCAS."/></CAS>'
    )
    (notes / "cas.json").write_text(
        '{"%FEATURE_STRUCTURES": [{"%ID": 1, "%TYPE": "uima.cas.Sofa", "sofaNum": 1, '
        '"sofaID": "_InitialView", "sofaString": "JSON note."}]}'
    )
    with zipfile.ZipFile(notes / "two.zip", "w") as archive:
        archive.writestr("a.xmi", xmi("First member."))
        archive.writestr("b.xmi", xmi("Second member."))
    write_jsonl(notes / "lines.jsonl", {"id": "x", "text": "Line note."}, {"text": " "})
    (notes / "rows.csv").write_text("id,text\n7,Row note.\n")
    (notes / "gold.marked").write_text("⟦Marked note.⟧", "utf-8")
    (notes / "brat.txt").write_text("Brat note.")
    (notes / "brat.ann").write_text("T1\tSentence 0 10\tBrat note.\n")
    (notes / "settings.json").write_text('{"a": 1}')
    (notes / "README").write_text("No note.")
    os.mkfifo(notes / "pipe")
    before = {path: path.read_bytes() for path in notes.iterdir() if path.is_file()}

    ran = cli("review", notes, "-o", page)
    assert ran.code == 0, ran.err
    shown = Page(page)
    titles = (title.partition(" ")[2] for title in shown.titles)
    assert dict(zip(titles, shown.texts, strict=True)) == {
        "deep/plain": "Plain note.",
        "packed.txt.gz": "Packed note.",
        "cas.xmi.gz": "CAS note.",
        "cas.xcas": "XCAS.",
        "cas.json": "JSON note.",
        "two.zip: a.xmi": "First member.",
        "two.zip: b.xmi": "Second member.",
        "lines.jsonl: x": "Line note.",
        "rows.csv: 7": "Row note.",
        "gold.marked": "Marked note.",
        "brat.txt": "Brat note.",
    }
    assert "11 notes" in ran.err
    assert "in 2 notes compared" in ran.err
    assert "holds patient text" in page.read_text("utf-8")
    assert before == {path: path.read_bytes() for path in notes.iterdir() if path.is_file()}


def test_an_export_with_columns_of_its_own(cli, notes, page):
    (notes / "export.dat").write_text("row|report\nr1|Seen today.\n")
    columns = "--text-column", "report", "--id-column", "row"
    assert cli("review", notes / "export.dat", "-o", page, *columns).code == 0
    assert (Page(page).titles, Page(page).texts) == (["1. export.dat: r1"], ["Seen today."])


def test_bad_files_are_named_and_the_others_go_on(cli, notes, page):
    (notes / "cut.xmi").write_bytes(xmi("Secret words.")[:-30])
    (notes / "dead.txt").symlink_to(notes / "gone")
    (notes / "open.marked").write_text("⟦Secret words.", "utf-8")
    (notes / "rows.jsonl").write_text('Secret words\n{"text": "Secret but sound."}\n')
    overlapping = 'dkpro:Sentence begin="0" end="13"', 'dkpro:Sentence begin="7" end="13"'
    (notes / "twice.xmi").write_bytes(xmi("Secret twice.", *overlapping))
    ran = cli("review", notes, "-o", page)
    assert ran.code == 1
    errors = [line for line in ran.err.splitlines() if line.startswith("error: ")]
    for name, line in zip(sorted(notes.iterdir()), errors, strict=True):
        assert line.count(str(name)) == 1
    assert "Secret" not in ran.err + ran.out
    assert sorted(Page(page).texts) == ["Secret but sound.", "Secret twice."]
    assert "5 errors" in page.read_text("utf-8")


@pytest.mark.parametrize("flags", [(), ("--no-non-sentences",), ("--tables", "exclude")])
def test_our_own_result_shows_no_difference(cli, notes, page, flags):
    cli("annotate", ROOT / "examples/note.txt", "-o", notes, *flags)
    ran = cli("review", notes, "-o", page)
    assert Page(page).tables
    assert "0 differences in 1 note compared" in ran.err


def test_differences_from_the_cas_and_from_gold_that_is_the_input(cli, notes, page):
    (notes / "a.xmi").write_bytes(xmi(TWO, f'textspan:Sentence begin="0" end="{len(TWO)}"'))
    cli("review", notes, "-o", page)
    assert Page(page).labels == [(21, "CAS joins")]
    gold = write_jsonl(notes / "g.jsonl", {"text": TWO, "sentences": [[0, 3], [4, 20], [21, 35]]})
    cli("review", gold, "-o", page)
    assert Page(page).labels == [(4, "gold splits")]


def test_notes_with_gold_are_shown_first_and_copied_last(cli, notes, page, tmp_path):
    for name, text in {"a.txt": NOTE, "b.txt": "Changed text.", "c.txt": TWO}.items():
        (notes / name).write_bytes(text.encode())
    gold = write_jsonl(
        tmp_path / "gold.jsonl",
        {"id": "other", "text": TWO, "sentences": [[0, 35]]},
        {"id": "b", "text": "Old text.", "sentences": [[0, 9]]},
    )
    copying = "--copy", 2, "--copy-to", tmp_path / "copies"
    ran = cli("review", notes, "-o", page, "--gold", gold, "--limit", 1, *copying)
    assert (ran.code, Page(page).texts) == (0, [TWO])
    assert "b.txt: the gold with its id has another text" in ran.err
    assert "match no note: 1" in ran.err
    assert {each.text for each in read_gold(tmp_path / "copies")} == {NOTE, "Changed text."}


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("a.txt -o r.html --copy 3", 2, "go together"),
        ("a.txt -o r.html --copy-to new", 2, "go together"),
        ("a.txt -o r.html --copy 3 --copy-to .", 2, "new or empty"),
        ("a.txt -o r.html --gold missing", 2, "no file or folder missing"),
        (". -o a.txt", 2, "ends in .html"),
        ("a.txt -o a.txt", 2, "overwrite the input"),
        ("a.txt -o a.txt/r.html", 1, "cannot make the folder"),
        ("empty -o r.html", 1, "holds no note"),
    ],
)
def test_refusals_write_nothing(cli, notes, monkeypatch, arguments, code, words):
    monkeypatch.chdir(notes)
    (notes / "a.txt").write_text(TWO)
    (notes / "empty").mkdir()
    ran = cli("review", *arguments.split())
    assert ran.code == code
    assert words in ran.err
    assert sorted(path.name for path in notes.iterdir()) == ["a.txt", "empty"]
    assert (notes / "a.txt").read_text() == TWO

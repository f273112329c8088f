import zipfile

import cassis
from cas_tools import NOTE, covered
from hypothesis import example, given, settings
from java_tools import UIMA_VERSIONS, load_strictly
from review_tools import HOSTILE, Page, write_jsonl
from strategies import texts

from cassis_segmenter.corpus.gold import read_gold
from cassis_segmenter.review.copies import as_xmi, portable
from cassis_segmenter.review.findings import Note
from cassis_segmenter.review.run import Review
from cassis_segmenter.uima import names


@settings(max_examples=40)
@given(texts.filter(str.strip))
@example(HOSTILE)
@example("Labs:\n----------\nNa    K     Cl\n139   4.1   101\n140   3.9   99\n----------\n")
def test_a_copy_is_xml_1_0_all_in_sentences_and_reads_back(segmenter, tmp_path_factory, text):
    found = segmenter.segment(text)
    data = as_xmi(text, found, "note.xmi")
    assert data.startswith(b'<?xml version="1.0"')
    solid = "".join(portable(text).split())
    assert "".join("".join(covered(data, "dkpro:Sentence")).split()) == solid
    assert "".join(covered(data, "dkpro:Token")) == solid
    path = tmp_path_factory.getbasetemp() / "copy.xmi"
    path.write_bytes(data)
    (read,) = read_gold(path)
    assert read.gold == found
    assert list(map(str.isspace, read.text)) == list(map(str.isspace, text))


def copy(cli, tmp_path, *records, count=5):
    notes = write_jsonl(tmp_path / "notes.jsonl", *records)
    options = "--copy", count, "--copy-to", tmp_path / "copies"
    return cli("review", notes, "-o", tmp_path / "r.html", *options)


def test_a_correction_comes_back_as_gold_and_as_a_difference(cli, segmenter, tmp_path):
    text = NOTE + "\fSeen\0again."
    assert copy(cli, tmp_path, {"id": "n1", "text": text}).code == 0
    types = cassis.load_typesystem(tmp_path / "copies/TypeSystem.xml")
    cas = cassis.load_cas_from_xmi(tmp_path / "copies/01-n1.xmi", types)
    assert cas.sofa_string == NOTE + "\nSeen\ufffdagain."
    first, second, *_ = cas.select(names.DKPRO_SENTENCE)
    cas.remove(second)
    first.end = second.end
    (tmp_path / "corrected").mkdir()
    with zipfile.ZipFile(tmp_path / "corrected/01-n1.zip", "w") as export:
        export.writestr("admin.xmi", cas.to_xmi())
        export.writestr("TypeSystem.xml", types.to_xml())

    (read,) = read_gold(tmp_path / "corrected")
    found = segmenter.segment(text)
    assert read.gold.sentences[0].end == found.sentences[1].end
    assert read.gold.sentences[1:] == found.sentences[2:]
    assert read.gold.non_sentences == found.non_sentences != ()
    page = tmp_path / "r.html"
    ran = cli("review", tmp_path / "notes.jsonl", "-o", page, "--gold", tmp_path / "corrected")
    assert ran.code == 0
    assert Page(page).labels == [(found.sentences[1].begin, "gold joins")]


def test_java_uima_loads_a_copy_strictly(cli, tmp_path):
    copy(cli, tmp_path, {"text": NOTE + HOSTILE})
    path = tmp_path / "copies/01-1.xmi"
    (seen,) = load_strictly(UIMA_VERSIONS[-1], [("xmi", path, path.with_name("TypeSystem.xml"))])
    sentences = [text for _, kind, text in seen if kind == names.DKPRO_SENTENCE]
    assert sentences == covered(path.read_bytes(), "dkpro:Sentence") != []


def test_ids_make_plain_distinct_names_and_no_text_is_copied_twice(cli, tmp_path):
    records = [("../../up", "One."), ("../../up", "Two."), ("../../up", "Two."), ("漢", "Three.")]
    assert copy(cli, tmp_path, *({"id": key, "text": text} for key, text in records)).code == 0
    written = sorted(path.name[3:] for path in (tmp_path / "copies").glob("0[123]-*"))
    assert written == ["note.xmi", "up.xmi", "up.xmi"]
    assert len(list((tmp_path / "copies").iterdir())) == 4


def test_a_used_folder_is_refused(cli, tmp_path):
    copy(cli, tmp_path, {"text": NOTE})
    corrected = tmp_path / "copies/01-1.xmi"
    corrected.write_text("my work")
    ran = copy(cli, tmp_path, {"text": NOTE})
    assert (ran.code, corrected.read_text()) == (2, "my work")
    assert "new or empty folder" in ran.err


def test_a_file_that_appears_during_the_run_is_kept(segmenter, tmp_path):
    run = Review(1, 1, None, (said := []).append)
    run.read(segmenter._engine, [Note("a", "a", "a", NOTE)])
    (tmp_path / "01-a.xmi").write_text("my work")
    run.copy_to(tmp_path)
    assert (tmp_path / "01-a.xmi").read_text() == "my work"
    assert run.totals["errors"] == len(said) == 1

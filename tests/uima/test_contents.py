"""gzip, zip and INCEpTION's exports."""

import gzip
import zipfile

import pytest
from cas_tools import ROOT, xmi
from form_tools import (
    FORMS,
    SENTENCES,
    annotate,
    as_json,
    as_xmi,
    refusal,
    run,
    sentences,
    unzipped,
    zipped,
)

from cassis_segmenter.errors import InputError
from cassis_segmenter.uima import archives, names
from cassis_segmenter.uima.gold import stored_spans
from cassis_segmenter.uima.options import Options
from cassis_segmenter.uima.stored import StoredDocument
from cassis_segmenter.uima.typesystem import Descriptor

TYPES = (ROOT / "typesystems/DkproSentence.xml").read_bytes()
EXPORT = zipped({"admin.xmi": xmi("One. Two."), "TypeSystem.xml": TYPES})


@pytest.mark.parametrize("form", FORMS)
def test_gzip_stays_gzip_with_no_time_in_it(form):
    result = annotate(gzip.compress(form(), mtime=99))
    assert gzip.decompress(result) == annotate(form())
    assert result[4:8] == bytes(4)
    assert annotate(result) == result


def test_a_document_export_is_read_with_its_type_system_which_gains_our_types():
    result = annotate(EXPORT)
    members = unzipped(result)
    assert sentences(members["admin.xmi"], names.DKPRO_SENTENCE) == ["One.", "Two."]
    assert (
        names.NON_SENTENCE in Descriptor().merge(members["TypeSystem.xml"]).hierarchy().supertypes
    )
    assert annotate(result) == result
    assert stored_spans(result) == ("One. Two.", [(0, 4), (5, 9)], [])


@pytest.mark.parametrize("start", ["", "/"])
def test_a_project_export_keeps_all_else(start):
    untouched = {
        "exportedproject.json": b"{}",
        f"{start}source/a.xmi": as_xmi(),
        f"{start}annotation/": b"",
        f"{start}annotation_ser/a.xmi/admin.ser": b"\xac\xed\0\5",
    }
    ours = {f"{start}annotation/é/admin.zip": EXPORT, f"{start}curation/b/USER.json": as_json()}
    result, outcome = run(zipped(untouched | ours))
    members = unzipped(result)
    assert list(members) == [*untouched, *ours]
    assert members == untouched | {name: annotate(data) for name, data in ours.items()}
    assert (outcome.status, outcome.sentences) == ("annotated", 5)
    with pytest.raises(InputError, match="holds 2 CASes"):
        stored_spans(result)


def test_what_is_no_cas_in_a_zip_is_copied():
    others = {"a.txt": b"A note.", "b.xml": b"<html/>", "__MACOSX/._a.xmi": b"\0\5", "c": b""}
    members = unzipped(annotate(zipped(others | {"a.xmi": as_xmi()}), "a.zip"))
    assert sentences(members.pop("a.xmi")) == SENTENCES
    assert members == others


def test_a_bad_member_is_named():
    data = zipped({"x/a.zip": zipped({"a.xmi": as_xmi()[:-9]})})
    assert refusal(data).startswith("x/a.zip: a.xmi: not well-formed")


def test_an_archive_without_a_cas_says_what_to_do():
    assert "unpack it" in refusal(zipped({"a.txt": b"A note."}), "a.zip")
    assert "secondary format" in refusal(zipped({"exportedproject.json": b"{}"}))


@pytest.mark.parametrize("name", ["../a.xmi", "b/../../a.xmi", "/a.xmi", "..\\a.xmi", "C:a.xmi"])
def test_a_path_outside_the_folder_is_refused(name):
    assert "outside" in refusal(zipped({name: as_xmi()}))


def test_an_import_in_an_archive_is_never_read_from_the_disk():
    location = ROOT / "typesystems/CtakesSentence.xml"
    types = TYPES.replace(
        b"<types>", f'<imports><import location="{location}"/></imports><types>'.encode()
    )
    members = unzipped(annotate(zipped({"a.xmi": xmi("One."), "TypeSystem.xml": types})))
    assert names.CTAKES_SENTENCE.encode() not in members["TypeSystem.xml"]


LARGE = as_xmi() + b" " * 60_000


@pytest.mark.parametrize(
    "data",
    [
        LARGE * 2,
        gzip.compress(LARGE * 2),
        zipped({"a.xmi": LARGE, "b.xmi": LARGE}),
        zipped({"a.xmi.gz": gzip.compress(LARGE), "b.zip": zipped({"b.xmi": LARGE})}),
    ],
    ids=["plain", "gzip", "zip", "nested"],
)
def test_the_size_limit_is_for_all_of_a_file_together(data):
    with pytest.raises(InputError, match="limit of 100000 bytes"):
        StoredDocument(data, Options(), max_bytes=100_000)


def test_a_member_that_lies_about_its_size_is_damaged():
    data = zipped({"a.xmi": LARGE}).replace(len(LARGE).to_bytes(4, "little"), b"\x09\0\0\0")
    assert "damaged" in refusal(data)


def test_the_other_limits(monkeypatch):
    data = gzip.compress(gzip.compress(gzip.compress(as_xmi())))
    assert run(data)[1].status == "annotated"
    assert "inside each other" in refusal(gzip.compress(data))
    assert "unusual compression" in refusal(zipped({"a.xmi": as_xmi()}, zipfile.ZIP_BZIP2))
    monkeypatch.setattr(archives, "MAX_MEMBERS", 1)
    assert "more than 1 files" in refusal(EXPORT)

import gzip

import pytest
from form_tools import FORMS, annotate, as_xmi, refusal, run, sentences, structures

from cassis_segmenter.errors import InputError
from cassis_segmenter.uima import names
from cassis_segmenter.uima.formats import NotACasError, may_be_document
from cassis_segmenter.uima.gold import stored_spans

IMAGE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))


def test_which_files_are_opened():
    opened = "a.txt A.XMI a.txt.xmi.gz 1234 note.20240101 Dr.Smith a.json a.zip a.bin log a.log.txt"
    others = (
        ".a.xmi TypeSystem.xml typesystem.xml.gz run.log run.log.1.gz A.PNG README a.txt~ a.csv"
    )
    assert list(filter(may_be_document, f"{opened} {others}".split())) == opened.split()


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["a.txt", "a", "a.zip", "a.json.gz"])
def test_content_outranks_the_name(form, name):
    assert annotate(form(), name) == annotate(form())


@pytest.mark.parametrize("name", ["a.txt", "a"])
@pytest.mark.parametrize(
    "text", ["<b>HPI</b>", "<<DRAFT>>", "[**Name**] is", "{x}", "UIMA is", "PK"]
)
def test_a_note_may_start_like_something_else(text, name):
    assert sentences(annotate(text.encode(), name)) == [text]


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b"", "a.xmi", "empty"),
        (b"", "a.txt.gz", "empty"),
        (as_xmi()[:-30], "a.xmi", "cut short"),
        (as_xmi()[:-30], "a", "cut short"),
        (gzip.compress(as_xmi())[:-30], "a.gz", "cut short"),
        (b"404 Not Found", "a.xmi", "named like a CAS"),
        (bytes(500), "a.xmi", "named like a CAS"),
        (IMAGE, "a.txt", "binary data"),
        (b"<ClinicalDocument/>", "a.xml", "XML, but not"),
        (b"UIMA\0\0\0\1", "a.bin", "write it as XMI"),
        (b"AMIU\1\0\0\0", "a", "write it as XMI"),
        (b"\xac\xed\0\5sr", "a.ser", "write it as XMI"),
        (b'{"_context": {}, "_views": {}}', "a.json", "older JSON"),
        (as_xmi().replace(b"sofaString", b"sofaURI"), "a.xmi", "only a URI"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_document_that_cannot_be_used_fails_with_its_cause(data, name, cause):
    with pytest.raises(InputError, match=cause) as caught:
        run(data, name)
    assert not isinstance(caught.value, NotACasError)


@pytest.mark.parametrize(
    ("data", "name"), [(IMAGE, "scan"), (b"%PDF-1.4", "scan.1"), (b'{"rows": 3}', "about.json")]
)
def test_what_lies_beside_the_documents_is_told_apart(data, name):
    with pytest.raises(NotACasError):
        run(data, name)


def without_ours(found, before):
    written = (names.CTAKES_SENTENCE, names.DKPRO_SENTENCE, names.NON_SENTENCE)
    return [
        (number, each)
        for number, each in found.items()
        if each.type not in written and (number in before or each.type != names.CTAKES_SEGMENT)
    ]


def test_every_real_file_is_annotated_and_otherwise_unchanged_or_rightly_refused(data):
    refused = {"sofa-uri.xmi": "only a URI", ".bin": "binary or Java-serialised"}
    paths = [path for path in sorted((data / "cas").rglob("*")) if path.is_file()]
    assert paths
    for path in paths:
        content = path.read_bytes()
        if cause := refused.get(path.name) or refused.get(path.suffix):
            assert cause in refusal(content, path.name)
        elif b"<typeSystemDescription" in content:
            assert "descriptor" in refusal(content, path.name)
        elif path.name == "SOURCES.md":
            assert not may_be_document(path.name)
        elif b"sofaString" not in content:
            result, outcome = run(content, path.name)
            assert (result, outcome.status) == (content, "no_text"), path
        else:
            assert may_be_document(path.name)
            result = annotate(content, path.name)
            before, after = structures(content), structures(result)
            assert without_ours(after, before) == without_ours(before, before), path
            assert sentences(result) or sentences(result, names.DKPRO_SENTENCE), path
            assert stored_spans(result)[1], path
            assert annotate(result) == result, path

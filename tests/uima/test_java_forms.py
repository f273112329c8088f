"""Java UIMA loads XCAS, XML 1.1, other encodings and new CASes strictly, with the right text."""

import pytest
from cas_tools import ROOT, xmi
from form_tools import SENTENCES, TEXT, annotate, as_xcas, declared, sentences
from java_tools import UIMA_VERSIONS, load_strictly

from cassis_segmenter.uima import names
from cassis_segmenter.uima.typesystem import Descriptor

OURS = sorted((ROOT / "typesystems").glob("*.xml"))
# Long enough to cross the edges of the Java parser's buffers many times.
ODD = [f"Page{' x' * (n % 7)}\f\1 \x7f\x85\u2028 😀é\t\r\n\ufdd0{n}." for n in range(2000)]


def cases():
    """The form of the result, the file, and its sentences."""

    def xcas(text):
        return (
            as_xcas(text)
            .replace(b"org.example.Link", b"uima.tcas.Annotation")
            .replace(b' _ref_target="11"', b"")
        )

    odd = "\f".join(ODD)
    old = b'<CAS><uima.tcas.Document _content="text">One. Two.</uima.tcas.Document></CAS>'
    latin = declared(xmi(TEXT), encoding="ISO-8859-1").encode("latin-1", "xmlcharrefreplace")
    return [
        ("xcas", xcas(TEXT), SENTENCES),
        ("xcas", old, ["One.", "Two."]),
        ("xcas", declared(xcas(odd), "1.1").encode(), ODD),
        ("xmi", declared(xmi(odd), "1.1").encode(), ODD),
        ("xmi", declared(xmi(odd), "1.1", "UTF-16").encode("utf-16"), ODD),
        ("xmi", declared(xmi(TEXT), encoding="UTF-16").encode("utf-16"), SENTENCES),
        ("xmi", declared(xmi(TEXT)).encode("utf-8-sig"), SENTENCES),
        ("xmi", latin, SENTENCES),
        ("xmi", TEXT.encode(), SENTENCES),
        ("xmi", odd.encode(), ODD),
        ("xmi", b"", []),
    ]


def of_type(seen, kind):
    assert isinstance(seen, list), seen
    return [text for _, name, text in seen if name == kind]


@pytest.mark.parametrize("version", UIMA_VERSIONS)
def test_our_own_notes(tmp_path, version):
    jobs, expected = [], []
    for number, (form, data, texts) in enumerate(cases()):
        (tmp_path / str(number)).write_bytes(annotate(data, "note.txt", profile="both"))
        jobs.append((form, tmp_path / str(number), *OURS))
        expected.append(texts)
    loaded = load_strictly(version, jobs)
    for number, (seen, texts) in enumerate(zip(loaded, expected, strict=True)):
        for kind in (names.CTAKES_SENTENCE, names.DKPRO_SENTENCE):
            assert of_type(seen, kind) == texts, number
    assert of_type(loaded[-3], names.DKPRO_METADATA) == [TEXT]
    assert of_type(loaded[-3], "uima.tcas.DocumentAnnotation") == []


@pytest.mark.parametrize("version", UIMA_VERSIONS)
def test_real_xcas_that_java_loads_still_loads(data, tmp_path, version):
    types = Descriptor().merge_file(data / "cas/ctakes/TypeSystem.xml")
    (tmp_path / "types").write_bytes(types.declare([names.NON_SENTENCE]).to_bytes())
    paths = [
        *sorted((data / "cas/ctakes/xcas").iterdir()),
        data / "cas/uima-java/formats/emoji.xcas",
    ]
    results = [tmp_path / path.name for path in paths]
    for path, result in zip(paths, results, strict=True):
        result.write_bytes(annotate(path.read_bytes()))
    loaded = load_strictly(
        version, [("xcas", each, tmp_path / "types") for each in paths + results]
    )
    trios = zip(results, loaded, loaded[len(paths) :], strict=False)
    checked = [(result, after) for result, before, after in trios if isinstance(before, list)]
    assert len(checked) >= 5  # two use types that cTAKES's own type system lacks
    for result, after in checked:
        assert of_type(after, names.CTAKES_SENTENCE) == sentences(result.read_bytes())

"""Real Java UIMA loads our results strictly and reads the text that we meant."""

import pytest
from cas_tools import EXAMPLES, NOTE, ROOT, covered, everything_else, xmi
from java_tools import UIMA_VERSIONS, load_strictly
from lxml import etree

from cassis_segmenter.uima import names

OURS = sorted((ROOT / "typesystems").glob("*.xml"))
TYPES = {
    names.CTAKES_SENTENCE: "textspan:Sentence",
    names.DKPRO_SENTENCE: "dkpro:Sentence",
    names.NON_SENTENCE: "ours:NonSentence",
}


def assert_same_text(version, jobs):
    for job, seen in zip(jobs, load_strictly(version, jobs), strict=True):
        assert isinstance(seen, list), (job, seen)
        expected = {name: covered(job[1].read_bytes(), tag) for name, tag in TYPES.items()}
        assert any(expected.values())
        assert {name: [t for _, kind, t in seen if kind == name] for name in TYPES} == expected


@pytest.mark.parametrize("version", UIMA_VERSIONS)
def test_our_own_notes(cli, tmp_path, version):
    (tmp_path / "in.xmi").write_bytes(xmi(NOTE))
    both, stock = tmp_path / "both/in.xmi", tmp_path / "stock/in.xmi"
    cli("annotate", tmp_path / "in.xmi", "-o", both, "--profile", "both")
    cli("annotate", tmp_path / "in.xmi", "-o", stock, "--no-non-sentences")
    cli("annotate", EXAMPLES / "dkpro", "-o", tmp_path / "dkpro")
    assert "HPI: Pt feels 😀 today." in covered(both.read_bytes(), "textspan:Sentence")
    assert any("\r\n" in each for each in covered(both.read_bytes(), "textspan:Sentence"))
    ctakes_only = ROOT / "typesystems/CtakesSentence.xml"
    jobs = [
        ("xmi", both, both.with_name("TypeSystem.xml")),
        ("xmi", stock, ctakes_only),
        ("xmi", tmp_path / "dkpro/radiology.xmi", tmp_path / "dkpro/TypeSystem.xml"),
    ]
    assert_same_text(version, jobs)
    (refusal,) = load_strictly(version, [("xmi", both, ctakes_only)])
    assert isinstance(refusal, str), "the load must be strict"


def real_xmi_with_text(folder):
    for path in sorted(folder.rglob("*.xm[il]")):
        content = path.read_bytes()
        if b"<xmi:XMI" in content and b"sofaString" in content and b'"1.1"' not in content[:30]:
            yield path


def test_real_files_are_annotated_and_otherwise_unchanged(cli, data, tmp_path):
    files = list(real_xmi_with_text(data / "cas"))
    assert files
    for path in files:
        first, second = tmp_path / "first/cas.xmi", tmp_path / "second/cas.xmi"
        assert cli("annotate", path, "-o", first).code == 0, path
        before, after = path.read_bytes(), first.read_bytes()
        assert covered(after, "textspan:Sentence") or covered(after, "dkpro:Sentence"), path
        assert everything_else(after, before) == everything_else(before, before), path
        assert cli("annotate", first, "-o", second).code == 0
        assert second.read_bytes() == after, path


def guessed_types(path, known, target):
    """Declare the types that a file uses and `known` lacks, with every feature as a string."""
    declared = {
        each.text.strip()
        for file in known
        for each in etree.parse(file).iterfind(".//{*}typeDescription/{*}name")
    }
    used = {}
    for element in etree.parse(path).getroot().iterchildren("*"):
        tag = etree.QName(element)
        name = f"{tag.namespace[8:-6].replace('/', '.')}.{tag.localname}"
        if name not in declared and not name.startswith(("uima.cas.", "uima.tcas.")):
            used.setdefault(name, set()).update(element.attrib, (each.tag for each in element))
    body = ""
    for name, features in used.items():
        supertype = "uima.tcas.Annotation" if features & {"sofa", "begin"} else "uima.cas.TOP"
        body += f"<typeDescription><name>{name}</name><supertypeName>{supertype}</supertypeName>"
        body += "<features>"
        for feature in sorted(features - {"sofa", "begin", "end"}):
            if feature.isidentifier():
                body += f"<featureDescription><name>{feature}</name>"
                body += "<rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>"
        body += "</features></typeDescription>"
    namespace = "http://uima.apache.org/resourceSpecifier"
    target.write_text(
        f'<typeSystemDescription xmlns="{namespace}"><types>{body}</types></typeSystemDescription>'
    )
    return target


@pytest.mark.parametrize("version", UIMA_VERSIONS)
def test_real_files_that_java_loads_still_load(cli, data, tmp_path, version):
    before, after = [], []
    for number, path in enumerate(real_xmi_with_text(data / "cas")):
        beside = path.with_name("TypeSystem.xml")
        types = [*OURS, beside if beside.exists() else data / "cas/ctakes/TypeSystem.xml"]
        types.append(guessed_types(path, types, tmp_path / f"types{number}.xml"))
        result = tmp_path / str(number) / "cas.xmi"
        assert cli("annotate", path, "-o", result).code == 0
        before.append(("xmi", path, *types))
        after.append(("xmi", result, *types))
    loaded = load_strictly(version, before)
    jobs = [job for job, seen in zip(after, loaded, strict=True) if isinstance(seen, list)]
    assert len(jobs) > 0.75 * len(before)
    assert_same_text(version, jobs)

"""The examples, and the readers and tokenizers of real cTAKES and DKPro Core on our output."""

import socket
import subprocess

import pytest
from cas_tools import EXAMPLES, ROOT, covered, indexed, xmi
from java_tools import JAVA, UIMA_VERSIONS, classpath
from server_tools import environment, java, serving

TEXT = (
    "She feels 😀 today. She saw Dr. Lind for a cough.\n\n"
    "+------------+-------+-------+--------+\n"
    "| Drug       | Dose  | Route | Status |\n"
    "+------------+-------+-------+--------+\n"
    "| furosemide | 40 mg | PO    | ACTIVE |\n"
    "| warfarin   | 5 mg  | PO    | HELD   |\n"
    "+------------+-------+-------+--------+\n\n"
    "She will call if it gets worse.\n"
)
DOCUMENT_ID = (
    'DocumentID xmlns="http:///org/apache/ctakes/typesystem/type/structured.ecore" documentID="{}"'
)
PIPER = ROOT / "examples" / "ctakes" / "Sentences.piper"


@pytest.fixture(scope="module")
def url():
    with serving() as server:
        yield server.url


@pytest.fixture
def notes(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "note.txt").write_bytes(TEXT.encode())
    return tmp_path / "notes"


@pytest.fixture
def annotate(cli):
    def run(source, target, *flags):
        assert cli("annotate", source, "-o", target, "--device", "cpu", *flags).code == 0

    return run


def run_java(example, options, folder, *arguments, old=False, succeeds=True):
    jars = classpath(ROOT / "examples" / example / "pom.xml", *options)
    done = subprocess.run(
        [*java([jars], old=old), "-Dfile.encoding=UTF-8", *arguments],
        cwd=folder,
        env=environment(),
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done


@pytest.fixture(params=["5.1", "6.0"])
def piper(request, tmp_path):
    def run(lines, source, succeeds=True):
        (tmp_path / "Test.piper").write_text(lines)
        old = request.param == "5.1"
        runner = "org.apache.ctakes.core.pipeline.PiperFileRunner"
        arguments = runner, "-p", tmp_path / "Test.piper", "-i", source, "-o", tmp_path / "out"
        options = ["-Pctakes5"] * old
        return run_java("ctakes", options, tmp_path, *arguments, old=old, succeeds=succeeds)

    return run


def described(data, name):
    features = ("begin", "end", "sentenceNumber", "segmentId")
    return [[each.get(feature) for feature in features] for each in indexed(data, name)]


def test_the_piper_file(piper, url, notes, annotate, tmp_path):
    piper(PIPER.read_text().replace("http://127.0.0.1:8080", url), notes)
    live = (tmp_path / "out" / "note.txt.xmi").read_bytes()
    assert "warfarin" in "".join(covered(live, "ours:NonSentence"))
    assert {"furosemide", "warfarin", "cough"} <= set(covered(live, "syntax:WordToken"))

    (tmp_path / "bare.xmi").write_bytes(xmi(TEXT))
    annotate(tmp_path / "bare.xmi", tmp_path / "batch.xmi")
    for name in ("textspan:Sentence", "ours:NonSentence"):
        assert described(live, name) == described((tmp_path / "batch.xmi").read_bytes(), name)


def test_a_dead_server_stops_ctakes(piper, notes, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        lines = PIPER.read_text().replace("8080", f"{unused.getsockname()[1]} RetrySeconds=0")
        done = piper(lines, notes, succeeds=False)
    assert "cassis-segment: no sentences from" in done.stdout + done.stderr
    assert not list(tmp_path.glob("out/*.xmi"))


def test_ctakes_reads_and_tokenizes_batch_output(piper, annotate, tmp_path):
    for tables in ("rows", "exclude"):
        named = xmi(TEXT, DOCUMENT_ID.format(tables)).replace(
            b' xmi:id="10" sofa="1"', b' xmi:id="10"'
        )
        (tmp_path / "bare.xmi").write_bytes(named)
        annotate(tmp_path / "bare.xmi", tmp_path / "batch" / f"{tables}.xmi", "--tables", tables)
    annotate(EXAMPLES / "ctakes", tmp_path / "batch")
    piper("reader XmiTreeReader\nadd TokenizerAnnotatorPTB\nwriteXmis\n", tmp_path / "batch")

    results = {path.name.split(".")[0]: path.read_bytes() for path in tmp_path.glob("out/*.xmi")}
    assert len(results) == len(list(tmp_path.glob("batch/*")))
    words = {name: set(covered(data, "syntax:WordToken")) for name, data in results.items()}
    assert {"furosemide", "warfarin", "cough"} <= words["rows"]
    assert {"furosemide", "warfarin", "cough"} & words["exclude"] == {"cough"}
    assert all(words.values())


def test_the_dkpro_pipeline(url, notes, annotate, tmp_path):
    example = ROOT / "examples" / "dkpro" / "DkproPipeline.java"
    run_java("dkpro", [], tmp_path, example, url, notes, "live")
    live = (tmp_path / "live" / "note.txt.xmi").read_bytes()
    assert "warfarin" in "".join(covered(live, "ours:NonSentence"))
    assert any("warfarin" in each for each in covered(live, "dkpro:Sentence"))
    assert "warfarin" in covered(live, "dkpro:Token")

    annotate(tmp_path / "live", tmp_path / "again")
    assert (tmp_path / "again" / "note.txt.xmi").read_bytes() == live


def test_dkpro_reads_and_tokenizes_batch_output(annotate, tmp_path):
    (tmp_path / "bare.xmi").write_bytes(xmi(TEXT))
    annotate(tmp_path / "bare.xmi", tmp_path / "batch" / "bare.xmi", "--profile", "dkpro")
    annotate(EXAMPLES / "dkpro", tmp_path / "batch")
    run_java("dkpro", [], tmp_path, JAVA / "DkproRead.java", "batch", "out")

    written = sorted(tmp_path.glob("batch/*.xmi"))
    read = sorted(tmp_path.glob("out/*.xmi"))
    for before, after in zip(written, read, strict=True):
        for name in ("dkpro:Sentence", "ours:NonSentence"):
            assert covered(after.read_bytes(), name) == covered(before.read_bytes(), name)
    assert "warfarin" in covered(read[0].read_bytes(), "dkpro:Token")


@pytest.mark.parametrize("version", UIMA_VERSIONS)
def test_the_plain_uima_pipeline(version, url, notes, annotate, tmp_path):
    folder = ROOT / "examples" / "uima"
    arguments = folder / "UimaPipeline.java", url, folder / "Pipeline.xml", notes / "note.txt"
    printed = run_java("uima", [f"-Duima.version={version}"], tmp_path, *arguments).stdout

    (tmp_path / "bare.xmi").write_bytes(xmi(TEXT))
    flags = "--sentence-type", "org.example.Sentence"
    annotate(tmp_path / "bare.xmi", tmp_path / "batch" / "bare.xmi", *flags)
    batch = (tmp_path / "batch" / "bare.xmi").read_bytes()
    assert sorted(line.split("\t")[:3] for line in printed.splitlines()) == sorted(
        [name.partition(":")[2], *each[:2]]
        for name in ("x:Sentence", "ours:NonSentence")
        for each in described(batch, name)
    )

import gzip
import json
import os
import shutil
import sys

import pytest
from cas_tools import EXAMPLES, NOTE, covered, everything_else, indexed, xmi
from cassis import load_cas_from_xmi, load_typesystem
from folder_tools import DKPRO_PARAGRAPH, contents, put, report_lines

from cassis_segmenter.batch import worker
from cassis_segmenter.batch.writing import Writer
from cassis_segmenter.segment.words import WordEncoder
from cassis_segmenter.uima import names
from cassis_segmenter.uima.stored import StoredDocument

CAS = xmi(NOTE)
DKPRO = xmi(NOTE, DKPRO_PARAGRAPH)
SECRET = "Zelda Quixote"


@pytest.fixture
def annotate(cli, tmp_path, monkeypatch):
    """Put files in `in`, and annotate that folder into `out`."""
    monkeypatch.chdir(tmp_path)

    def run(files, *flags, source="in", output="out"):
        put(tmp_path / "in", files)
        return cli("annotate", source, "-o", output, "--device", "cpu", *flags)

    return run


def descriptor(*types):
    body = "".join(
        f"<typeDescription><name>{name}</name><supertypeName>{supertype}</supertypeName>"
        "</typeDescription>"
        for name, supertype in types
    )
    return (
        '<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier">'
        f"<types>{body}</types></typeSystemDescription>"
    ).encode()


def test_the_examples_keep_their_names_and_all_else(cli, tmp_path):
    source = shutil.copytree(EXAMPLES, tmp_path / "in")
    times = [path.stat().st_mtime_ns for path in sorted(source.rglob("*"))]
    ran = cli("annotate", source, "-o", tmp_path / "out")
    before, after = contents(EXAMPLES), contents(tmp_path / "out")
    cases = [name for name in before if name.endswith(".xmi")]
    assert (ran.code, ran.out) == (0, "")
    assert f"Files: {len(cases)} annotated." in ran.err
    assert after.keys() == before.keys()
    for name in cases:
        assert covered(after[name], "dkpro:Sentence" if "dkpro" in name else "textspan:Sentence")
        assert everything_else(after[name], before[name]) == everything_else(*[before[name]] * 2)
    assert contents(source) == before
    assert [path.stat().st_mtime_ns for path in sorted(source.rglob("*"))] == times


def test_odd_names_are_kept(annotate, tmp_path):
    kept = ["A.XMI", "Zoë Å/ß 1.xmi", "a/b/c/deep.xml", "no extension", "-x.xmi", "d.xmi/[1].xmi"]
    ran = annotate(
        {**dict.fromkeys(kept, CAS), "n.TXT": b"A note.", "z.xmi.GZ": gzip.compress(CAS)}
    )
    found = contents(tmp_path / "out")
    assert ran.code == 0
    assert set(found) == {*kept, "n.TXT.xmi", "z.xmi.GZ"}
    assert {found[name] for name in kept} == {gzip.decompress(found["z.xmi.GZ"])}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_a_name_that_is_not_utf8_or_holds_controls(annotate, tmp_path):
    latin = os.fsdecode(b"Zo\xeb")
    ran = annotate({latin + ".xmi": CAS, "\x1b[2J\n.xmi": b"<"}, "--report", "r.jsonl")
    assert set(contents(tmp_path / "out")) == {latin + ".xmi"}
    assert "\x1b" not in ran.err
    assert report_lines(tmp_path / "r.jsonl")[latin + ".xmi"]["status"] == "annotated"
    assert "1 finished earlier" in annotate({}).err


def test_a_ctakes_output_holds_cas_files_only(annotate, tmp_path):
    beside = {
        "TypeSystem.xml": descriptor((names.CTAKES_SEGMENT, "uima.tcas.Annotation")),
        "types.xml": descriptor(),
        ".DS_Store": b"\0\0",
        ".git/x.xmi": CAS,
        "run.log": b"It began.",
        "scan.png": b"\x89PNG",
    }
    ran = annotate({"a.xmi": CAS, **beside}, "--report", "report.jsonl")
    assert ran.code == 0
    assert "1 annotated, 3 ignored" in ran.err
    assert os.listdir(tmp_path / "out") == ["a.xmi"]  # noqa: PTH208
    assert {path.name for path in tmp_path.iterdir()} == {"in", "out", "report.jsonl"}


def test_each_dkpro_folder_gets_the_merged_type_system(annotate, tmp_path):
    paragraph = (names.DKPRO_DIV.replace("Div", "Paragraph"), "uima.tcas.Annotation")
    files = {
        "TypeSystem.xml": descriptor(paragraph, ("org.example.Top", "uima.cas.TOP")),
        "b/TypeSystem.xml": descriptor(paragraph, ("org.example.Own", "uima.cas.TOP")),
        **dict.fromkeys(["0.xmi", "a/1.xmi", "b/2.xmi"], DKPRO),
    }
    assert annotate(files).code == 0
    for name, own in [("0.xmi", "Top"), ("a/1.xmi", "Top"), ("b/2.xmi", "Own")]:
        path = tmp_path / "out" / name
        types = load_typesystem(path.with_name("TypeSystem.xml"))
        examples = [each.name for each in types.get_types() if "example" in each.name]
        assert examples == [f"org.example.{own}"]
        assert types.contains_type(names.NON_SENTENCE)
        assert load_cas_from_xmi(path, types).select(names.DKPRO_SENTENCE)


def test_a_type_system_in_the_output_is_added_to_and_never_replaced(annotate, tmp_path):
    put(tmp_path / "out", {"TypeSystem.xml": descriptor(("org.example.Old", "uima.cas.TOP"))})
    assert annotate({"a.xmi": DKPRO}).code == 0
    assert load_typesystem(tmp_path / "out/TypeSystem.xml").contains_type("org.example.Old")
    put(tmp_path / "out", {"TypeSystem.xml": b"<mine/>"})
    ran = annotate({})
    assert (ran.code, (tmp_path / "out/TypeSystem.xml").read_bytes()) == (1, b"<mine/>")
    assert "TypeSystem.xml for its result cannot be written" in ran.err


def test_a_type_system_that_is_an_input_is_left_alone(annotate, tmp_path):
    files = {"a.xmi": DKPRO, "TypeSystem.xml": descriptor()}
    ran = annotate(files, source="in/a.xmi", output="in/b.xmi")
    assert (ran.code, (tmp_path / "in/TypeSystem.xml").read_bytes()) == (0, descriptor())
    assert "left alone" in ran.err


def test_bad_files_are_named_and_never_quoted_while_the_others_go_on(annotate, tmp_path, cache):
    bad = {
        "cut.xmi": xmi(SECRET)[:-30],
        "empty.xmi": b"",
        "other.xml": f"<note>{SECRET}</note>".encode(),
        "tags.xmi": f"<a><{SECRET}></a>".encode(),
        "range.xmi": xmi(SECRET, 'textspan:Segment begin="0" end="999"'),
        "types/a.xmi": xmi(SECRET),
    }
    files = {**bad, "types/TypeSystem.xml": b"<", "a.xmi": xmi(SECRET), "z.xmi": CAS}
    ran = annotate(files, "--report", "r.jsonl")
    assert ran.code == 1
    assert set(contents(tmp_path / "out")) == {"a.xmi", "z.xmi"}
    assert f"2 annotated, {len(bad)} failed" in ran.err
    lines = report_lines(tmp_path / "r.jsonl")
    for name in bad:
        assert f"error: {os.path.join('in', name)}: {lines[name]['cause']}" in ran.err  # noqa: PTH118
    kept = b"".join(contents(cache).values())
    assert "Quixote" not in ran.out + ran.err + json.dumps(lines) + kept.decode("latin-1")
    assert kept
    assert b"z.xmi" not in kept


@pytest.mark.parametrize("stage", ["encode", "finish"])
def test_an_unforeseen_error_fails_one_file_and_quotes_nothing(
    annotate, tmp_path, monkeypatch, stage
):
    owner = WordEncoder if stage == "encode" else StoredDocument
    real = getattr(owner, stage)

    def fragile(self, argument):
        if SECRET in (argument if stage == "encode" else self.texts):
            raise ValueError(SECRET)
        return real(self, argument)

    monkeypatch.setattr(owner, stage, fragile)
    ran = annotate({"a.xmi": CAS, "b.xmi": xmi(SECRET), "c.xmi": CAS})
    found = contents(tmp_path / "out")
    assert (ran.code, list(found)) == (1, ["a.xmi", "c.xmi"])
    assert found["a.xmi"] == found["c.xmi"]
    assert "b.xmi: unexpected ValueError" in ran.err
    assert "Quixote" not in ran.err


def test_a_model_that_fails_on_everything_stops_the_run(annotate, tmp_path, monkeypatch):
    monkeypatch.setattr(WordEncoder, "encode", lambda *_: 1 / 0)
    ran = annotate({"a.xmi": CAS, "b.xmi": CAS})
    assert (ran.code, ran.err.count("error:"), contents(tmp_path / "out")) == (1, 1, {})


def test_a_file_over_the_limit_is_refused_unread(annotate, monkeypatch):
    monkeypatch.setattr(worker, "MAX_BYTES", len(CAS))
    ran = annotate({"a.xmi": CAS, "b.xmi": CAS + b" "})
    assert "b.xmi: it is, or unpacks to, more than the limit" in ran.err
    assert "1 annotated, 1 failed" in ran.err


def test_the_report_has_a_line_for_every_file(annotate, tmp_path):
    files = {"a.txt": NOTE.encode(), "b.xmi": xmi(""), "c.pdf": b"%PDF", "d/e.xmi": b""}
    ran = annotate(files, "--report", "logs/r.jsonl")
    lines = report_lines(tmp_path / "logs/r.jsonl")
    written = (tmp_path / "out/a.txt.xmi").read_bytes()
    assert lines["a.txt"] == {
        "version": 1,
        "file": "a.txt",
        "output": "a.txt.xmi",
        "status": "annotated",
        "resumed": False,
        "sentences": len(indexed(written, "textspan:Sentence")),
        "non_sentences": len(indexed(written, "ours:NonSentence")),
        "cause": None,
    }
    assert [(name, line["status"], line["output"]) for name, line in lines.items()][1:] == [
        ("b.xmi", "no_text", "b.xmi"),
        ("c.pdf", "ignored", None),
        ("d/e.xmi", "failed", None),
    ]
    assert "1 annotated, 1 had no text, 1 ignored (no note or CAS), 1 failed" in ran.err
    annotate({}, "--report", "logs/r.jsonl")
    again = {name: {**line, "resumed": bool(line["output"])} for name, line in lines.items()}
    assert report_lines(tmp_path / "logs/r.jsonl") == again


def test_the_output_and_the_report_may_lie_inside_the_input(annotate, tmp_path):
    for _ in range(2):
        ran = annotate({"a.xmi": CAS}, "--no-resume", "--report", "in/r.jsonl", output="in/out")
        assert "Files: 1 annotated." in ran.err
    assert set(contents(tmp_path / "in")) == {"a.xmi", "out/a.xmi", "r.jsonl"}


@pytest.mark.parametrize(
    ("source", "output", "flags", "message"),
    [
        ("missing", "out", [], "no file or folder"),
        ("in", "in", [], "must not be the input folder"),
        ("in", ".", [], "must not be the input folder"),
        ("in", "in/a.xmi", [], "is a file"),
        ("in/a.xmi", "in/../in/a.xmi", [], "overwrite the input"),
        ("in", "out", ["--report", "out/r.jsonl"], "outside the output"),
        ("in", "out", ["--report", "in/a.xmi"], "taken for an input"),
        ("in/a.xmi", "out", ["--report", "in/a.xmi"], "taken for an input"),
    ],
)
def test_places_that_cannot_work_are_refused(annotate, tmp_path, source, output, flags, message):
    ran = annotate({"a.xmi": CAS}, *flags, source=source, output=output)
    assert (ran.code, contents(tmp_path)) == (2, {"in/a.xmi": CAS})
    assert message in ran.err


def test_nothing_is_made_without_a_document_or_a_model(annotate, tmp_path):
    assert "holds no CAS file and no note" in annotate({"notes.csv": b"id,text"}).err
    ran = annotate({"a.xmi": CAS}, "--model", "in")
    assert (ran.code, (tmp_path / "out").exists()) == (1, False)
    assert "not a model folder" in ran.err


def test_one_file_goes_to_a_file_or_into_a_folder(annotate, tmp_path, cache):
    files = {"a.xmi": CAS, "n.txt": b"A note."}
    for source, output in [("a.xmi", "out"), ("a.xmi", "out/x/b.XMI"), ("n.txt", "out/c.xmi")]:
        assert annotate(files, source=f"in/{source}", output=output).code == 0
    assert set(contents(tmp_path / "out")) == {"a.xmi", "x/b.XMI", "c.xmi"}
    assert annotate({}, source="in/n.txt", output="in").code == 0
    ran = annotate({}, source="in/a.xmi", output="in")
    assert (ran.code, (tmp_path / "in/a.xmi").read_bytes()) == (1, CAS)
    assert set(contents(tmp_path / "in")) == {*files, "n.txt.xmi"}
    assert not contents(cache)


def test_a_note_gives_way_to_the_cas_that_has_its_result_s_name(annotate, tmp_path):
    assert annotate({"n.txt": b"The plain one."}).code == 0
    ran = annotate({"n.txt.xmi": xmi("Stored")})
    assert ran.code == 1
    assert "n.txt: its result and that of n.txt.xmi would have the same name" in ran.err
    assert covered((tmp_path / "out/n.txt.xmi").read_bytes(), "textspan:Sentence") == ["Stored"]


@pytest.mark.skipif(sys.platform != "linux", reason="the input must tell such names apart")
def test_names_that_only_the_output_confuses_do_not_overwrite(annotate, tmp_path, monkeypatch):
    files = dict.fromkeys(["A.xmi", "a.xmi", "P/1.xmi", "p/1.xmi"], CAS)
    assert annotate(files, output="all").code == 0
    assert set(contents(tmp_path / "all")) == set(files)
    monkeypatch.setattr(Writer, "ignores_case", lambda _: True)
    ran = annotate({})
    assert (ran.code, set(contents(tmp_path / "out"))) == (1, {"A.xmi", "P/1.xmi"})
    assert "cannot tell its name from A.xmi" in ran.err


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_and_pipes(annotate, tmp_path):
    source = put(tmp_path / "in", {"a.xmi": CAS, "trap/b.xmi": CAS})
    put(tmp_path, {"elsewhere/c.xmi": CAS, "out/d.xmi": CAS})
    links = {"loop": ".", "self": "self", "gone.xmi": "nowhere", "more": "../elsewhere"}
    for name, to in {**links, "d.xmi": "../out/d.xmi", "../out/a.xmi": "../in/a.xmi"}.items():
        (source / name).symlink_to(to)
    (tmp_path / "out/trap").symlink_to(source / "trap")
    os.mkfifo(source / "pipe")
    annotate({}, "--report", "r.jsonl")
    assert {name: line["status"] for name, line in report_lines(tmp_path / "r.jsonl").items()} == {
        "a.xmi": "annotated",
        "d.xmi": "failed",
        "gone.xmi": "failed",
        "pipe": "ignored",
        "self": "failed",
        "more/c.xmi": "annotated",
        "trap/b.xmi": "failed",
    }
    assert {(source / name).read_bytes() for name in ("a.xmi", "d.xmi", "trap/b.xmi")} == {CAS}


def test_a_folder_that_cannot_be_listed_or_written_fails_alone(annotate, tmp_path, monkeypatch):
    real = os.scandir

    def guarded(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", str(path))
        return real(path)

    monkeypatch.setattr(os, "scandir", guarded)
    put(tmp_path / "out", {"taken": b""})
    ran = annotate(dict.fromkeys(["locked/a.xmi", "taken/b.xmi", "z/c.xmi"], CAS))
    assert "locked: Permission denied" in ran.err
    assert "1 annotated, 2 failed" in ran.err


def test_the_flags_reach_the_annotator(annotate, tmp_path):
    annotate({"a.xmi": CAS}, "--profile", "dkpro", "--no-non-sentences")
    written = (tmp_path / "out/a.xmi").read_bytes()
    assert covered(written, "dkpro:Sentence")
    assert b"NonSentence" not in written
    ran = annotate({}, "--profile", "dkpro", "--existing", "keep", source="out", output="again")
    assert "0 annotated, 1 kept their sentences" in ran.err

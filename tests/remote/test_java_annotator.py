"""The jar in real UIMA 2.10 and 3, against a real server, compared with `annotate`."""

import socket
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cas_tools import NOTE, xmi
from java_tools import UIMA_VERSIONS
from server_tools import annotator_jar, driving, make_certificate, serving

from cassis_segmenter.uima import names

TOKEN = "s3cret-token"
ANNOTATION = "uima.tcas.Annotation"
TYPES = {
    names.CTAKES_SENTENCE: (ANNOTATION, {"sentenceNumber": "Integer", "segmentId": "String"}),
    names.CTAKES_SEGMENT: (ANNOTATION, {"id": "String"}),
    names.CTAKES_TOKEN: (ANNOTATION, {}),
    names.DKPRO_SENTENCE: (ANNOTATION, {"id": "String"}),
    names.DKPRO_DIV: (ANNOTATION, {}),
    names.DKPRO_TOKEN: (ANNOTATION, {}),
    "org.example.Box": (names.DKPRO_DIV, {}),
    "org.example.Clause": (names.CTAKES_SENTENCE, {}),
}
END = len(NOTE.encode("utf-16-le")) // 2
SEGMENTS = (
    'textspan:Segment begin="0" end="38" id="20104"',
    'textspan:Segment begin="38" end="90" id="b"',
    f'textspan:Segment begin="90" end="{END}"',
)
OLD = (
    'textspan:Sentence begin="0" end="9" sentenceNumber="7"',
    'ours:NonSentence begin="3" end="9"',
)
DKPRO = ('dkpro:Token begin="17" end="27"', 'x:Box begin="5" end="45"')
SECOND_VIEW = '<cas:Sofa xmi:id="2" sofaNum="2" sofaID="{}" sofaString="He is well. No fever."/>'

# The CAS, the annotator's parameters, and the flags that mean the same.
CASES = {
    "bare": (xmi(NOTE), {}, ""),
    "segments": (xmi(NOTE, *SEGMENTS), {}, ""),
    "skip": (
        xmi(NOTE, *SEGMENTS),
        {"SegmentsToSkip": "20104,b"},
        "--skip-segment 20104 --skip-segment b",
    ),
    "half a pair": (xmi(NOTE, 'syntax:BaseToken begin="15" end="27"'), {}, ""),
    "dkpro": (xmi(NOTE, *DKPRO), {}, ""),
    "both": (xmi(NOTE, *DKPRO), {"Profile": "both"}, "--profile both"),
    "replace": (xmi(NOTE, *OLD), {}, ""),
    "reuse": (xmi("Well", 'textspan:Sentence begin="0" end="4" sentenceNumber="7"'), {}, ""),
    "keep": (xmi(NOTE, *OLD), {"Existing": "keep"}, "--existing keep"),
    "exclude": (xmi(NOTE), {"Tables": "exclude"}, "--tables exclude"),
    "no tables": (xmi(NOTE, *OLD), {"NonSentences": "false"}, "--no-non-sentences"),
    "subtype": (
        xmi(NOTE, *SEGMENTS),
        {"SentenceType": "org.example.Clause"},
        "--sentence-type org.example.Clause",
    ),
    "cda": (xmi("<raw/>", extra=SECOND_VIEW.format("plaintext")), {}, ""),
    "view": (xmi(NOTE, extra=SECOND_VIEW.format("Gold")), {"Views": "Gold"}, "--view Gold"),
    "mapped": (xmi(NOTE, extra=SECOND_VIEW.format("Gold")), {"map": "Gold"}, "--view Gold"),
    "blank": (xmi(" \n"), {}, ""),
}


def write_types(path, types):
    """Without NonSentence, which must come from the jar."""
    described = "".join(
        f"<typeDescription><name>{name}</name><supertypeName>{parent}</supertypeName><features>"
        + "".join(
            f"<featureDescription><name>{feature}</name>"
            f"<rangeTypeName>uima.cas.{kind}</rangeTypeName></featureDescription>"
            for feature, kind in features.items()
        )
        + "</features></typeDescription>"
        for name, (parent, features) in types.items()
    )
    path.write_text(
        '<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier">'
        f"<types>{described}</types></typeSystemDescription>"
    )
    return path


@pytest.fixture(scope="module")
def server():
    with serving("--max-body-mb", 1, token=TOKEN) as running:
        yield running


@pytest.fixture(scope="module", params=UIMA_VERSIONS)
def driver(request, tmp_path_factory):
    with driving(request.param, tmp_path_factory.mktemp("java"), TOKEN) as running:
        yield running


@pytest.fixture
def defaults(server, tmp_path):
    return {"ServerUrl": server.url, "types": write_types(tmp_path / "TypeSystem.xml", TYPES)}


@pytest.fixture
def note(tmp_path):
    (tmp_path / "note.xmi").write_bytes(xmi(NOTE, *OLD))
    return tmp_path / "note.xmi"


@pytest.fixture
def fails(driver, defaults, note):
    """The exception that the note meets. The CAS must be left as it was."""

    def run(**settings):
        (before,) = driver.run([note], **defaults, engine="none")
        (after,) = driver.run([note], **defaults | settings)
        assert after.annotations == before.annotations
        assert "cassis-segment: " in after.status
        assert "cough" not in after.status
        return after.status

    return run


@pytest.mark.parametrize("case", CASES)
def test_it_gives_the_annotations_of_annotate(driver, defaults, cli, tmp_path, case):
    data, settings, flags = CASES[case]
    source, target = tmp_path / "in.xmi", tmp_path / "out" / "out.xmi"
    source.write_bytes(data)
    assert cli("annotate", source, "-o", target, "--device", "cpu", *flags.split()).code == 0
    before, batch = driver.run([source, target], **defaults, engine="none")
    assert batch.status == "ok"
    assert (batch == before) == (case in ("keep", "blank"))
    assert driver.run([source, target], **defaults, **settings) == [batch, batch]


def test_the_xml_descriptor_does_the_same(driver, defaults, note):
    by_class = driver.run([note], **defaults, Tables="exclude")
    assert by_class[0].status == "ok"
    assert driver.run([note], **defaults, Tables="exclude", engine="xml") == by_class


def test_characters_that_xml_cannot_hold(driver, defaults, segmenter, tmp_path):
    text = 'One \ud83d here.\fA "NUL" \0 \\ there. Then \udc00 and 😀 came.\x7f\u2028The end.'
    (tmp_path / "odd").write_bytes(text.encode("utf-16-be", "surrogatepass"))
    settings = {"Profile": "dkpro", "Tables": "exclude"}
    (found,) = driver.run([tmp_path / "odd"], **defaults, **settings)

    def units(point):
        return len(text[:point].encode("utf-16-be", "surrogatepass")) // 2

    spans = segmenter.segment(text)
    assert sorted(each.split()[2:4] for each in found.annotations if "Sentence " in each) == sorted(
        [f"begin={units(span.begin)}", f"end={units(span.end)}"]
        for span in spans.sentences + spans.non_sentences
    )


def test_threads_and_a_killed_server_lose_no_document(driver, defaults, tmp_path):
    files = [tmp_path / f"{number}.xmi" for number in range(10)]
    for number, path in enumerate(files):
        path.write_bytes(xmi("He is well. " * number + NOTE))
    expected = driver.run(files, **defaults)
    assert {each.status for each in expected} == {"ok"}
    with serving() as first:
        driver.start(files * 10, **defaults | {"ServerUrl": first.url}, threads=8)
        found = [driver.next()]
    with serving(port=first.port):
        found += [driver.next() for _ in range(99)]
    assert found == expected * 10


def test_a_dead_server_is_a_clear_exception(fails):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        said = fails(ServerUrl=url, RetrySeconds=0)
        assert f"no sentences from {url}" in said
        assert "ConnectException" in said
        silent.listen()
        assert "timed out" in fails(ServerUrl=url, RetrySeconds=0, TimeoutSeconds=1)


def test_refusals_name_their_cause_and_are_not_retried(fails, tmp_path):
    (tmp_path / "token").write_text("wrong\n")
    assert "1 attempt(s): HTTP 401" in fails(TokenFile=tmp_path / "token")
    assert "has sentences already" in fails(Existing="fail")
    assert "options.profile: Input should be 'auto'" in fails(Profile="ctakez")
    assert "no annotation type org.example.Absent" in fails(SentenceType="org.example.Absent")


def test_a_token_file_and_a_document_that_is_too_large(driver, defaults, note, tmp_path):
    (tmp_path / "token").write_text(f"\ufeff{TOKEN}\r\n", encoding="utf-8")
    (tmp_path / "large").write_bytes("No fever. ".encode("utf-16-be") * 800_000)
    small, large = driver.run([note, tmp_path / "large"], **defaults, TokenFile=tmp_path / "token")
    assert small.status == "ok"
    assert "1 attempt(s): HTTP 413" in large.status


@pytest.mark.parametrize(
    ("name", "value"),
    [("ServerUrl", "127.0.0.1:80"), ("TimeoutSeconds", "0"), ("RetrySeconds", "-1")],
)
def test_a_bad_parameter_stops_the_pipeline_from_starting(driver, defaults, note, name, value):
    (found,) = driver.run([note], **defaults | {name: value})
    assert f"IllegalArgumentException: {name} must be" in found.status


@contextmanager
def scripted(*replies):
    """A server that gives these (status, body) replies, and then the last one for ever."""
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            status, body = replies[min(len(paths), len(replies) - 1)]
            paths.append(self.path)
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", paths
        finally:
            server.shutdown()


def test_a_full_server_and_a_cut_reply_are_retried(driver, defaults, note):
    whole = b'{"status": "kept", "edits": []}'
    with scripted((503, b""), (200, whole[:-1]), (200, whole)) as (url, paths):
        assert driver.run([note], **defaults | {"ServerUrl": url + "/a/"})[0].status == "ok"
    assert paths == ["/a/v1/edits"] * 3


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((200, b"{}"), "not from cassis-segment"),
        ((400, b"<p>You sent: cough</p>"), "HTTP 400"),
        ((307, b""), "HTTP 307"),
    ],
)
def test_another_program_is_never_taken_for_the_server(fails, reply, cause):
    with scripted(reply) as (url, paths):
        assert cause in fails(ServerUrl=url)
    assert paths == ["/v1/edits"]


def test_retries_end(fails):
    with scripted((503, b"")) as (url, paths):
        said = fails(ServerUrl=url, RetrySeconds=1)
    assert len(paths) > 1
    assert f"after {len(paths)} attempt(s): HTTP 503" in said


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    certificate, key = make_certificate(tmp_path_factory.mktemp("tls"), "ours")
    with serving("--tls-cert", certificate, "--tls-key", key) as running:
        yield running.url, certificate


def test_tls(driver, defaults, fails, note, secure):
    url, certificate = secure
    found = driver.run([note], **defaults | {"ServerUrl": url}, CertificateFile=certificate)
    assert found == driver.run([note], **defaults)
    assert "1 attempt(s): javax.net.ssl.SSLHandshakeException" in fails(ServerUrl=url)


def test_the_jar_holds_only_our_own_classes_for_java_8():
    with zipfile.ZipFile(annotator_jar()) as jar:
        classes = [name for name in jar.namelist() if name.endswith(".class")]
        assert {name.rpartition("/")[0] for name in classes} == {"cassis/segmenter"}
        assert {int.from_bytes(jar.read(name)[6:8], "big") for name in classes} == {52}

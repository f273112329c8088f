"""The command against UIMA's own Vinci client, through the descriptors in examples/vinci."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from cas_tools import EXAMPLES, NOTE, ROOT, xmi
from command_tools import PATIENCE, running
from java_tools import JAVA, UIMA_VERSIONS, classpath

from cassis_segmenter.uima import names
from cassis_segmenter.uima.typesystem import Descriptor

FLAGS = ("--skip-segment", "skipped")
SEGMENTS = (
    'textspan:Segment begin="0" end="25" id="skipped"',
    'textspan:Segment begin="25" end="150" id="kept"',
)


def jars(version):
    return classpath(JAVA / "vinci" / "pom.xml", f"-Duima.version={version}")


@contextmanager
def service(folder, port=0):
    """Copies the example descriptors to `folder`, with the port that was taken."""
    with running("vinci", "--port", port, *FLAGS) as server:
        server.port = server.wait_for("Listening").split()[-1]
        for example in (ROOT / "examples" / "vinci").glob("*.xml"):
            text = example.read_text().replace('"9000"', f'"{server.port}"')
            (folder / example.name).write_text(text)
        yield server


class Client:
    """Drives tests/java/vinci/Client.java."""

    def __init__(self, process, folder, server):
        self.process, self.folder, self.server = process, folder, server

    def __call__(self, *command):
        print(*command, sep="\t", file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def file(self, name, data):
        (self.folder / name).write_bytes(data)
        return self.folder / name, self.folder / "types.xml"


@pytest.fixture(scope="module", params=UIMA_VERSIONS)
def client(request, tmp_path_factory):
    folder, path = tmp_path_factory.mktemp("vinci"), jars(request.param)
    quick = "-XX:TieredStopAtLevel=1"
    javac = ["javac", f"-J{quick}", "-cp", path, "-d", folder, JAVA / "vinci" / "Client.java"]
    subprocess.run(javac, check=True, timeout=PATIENCE)
    (folder / "types.xml").write_bytes(Descriptor().declare([names.CTAKES_SEGMENT]).to_bytes())
    java = ["java", quick, "-cp", f"{folder}{os.pathsep}{path}", "Client", folder / "Aggregate.xml"]
    with (
        service(folder) as server,
        subprocess.Popen(
            java, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        ) as process,
    ):
        try:
            yield Client(process, folder, server)
        finally:
            process.kill()


@pytest.fixture
def same_as_batch(client, cli, tmp_path):
    """Compare all that UIMA sees after the remote call with what it loads from `annotate`."""

    def check(source, types):
        alone = shutil.copy(source, tmp_path / "in.xmi")
        assert cli("annotate", alone, "-o", tmp_path / "out" / "out.xmi", *FLAGS).code == 0
        remote = client("process", source, types)
        assert isinstance(remote, list), remote
        assert remote == client("load", tmp_path / "out" / "out.xmi", types)
        return remote

    return check


def sentences(lines):
    return [line for line in lines if line.startswith("_InitialView Sentence[")]


def test_a_ctakes_cas(client, same_as_batch):
    assert sentences(same_as_batch(*client.file("plain.xmi", xmi(NOTE))))
    old = 'textspan:Sentence begin="30" end="31"'
    found = sentences(same_as_batch(*client.file("segments.xmi", xmi(NOTE, *SEGMENTS, old))))
    assert found
    assert all("segmentId=kept" in line for line in found)
    assert not any("begin=30, end=31," in line for line in found)


def test_a_dkpro_cas(same_as_batch):
    folder = EXAMPLES / "dkpro"
    found = sentences(same_as_batch(folder / "radiology.xmi", folder / "TypeSystem.xml"))
    assert found
    assert not any("sentenceNumber" in line for line in found)


def test_an_empty_text(client, same_as_batch):
    assert not sentences(same_as_batch(*client.file("empty.xmi", xmi(""))))


def test_third_party_files(data, client, same_as_batch):
    files = [
        (path, types)
        for types in sorted(data.glob("cas/**/TypeSystem.xml"))
        for path in sorted(types.parent.rglob("*.xmi"))
    ]
    assert len(files) >= 10
    for path, types in files:
        same_as_batch(path, types)


def test_strings_that_xml_cannot_hold_come_back(client):
    lines = client("strings")
    # It is the client that replaces the form feed.
    assert "_InitialView text A half \ud83d here.\ufffdA whole 😀 there." in lines
    assert any("head=[ \0\r\n😀 ,  ]" in line for line in lines)
    assert any("language=nul\0 ff\f \udc00 \uffff \ufdd00041]" in line for line in lines)
    assert any("end=32," in line for line in sentences(lines))


def test_a_bad_cas_is_an_exception_and_the_next_one_works(client):
    bad = xmi("Secret words.", 'textspan:Segment begin="0" end="99"')
    error = client("process", *client.file("bad.xmi", bad))
    assert "ServiceException: cassis-segment: the Segment" in error
    assert "Secret" not in error + client.server.wait_for("error: ")
    assert sentences(client("process", *client.file("good.xmi", xmi(NOTE))))


def test_a_cpe_with_three_threads(client):
    texts = [f"Note {number} has 😀. No fever." for number in range(12)]
    expected = [client("process", *client.file("one.xmi", xmi(text))) for text in texts]
    assert all(map(sentences, expected))
    assert sorted(client("cpe", *texts)) == sorted(map("\n".join, expected))


@pytest.mark.skipif(os.name != "posix", reason="needs SIGTERM")
def test_a_dead_service_is_an_exception_and_a_restarted_one_is_found(client):
    """This ends the module's service, so it comes last."""
    note = client.file("restart.xmi", xmi(NOTE))
    before = client("process", *note)
    client.server.process.terminate()
    assert client.server.finish() == 0
    assert "ServiceDownException" in client("process", *note)
    with service(client.folder, client.server.port):
        assert client("process", *note) == before

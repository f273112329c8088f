"""The command against a real Artemis broker, with a JMS client and UIMA on the other side."""

import socket
import subprocess
import sys
from base64 import b64decode, b64encode
from importlib.util import find_spec
from itertools import count

import pytest
from cas_tools import NOTE, covered, xmi
from command_tools import running
from java_tools import JAVA, classpath

from cassis_segmenter.uima import names
from cassis_segmenter.uima.typesystem import Descriptor

pytestmark = pytest.mark.skipif(not find_spec("stomp"), reason="needs the extra [pbj]")

STOP = "Apache cTAKES PBJ Stop Message."
NUMBERS = count()


class JavaError(Exception):
    pass


class Bridge:
    """Drives tests/java/pbj/Bridge.java."""

    def __init__(self, process, port):
        self.process, self.port = process, port

    def call(self, command, queue="", data=b""):
        data = data.encode() if isinstance(data, str) else data
        print(command, queue, b64encode(data).decode(), sep="\t", file=self.process.stdin)
        self.process.stdin.flush()
        status, value = self.process.stdout.readline().split("\t")
        if status != "ok":
            raise JavaError(b64decode(value).decode())
        return b64decode(value).decode()


class Pipeline:
    """The cTAKES side of one pair of queues."""

    def __init__(self, bridge):
        number = next(NUMBERS)
        self.call, self.port = bridge.call, bridge.port
        self.requests, self.replies = f"JavaToPy{number}", f"PyToJava{number}"

    def worker(self, *flags, **variables):
        queues = "--request-queue", self.requests, "--reply-queue", self.replies
        return running("pbj", "--port", self.port, *queues, *flags, **variables)

    def send(self, text):
        self.call("send-text", self.requests, self.call("write", data=text))

    def receive(self):
        """The text and the sentences that UIMA finds in the next reply."""
        text, *sentences = self.call("read", data=self.call("receive", self.replies)).split("\0")
        return text, sentences

    def stop(self):
        """The stop message comes back next, so no reply was sent twice."""
        self.call("send-text", self.requests, STOP)
        assert self.call("receive", self.replies) == STOP


@pytest.fixture(scope="module")
def bridge(tmp_path_factory):
    jars = classpath(JAVA / "pbj" / "pom.xml")
    folder = tmp_path_factory.mktemp("broker")
    types = Descriptor().declare([names.CTAKES_SENTENCE, names.CTAKES_SEGMENT, names.NON_SENTENCE])
    (folder / "types.xml").write_bytes(types.to_bytes())
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    java = ["java", "-XX:TieredStopAtLevel=1", "-cp", jars, JAVA / "pbj" / "Bridge.java"]
    with subprocess.Popen(
        [*java, str(port), folder, folder / "types.xml"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="ascii",
    ) as process:
        try:
            bridge = Bridge(process, port)
            bridge.call("start")
            yield bridge
        finally:
            process.kill()


@pytest.fixture
def pipeline(bridge):
    return Pipeline(bridge)


def test_replies_come_in_order_and_equal_the_batch_output(pipeline, cli, tmp_path):
    # The third is one of Artemis's "large messages", and has a wide character at every offset.
    notes = [NOTE, "", "é😀 ab" * 200 + " " * 150_000 + "The end.", "One\x7f\x85\u2028 line."]
    for number, note in enumerate(notes):
        (tmp_path / f"{number}.xmi").write_bytes(xmi(note))
    assert cli("annotate", tmp_path, "-o", tmp_path / "out").code == 0
    with pipeline.worker() as worker:
        worker.wait_for("Connected")  # so it is the worker that makes the queues
        for note in notes:
            pipeline.send(note)
        for number, note in enumerate(notes):
            batch = covered((tmp_path / "out" / f"{number}.xmi").read_bytes(), "textspan:Sentence")
            assert pipeline.receive() == (note, batch)
            assert bool(batch) == bool(note)

        pipeline.stop()
        assert worker.finish() == 0
    assert "4 answered, of which 0 failed" in worker.log
    assert pipeline.call("count", pipeline.requests) == "0"


def test_each_bad_request_gets_one_reply_that_makes_uima_throw(pipeline):
    bad = [
        ("send-text", ""),
        ("send-text", "Secret words."),
        ("send-text", xmi("Secret words.")[:-30]),
        ("send-text", xmi("Secret words.", 'textspan:Segment begin="0" end="99"')),
        ("send-bytes", b"UIMA\0\xff\0Secret"),
    ]
    for command, body in bad:
        pipeline.call(command, pipeline.requests, body)
    pipeline.send("Fine.")
    with pipeline.worker() as worker:
        for _ in bad:
            with pytest.raises(JavaError, match="NotSegmentedSeeWorkerLog"):
                pipeline.receive()
        assert pipeline.receive()[0] == "Fine."
        pipeline.stop()
        assert worker.finish() == 1
    assert worker.log.count("error: request") == len(bad)
    assert "Secret" not in worker.log


def test_nothing_is_lost_or_doubled_when_the_connection_or_the_broker_goes(pipeline):
    pipeline.call("stop")
    with pipeline.worker() as worker:
        worker.wait_for("Waiting for the broker")
        pipeline.call("start")
        worker.wait_for("Connected")

        pipeline.call("cut-before-ack")
        pipeline.send("Answered, but not acknowledged.")
        worker.wait_for("Waiting for the broker")
        worker.wait_for("Connected")

        notes = [f"Note {number}. {NOTE}" for number in range(30)]
        for note in notes:
            pipeline.send(note)
        pipeline.call("stop")
        worker.wait_for("Waiting for the broker")
        pipeline.call("start")
        assert pipeline.receive()[0] == "Answered, but not acknowledged."
        assert [pipeline.receive()[0] for _ in notes] == notes
        pipeline.stop()
        assert worker.finish() == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGTERM")
def test_a_login_from_the_environment_and_a_clean_end_on_sigterm(pipeline):
    with pipeline.worker("--user", "nlp", CASSIS_SEGMENT_BROKER_PASSWORD="secret") as worker:
        pipeline.send("No fever.")
        assert pipeline.receive()[0] == "No fever."
        worker.process.terminate()
        assert worker.finish() == 0
    assert pipeline.call("count", pipeline.requests) == "0"


def test_a_wrong_password_ends_the_worker(pipeline):
    with pipeline.worker(CASSIS_SEGMENT_BROKER_PASSWORD="mistyped") as worker:
        assert worker.finish() == 1
    assert "refused the login" in worker.log
    assert "mistyped" not in worker.log


def test_a_refused_reply_ends_the_worker_and_keeps_the_request(pipeline):
    pipeline.replies = "Locked"
    pipeline.send("No fever.")
    with pipeline.worker() as worker:
        assert worker.finish() == 1
    assert "refused a reply on Locked" in worker.log
    assert pipeline.call("count", pipeline.requests) == "1"


def test_one_queue_for_both_ways_is_refused(pipeline):
    pipeline.replies = pipeline.requests
    with pipeline.worker() as worker:
        assert worker.finish() == 2
    assert "must differ" in worker.log

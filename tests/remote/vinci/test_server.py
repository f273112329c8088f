import socket
from contextlib import contextmanager
from threading import Event, Thread

import pytest
from vinci_tools import annotate, command

from cassis_segmenter.remote.vinci.frames import Limits, read_frame
from cassis_segmenter.remote.vinci.server import Server
from cassis_segmenter.remote.vinci.service import Service
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.options import Options


@contextmanager
def serving(segment, **settings):
    lines = []
    with Server(("127.0.0.1", 0), Service(segment, Options(), Hierarchy()), lines.append) as server:
        vars(server).update(settings, lines=lines)
        Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def connected(server):
    with (
        socket.create_connection(server.server_address, timeout=60) as connection,
        connection.makefile("rwb") as stream,
    ):
        yield stream


def send(stream, data):
    stream.write(data)
    stream.flush()


def call(stream, data):
    """The reply's last child."""
    send(stream, data)
    return read_frame(stream.read, Limits()).children[-1]


@pytest.mark.parametrize("advertised", [None, ("segmenter.example", 1)])
def test_resolving_names_this_server(segmenter, advertised):
    with serving(segmenter.segment_many, advertised=advertised) as server, connected(server) as to:
        place = call(to, command("resolve"))
    found = place.child("HOST").text, int(place.child("PORT").text)
    assert found == (advertised or server.server_address)


@pytest.mark.parametrize(
    ("data", "cause"), [(b"Secret words", "no Vinci frame"), (annotate("Secret")[:-9], "not come")]
)
def test_a_broken_or_stalled_frame_ends_only_its_connection(segmenter, data, cause):
    with serving(segmenter.segment_many, stall_seconds=0.2) as server, connected(server) as resting:
        with connected(server) as broken:
            error = call(broken, data)
            assert broken.read() == b""
        assert call(resting, annotate("Fine.")).name == "DATA"
    assert error.name == "vinci:ERROR"
    assert cause in error.text
    assert "Secret" not in error.text + "".join(server.lines)


def test_a_crash_of_the_model_is_answered_without_its_message():
    def crash(texts):
        raise RuntimeError(texts[0])

    with serving(crash) as server, connected(server) as stream:
        error = call(stream, annotate("Secret."))
        assert call(stream, command("IsStateless")).text == "true"
    assert "RuntimeError" in error.text
    assert "Secret" not in error.text + "".join(server.lines)


def test_connections_are_bounded(segmenter):
    with serving(segmenter.segment_many, max_connections=1) as server, connected(server) as first:
        with connected(server) as second:
            assert second.read() == b""
        assert call(first, annotate("Fine.")).name == "DATA"


def test_closing_answers_the_frame_in_hand_and_waits_for_no_idle_client(segmenter):
    working, released = Event(), Event()

    def slow(texts):
        working.set()
        released.wait(60)
        return segmenter.segment_many(texts)

    with serving(slow) as server, connected(server) as idle, connected(server) as busy:
        send(busy, annotate("Fine."))
        assert working.wait(60)
        server.shutdown()
        closer = Thread(target=server.server_close)
        closer.start()
        assert idle.read() == b""
        released.set()
        assert call(busy, b"").name == "DATA"
        closer.join()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--host", "0.0.0.0"], "no authentication"),
        (["--host", "::"], "no authentication"),
        (["--host", ""], "must be an IP address"),
        (["--advertise", "127.0.0.1"], "HOST:PORT"),
        (["--advertise", "127.0.0.1:99999"], "HOST:PORT"),
    ],
)
def test_the_command_refuses_a_bad_address(cli, flags, cause):
    ran = cli("vinci", *flags, "--model", "none-such")
    assert ran.code == 2
    assert cause in ran.err


def test_the_command_names_a_port_that_is_taken(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = cli("vinci", "--port", taken.getsockname()[1], "--device", "cpu")
    assert ran.code == 1
    assert "cannot listen on 127.0.0.1" in ran.err

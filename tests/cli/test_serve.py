import json
import signal
import socket
import ssl
import sys

import httpx
import pytest
from server_tools import TOKEN_VARIABLE, make_certificate, serving

from cassis_segmenter.remote.listener import Listener


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv(TOKEN_VARIABLE, raising=False)


@pytest.mark.skipif(sys.platform == "win32", reason="has no SIGTERM")
def test_sigterm_finishes_what_is_in_flight_and_nothing_is_logged():
    body = json.dumps({"text": "Zebedee"}).encode()
    head = (
        "POST /v1/segment?Zebedee HTTP/1.1\r\nHost: here\r\nContent-Type: application/json\r\n"
        f"Expect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    with serving() as server:
        assert server.url.startswith("http://127.0.0.1:")
        busy, idle, garbled = (
            socket.create_connection(("127.0.0.1", server.port), 30) for _ in range(3)
        )
        with busy, idle, garbled, busy.makefile("rb") as reply:
            garbled.sendall(b"Zebedee has a cough.\r\n\r\n")
            assert b" 400 " in garbled.recv(100)
            busy.sendall(head.encode())
            assert b" 100 " in reply.readline()
            server.process.send_signal(signal.SIGTERM)
            assert idle.recv(1) == b""  # the shutdown has begun
            busy.sendall(body)
            answer = reply.read()
        assert b" 200 " in answer
        assert b"[[0,7]]" in answer
        assert server.process.wait(30) == 0
        assert "Zebedee" not in server.process.stderr.read()


def test_tls_and_a_token_file(tmp_path):
    certificate, key = make_certificate(tmp_path, "ours")
    (tmp_path / "token").write_text("abc\n")
    flags = "--tls-cert", certificate, "--tls-key", key, "--token-file", tmp_path / "token"
    trust = ssl.create_default_context(cafile=certificate)
    with (
        serving(*flags, token="outranked") as server,
        httpx.Client(base_url=server.url, verify=trust, trust_env=False, timeout=30) as client,
    ):
        assert server.url.startswith("https://")
        assert client.get("/v1/model", headers={"Authorization": "Bearer outranked"}).is_error
        about = client.get("/v1/model", headers={"Authorization": "Bearer abc"}).json()
        assert (about["name"], about["device"]) == ("clinical", "cpu")


@pytest.fixture
def unbound(monkeypatch):
    """Stops the command where it would open its port."""

    def stop(*_):
        sys.exit(42)

    monkeypatch.setattr(Listener, "bound", stop)


def test_beyond_loopback_needs_a_token_or_leave(cli, monkeypatch, unbound):
    monkeypatch.setenv(TOKEN_VARIABLE, "")
    refused = cli("serve", "--host", "0.0.0.0")
    assert refused.code == 2
    assert TOKEN_VARIABLE in refused.err
    assert cli("serve", "--host", "0.0.0.0", "--allow-no-token").code == 42
    monkeypatch.setenv(TOKEN_VARIABLE, "abc")
    allowed = cli("serve", "--host", "0.0.0.0")
    assert allowed.code == 42
    assert "unencrypted" in allowed.err


@pytest.mark.parametrize(
    ("flag", "content", "cause"),
    [
        ("--token-file", "\n", "holds no token"),
        ("--token-file", "two words", "one word"),
        ("--tls-cert", "words", "PEM certificate"),
        ("--tls-key", "words", "needs --tls-cert"),
        ("--typesystem", "<a/>", "not a UIMA type system"),
    ],
)
def test_a_bad_file_is_named_before_the_port_opens(cli, tmp_path, unbound, flag, content, cause):
    (tmp_path / "file").write_text(content)
    ran = cli("serve", flag, tmp_path / "file")
    assert ran.code in (1, 2)
    assert cause in ran.err


def test_a_port_in_use(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = cli("serve", "--port", taken.getsockname()[1])
    assert ran.code == 1
    assert "cannot listen on 127.0.0.1:" in ran.err

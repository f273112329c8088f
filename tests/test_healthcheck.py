"""docker/healthcheck.py"""

import runpy
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from cas_tools import ROOT

check = runpy.run_path(str(ROOT / "docker" / "healthcheck.py"))["main"]


@pytest.mark.parametrize(("status", "code"), [(200, 0), (503, 1)])
def test_only_a_healthy_server_passes(status, code):
    class Handler(BaseHTTPRequestHandler):
        timeout = 1

        def do_GET(self):
            self.send_response(status if self.path == "/healthz" else 404)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            assert check(server.server_port) == code
        finally:
            server.shutdown()

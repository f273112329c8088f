"""The HTTP server's socket, TLS and life cycle."""

import ipaddress
import signal
import socket
import ssl
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from cassis_segmenter.errors import OptionError, SegmenterError

# Longer than clients and proxies keep an idle connection, so that they are the ones to close it.
_KEEP_ALIVE_SECONDS = 75


class Listener:
    """Finds what is wrong with an address or a certificate before the model is loaded."""

    def __init__(self, host: str, certificate: Path | None, key: Path | None) -> None:
        try:
            found = socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise OptionError(f"the host {host!r} is no address and no known name") from None
        found.sort(key=lambda each: each[0] != socket.AF_INET)
        self._family, self._address = found[0][0], found[0][4]
        self.is_loopback = ipaddress.ip_address(self._address[0]).is_loopback
        self._certificate, self._key = certificate, key
        _check_tls(certificate, key)

    @contextmanager
    def bound(self, port: int) -> Iterator[str]:
        """Hold the port, and give the URL."""
        host = str(self._address[0])
        shown = f"[{host}]" if ":" in host else host
        # asyncio turns off Nagle's delay only on sockets that name their protocol.
        with socket.socket(self._family, socket.SOCK_STREAM, socket.IPPROTO_TCP) as self._socket:
            if sys.platform != "win32":  # there it would let two servers share the port
                self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                self._socket.bind((host, port, *self._address[2:]))
                self._socket.listen()
            except OSError as error:
                raise SegmenterError(f"cannot listen on {shown}:{port}: {error.strerror}") from None
            scheme = "https" if self._certificate else "http"
            yield f"{scheme}://{shown}:{self._socket.getsockname()[1]}"

    def run(self, app: ASGIApp, ready: Callable[[], None]) -> None:
        """Serve until SIGTERM or SIGINT, finish the requests in flight, and return."""
        server = uvicorn.Server(
            uvicorn.Config(
                app,
                ws="none",
                lifespan="on",
                log_config=None,
                access_log=False,
                server_header=False,
                timeout_keep_alive=_KEEP_ALIVE_SECONDS,
                ssl_certfile=self._certificate,
                ssl_keyfile=self._key,
            )
        )

        # When it has stopped, uvicorn passes the signal on to the handler that it found.
        def stop(*_: object) -> None:
            server.should_exit = True

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop)
        ready()
        server.run([self._socket])


def _check_tls(certificate: Path | None, key: Path | None) -> None:
    if not certificate:
        if key:
            raise OptionError("--tls-key needs --tls-cert")
        return
    for path in (certificate, key):
        if path and not path.is_file():
            raise OptionError(f"there is no file {path}")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except ssl.SSLError:
        raise OptionError(
            "TLS needs a PEM certificate and the PEM key that belongs to it, with no passphrase"
        ) from None

"""The Vinci service's socket: a thread for each connection, on which frames take turns."""

import io
import socket
import socketserver
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from cassis_segmenter.errors import InputError, SegmenterError, describe
from cassis_segmenter.remote.vinci.frames import Limits, Node, read_frame, write_frame
from cassis_segmenter.remote.vinci.service import Address, Service, error_frame


class Server(socketserver.ThreadingTCPServer):
    """`address` is numeric. Clients are sent on to `advertised`, or else to where they came in."""

    allow_reuse_address = sys.platform != "win32"  # there it would let two servers share the port
    max_connections = request_queue_size = 256
    stall_seconds = 60.0  # within a frame; between frames a client may rest for any time
    limits = Limits()

    def __init__(
        self,
        address: Address,
        service: Service,
        log: Callable[[str], None],
        advertised: Address | None = None,
    ) -> None:
        self.service, self.log, self.advertised = service, log, advertised
        self.address_family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        self._connections: set[socket.socket] = set()
        try:
            super().__init__(address, _Connection)
        except OSError as error:
            where = f"{address[0]}:{address[1]}"
            raise SegmenterError(f"cannot listen on {where}: {error.strerror}") from None

    def verify_request(self, request: Any, client_address: Any) -> bool:
        if len(self._connections) >= self.max_connections:
            self.log(f"error: {client_address[0]}: over {self.max_connections} connections")
            return False
        self._connections.add(request)
        return True

    def shutdown_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().shutdown_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """The inherited method prints a traceback, which could quote a note."""
        if error := sys.exc_info()[1]:
            self.log(f"error: {client_address[0]}: {describe(error)}")

    def server_close(self) -> None:
        """Take no more frames, and wait until those in hand are answered."""
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RD)
        super().server_close()


class _Connection(socketserver.StreamRequestHandler):
    server: Server
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        while self._await_frame():
            try:
                request = read_frame(self.rfile.read, self.server.limits)
            except (InputError, TimeoutError) as error:  # where the next frame starts is unknown
                stalled = isinstance(error, TimeoutError)
                self._refuse("the rest of the frame did not come" if stalled else str(error))
                return
            self._answer(request)

    def _await_frame(self) -> bool:
        self.connection.settimeout(None)
        waiting = cast(io.BufferedReader, self.rfile).peek(1)
        self.connection.settimeout(self.server.stall_seconds)
        return bool(waiting)

    def _answer(self, request: Node) -> None:
        address = self.server.advertised or self.connection.getsockname()[:2]
        try:
            reply = self.server.service.reply_to(request, address)
        except Exception as error:
            self._refuse(describe(error))
        else:
            if reply:
                self.connection.sendall(write_frame(reply))

    def _refuse(self, cause: str) -> None:
        self.server.log(f"error: {self.client_address[0]}: {cause}")
        with suppress(ConnectionError):
            self.connection.sendall(write_frame(error_frame(cause)))

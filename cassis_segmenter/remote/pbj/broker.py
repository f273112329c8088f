"""One STOMP connection to an Artemis broker, with calls that wait for the broker's answer."""

import logging
import os
import re
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from cassis_segmenter.errors import SegmenterError

# Or else importing stomp.py looks this machine's name up in the DNS.
os.environ["STOMP_SKIP_HOSTNAME_SCAN"] = "1"

import stomp
from stomp.exception import StompException

# Its debug lines quote whole messages.
logging.getLogger("stomp.py").disabled = True

_CONNECT_SECONDS = 10
_ANSWER_SECONDS = 120
_HEARTBEAT_MILLISECONDS = 15_000  # Artemis drops a silent connection after a minute


class BrokerGoneError(SegmenterError):
    """The broker cannot be reached, or no longer."""


class BrokerRefusedError(SegmenterError):
    """The broker answered with an error."""


@dataclass(frozen=True, kw_only=True)
class Broker:
    host: str
    port: int
    request_queue: str
    reply_queue: str
    user: str
    password: str = field(repr=False)


class Request(NamedTuple):
    """`id` is the broker's, and stays the same when the request is delivered again."""

    id: str
    body: bytes
    ack: str


class _Frames:
    """Hands what stomp.py's thread receives to ours. None is the end of the connection."""

    def __init__(self) -> None:
        self.queue: SimpleQueue[Any] = SimpleQueue()
        self.on_connected = self.on_message = self.on_receipt = self.on_error = self.queue.put

    def on_disconnected(self) -> None:
        self.queue.put(None)

    on_heartbeat_timeout = on_disconnected


class Session:
    """Any call may raise `BrokerGoneError` or `BrokerRefusedError`; then only `close` is left."""

    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self._frames = _Frames()
        self._requests: deque[Request] = deque()
        self._receipts = map(str, count())
        self._stomp = stomp.Connection12(
            [(broker.host, broker.port)],
            try_loopback_connect=False,
            reconnect_attempts_max=1,
            timeout=_CONNECT_SECONDS,
            heartbeats=(_HEARTBEAT_MILLISECONDS, _HEARTBEAT_MILLISECONDS),
            heart_beat_receive_scale=4,
            auto_decode=False,
        )
        self._stomp.set_listener("frames", self._frames)

    def open(self) -> None:
        """Log in and subscribe. Without ANYCAST, Artemis would make a topic that JMS never sees."""
        broker = self._broker
        with self._answered("the login", _CONNECT_SECONDS):
            self._stomp.connect(broker.user, broker.password)
        with self._answered(f"the subscription to {broker.request_queue}"):
            self._stomp.subscribe(
                broker.request_queue,
                id="requests",
                ack="client-individual",
                headers={"subscription-type": "ANYCAST", "receipt": next(self._receipts)},
            )

    def receive(self, seconds: float) -> Request | None:
        if not self._requests:
            self._read("to deliver requests", seconds)
        return self._requests.popleft() if self._requests else None

    def answer(self, request: Request, body: bytes) -> None:
        """Store the reply, then release the request.

        Artemis has no transactional ACK. If we are cut off between the two steps, the request comes
        again, and the broker drops the second reply because of its duplicate id.
        """
        headers = {
            "destination-type": "ANYCAST",
            "persistent": "true",
            "_AMQ_DUPL_ID": f"cassis-segment-{request.id}",
            "receipt": next(self._receipts),
        }
        with self._answered(f"a reply on {self._broker.reply_queue}"):
            self._stomp.send(self._broker.reply_queue, body, headers=headers)
        with self._answered("an acknowledgement"):
            self._stomp.ack(request.ack, receipt=next(self._receipts))

    def close(self) -> None:
        """Requests that were not answered go back to the queue."""
        self._stomp.transport.disconnect_socket()

    @contextmanager
    def _answered(self, what: str, seconds: float = _ANSWER_SECONDS) -> Iterator[None]:
        """Wait for the broker to confirm the frame that is sent inside."""
        try:
            yield
        except (StompException, OSError):
            raise BrokerGoneError("no connection") from None
        deadline = time.monotonic() + seconds
        while not self._read(what, max(0.0, deadline - time.monotonic())):
            if time.monotonic() >= deadline:
                raise BrokerGoneError(f"no answer to {what} in {seconds} s")

    def _read(self, what: str, seconds: float) -> bool:
        """Take in one frame, and say whether it was a confirmation."""
        try:
            frame = self._frames.queue.get(timeout=seconds)
        except Empty:
            return False
        if frame is None:
            raise BrokerGoneError("the connection was closed")
        if frame.cmd == "ERROR":  # its words may quote a message, so only its code is kept
            code = re.match(r"AMQ\d{6}", frame.headers.get("message", ""))
            raise BrokerRefusedError(f"it refused {what}" + (f" ({code[0]})" if code else ""))
        if frame.cmd != "MESSAGE":
            return True
        self._requests.append(_request(frame.headers, frame.body))
        return False


def _request(headers: dict[str, str], body: bytes) -> Request:
    # Newer releases of Artemis put the consumer's number and a comma before the message's.
    number = headers["message-id"].rpartition(",")[2]
    return Request(f"{number}-{headers.get('timestamp', 0)}", body, headers["ack"])

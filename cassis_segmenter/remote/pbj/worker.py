"""Answering requests one by one and in order, across restarts of the broker."""

from collections.abc import Callable
from contextlib import closing
from threading import Event

from cassis_segmenter.errors import SegmenterError
from cassis_segmenter.remote.pbj.broker import (
    Broker,
    BrokerGoneError,
    BrokerRefusedError,
    Request,
    Session,
)
from cassis_segmenter.remote.pbj.replies import Reply

STOP_MESSAGE = b"Apache cTAKES PBJ Stop Message."

_POLL_SECONDS = 0.2
_RETRY_SECONDS = 1.0
# A broker that is shutting down refuses once. One that goes on refusing needs its administrator,
# and after ten deliveries it would move the request to its dead-letter queue.
_MAX_REFUSALS = 3


class Worker:
    def __init__(
        self, broker: Broker, reply_to: Callable[[bytes], Reply], log: Callable[[str], None]
    ) -> None:
        self.answered = self.failed = 0
        self._broker, self._reply_to, self._log = broker, reply_to, log
        self._where = f"the broker at {broker.host}:{broker.port}"
        self._stopping = Event()
        self._refusals = 0
        self._waiting = False

    def stop(self) -> None:
        """Have `run` return once the request in hand is answered."""
        self._stopping.set()

    def run(self) -> None:
        """Work until `stop` is called or cTAKES sends its stop message."""
        while not self._stopping.is_set():
            try:
                with closing(Session(self._broker)) as session:
                    self._work(session)
            except (BrokerGoneError, BrokerRefusedError) as error:
                self._back_off(error)

    def _work(self, session: Session) -> None:
        session.open()
        self._waiting = False
        self._log(f"Connected to {self._where}; waiting on {self._broker.request_queue}.")
        while not self._stopping.is_set():
            if request := session.receive(_POLL_SECONDS):
                self._answer(session, request)
                self._refusals = 0

    def _answer(self, session: Session, request: Request) -> None:
        if request.body == STOP_MESSAGE:
            session.answer(request, STOP_MESSAGE)
            self.stop()
            return
        reply = self._reply_to(request.body)
        if reply.cause:
            self.failed += 1
            self._log(f"error: request {self.answered + 1} (message {request.id}): {reply.cause}")
        session.answer(request, reply.body)
        self.answered += 1

    def _back_off(self, error: SegmenterError) -> None:
        self._refusals = self._refusals + 1 if isinstance(error, BrokerRefusedError) else 0
        if self._refusals == _MAX_REFUSALS:
            raise SegmenterError(
                f"cannot use {self._where}: {error}; check the user, the password and the "
                "user's rights on both queues"
            )
        if not self._waiting:
            self._log(f"Waiting for {self._where}: {error}.")
        self._waiting = True
        self._stopping.wait(_RETRY_SECONDS)

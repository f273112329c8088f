"""What every HTTP request goes through: the token, the limits, metrics and safe errors."""

import asyncio
import hmac
import json
import logging
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cassis_segmenter.errors import InputError, OptionError, describe
from cassis_segmenter.remote.metrics import Metrics

HEALTH_PATH = "/healthz"

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Rules:
    token: str | None = field(repr=False)
    max_body: int  # bytes
    max_pending: int
    stall_seconds: float = 30  # the longest silence within a body


def json_reply(
    content: object, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    """In ASCII, which can carry a lone surrogate."""
    return Response(json.dumps(content, separators=(",", ":")), status, headers, "application/json")


def error_reply(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return json_reply({"detail": error.detail}, error.status_code, error.headers)
    if isinstance(error, ClientDisconnect):
        return json_reply({"detail": "the body was cut short"}, 400)
    if isinstance(error, InputError | OptionError):
        return json_reply({"detail": describe(error)}, 422)
    _log.error(describe(error))
    return json_reply({"detail": describe(error)}, 500)


class Guard:
    """ASGI middleware. It refuses a request before reading its body, and lets no exception out."""

    def __init__(
        self, app: ASGIApp, rules: Rules, metrics: Metrics, paths: Collection[str]
    ) -> None:
        self._app, self._rules, self._metrics, self._paths = app, rules, metrics, paths
        self._pending = 0
        metrics.pending.set_function(lambda: self._pending)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, replying = time.perf_counter(), False
        route = scope["path"] if scope["path"] in self._paths else "other"

        async def counted(message: Message) -> None:
            nonlocal replying
            if message["type"] == "http.response.start":
                replying = True
                self._metrics.requests.labels(route, message["status"]).inc()
                self._metrics.seconds.labels(route).observe(time.perf_counter() - started)
            await send(message)

        try:
            await self._admit(scope, receive, counted)
        except Exception as error:
            reply = error_reply(error)
            if not replying:
                await reply(scope, receive, counted)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        if scope["path"] != HEALTH_PATH:
            self._check_token(headers.get("authorization", ""))
        self._check_size(int(headers.get("content-length", 0)))
        if scope["method"] != "POST":  # a full server still answers its health check
            return await self._app(scope, receive, send)
        if self._pending >= self._rules.max_pending:
            raise HTTPException(503, "the server is full; try again", {"Retry-After": "1"})
        self._pending += 1
        try:
            await self._app(scope, self._limited(receive), send)
        finally:
            self._pending -= 1

    def _check_token(self, header: str) -> None:
        token = self._rules.token
        scheme, _, given = header.partition(" ")
        if token and not (
            scheme.lower() == "bearer"
            and hmac.compare_digest(given.strip().encode(), token.encode())
        ):
            detail = "the bearer token is missing or wrong"
            raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})

    def _check_size(self, size: int) -> None:
        if size > (limit := self._rules.max_body):
            raise HTTPException(413, f"the body is over {limit} bytes; see --max-body-mb")

    def _limited(self, receive: Receive) -> Receive:
        size = 0

        async def limited() -> Message:
            nonlocal size
            try:
                message = await asyncio.wait_for(receive(), self._rules.stall_seconds)
            except asyncio.TimeoutError:
                raise HTTPException(408, "the body stalled", {"Connection": "close"}) from None
            size += len(message.get("body", b""))
            self._check_size(size)
            return message

        return limited

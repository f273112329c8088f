"""The HTTP routes."""

import asyncio
import copy
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Annotated, Any, Protocol, TypeVar

from fastapi import APIRouter, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from cassis_segmenter.document import Segmentation
from cassis_segmenter.remote import schemas
from cassis_segmenter.remote.batcher import Batcher
from cassis_segmenter.remote.guard import HEALTH_PATH, Guard, Rules, json_reply
from cassis_segmenter.remote.metrics import Metrics
from cassis_segmenter.remote.outline import OutlinedDocument
from cassis_segmenter.remote.spans import TextDocument
from cassis_segmenter.uima.annotator import declare_written
from cassis_segmenter.uima.stored import StoredDocument
from cassis_segmenter.uima.typesystem import Descriptor

_Result = TypeVar("_Result", covariant=True)

_BINARY = "application/octet-stream"
_FILE = {"content": {_BINARY: {"schema": {"type": "string", "format": "binary"}}}}
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Problem, "description": meaning}
    for status, meaning in (("4XX", "The request is refused."), ("5XX", "Full, or failed."))
}


class _Document(Protocol[_Result]):
    texts: list[str]

    def finish(self, results: Iterable[Segmentation]) -> _Result: ...


class _Service:
    """What the routes share."""

    def __init__(
        self, batcher: Batcher, rules: Rules, types: Descriptor, about: Mapping[str, object]
    ) -> None:
        self.batcher, self.max_body = batcher, rules.max_body
        self.types, self.hierarchy = types, types.hierarchy()
        self.about = {**about, "version": version("cassis-segment")}
        self.metrics = Metrics()
        self._threads = ThreadPoolExecutor(rules.max_pending, "document")

    async def process(self, open_document: Callable[[], _Document[_Result]]) -> _Result:
        """Off the event loop, and in one thread from start to end, as lxml's trees should be."""

        def run() -> _Result:
            document = open_document()
            results = self.batcher.segment(document.texts)
            self.metrics.characters.inc(sum(map(len, document.texts)))
            return document.finish(results)

        return await asyncio.wrap_future(self._threads.submit(run))

    @asynccontextmanager
    async def lifespan(self, _: FastAPI) -> AsyncIterator[None]:
        yield
        self._threads.shutdown()
        self.batcher.close()


def _service(request: Request) -> _Service:
    service: _Service = request.app.state.service
    return service


_routes = APIRouter(responses=_PROBLEMS)


@_routes.post("/v1/segment", response_model=schemas.SegmentReply)
async def segment(request: Request, body: schemas.SegmentRequest) -> Response:
    """The sentences and non-sentences of a text, as [begin, end] pairs."""
    return json_reply(await _service(request).process(lambda: TextDocument(body)))


@_routes.post(
    "/v1/annotate",
    response_class=Response,
    responses={200: _FILE},
    openapi_extra={"requestBody": {"required": True, **_FILE}},
)
async def annotate(
    request: Request, query: Annotated[schemas.AnnotateOptions, Query()]
) -> Response:
    """A CAS file, annotated as by `cassis-segment annotate`."""
    service, options, data = _service(request), query.checked(), await request.body()
    data, outcome = await service.process(
        lambda: StoredDocument(data, options, service.hierarchy, max_bytes=service.max_body)
    )
    return Response(data, headers={"Cassis-Segment-Status": outcome.status}, media_type=_BINARY)


@_routes.post("/v1/edits", response_model=schemas.EditsReply)
async def edits(request: Request, body: schemas.Outline) -> Response:
    """The edits that annotate a CAS which the client holds. The Java annotator uses this."""
    return json_reply(await _service(request).process(lambda: OutlinedDocument(body)))


@_routes.get(
    "/v1/typesystem", response_class=Response, responses={200: {"content": {"application/xml": {}}}}
)
async def typesystem(request: Request, query: Annotated[schemas.TypeOptions, Query()]) -> Response:
    """The types that are written, merged with the server's --typesystem."""
    options = schemas.AnnotateOptions(**dict(query)).checked()
    merged = declare_written(copy.deepcopy(_service(request).types), options)
    return Response(merged.to_bytes(), media_type="application/xml")


@_routes.get("/v1/model", response_model=schemas.ModelReply)
async def model(request: Request) -> Response:
    """Which model runs, and where."""
    return json_reply(_service(request).about)


@_routes.get(HEALTH_PATH, openapi_extra={"security": []})
async def health(request: Request) -> Response:
    """Whether the model works. Needs no token."""
    if _service(request).batcher.healthy:
        return json_reply({"status": "ok"})
    return json_reply({"detail": "the model fails on every text; restart the server"}, 503)


@_routes.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(request: Request) -> Response:
    """For Prometheus."""
    registry = _service(request).metrics.registry
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)


async def _refuse(request: Request, error: Exception) -> Response:
    """FastAPI's own reply would quote the input."""
    assert isinstance(error, RequestValidationError)
    if isinstance(error.body, bytes):
        return json_reply({"detail": "send JSON, with Content-Type: application/json"}, 415)
    return json_reply({"detail": schemas.explain(error.errors()[0])}, 422)


def create_app(
    batcher: Batcher, rules: Rules, types: Descriptor, about: Mapping[str, object]
) -> FastAPI:
    """`types` is the type system of posted files, and `about` describes the model.

    The app closes the batcher when it stops.
    """
    service = _Service(batcher, rules, types, about)
    app = FastAPI(
        title="cassis-segment",
        version=version("cassis-segment"),
        lifespan=service.lifespan,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={RequestValidationError: _refuse},
        # The documentation pages load scripts from the internet, and telemetry can export input.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service
    app.include_router(_routes)
    description = app.openapi()
    if rules.token:
        description["components"]["securitySchemes"] = {
            "token": {"type": "http", "scheme": "bearer"}
        }
        description["security"] = [{"token": []}]
    app.add_middleware(Guard, rules, service.metrics, frozenset(description["paths"]))
    return app

"""Segmenting on Apache Spark. `segment` is public; it needs the extra [spark] on every node."""

import warnings
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from cassis_segmenter.batch.entries import Chunk, Result, settled
from cassis_segmenter.batch.folders import Route
from cassis_segmenter.batch.report import as_row
from cassis_segmenter.batch.run import Run
from cassis_segmenter.batch.settings import Model, Orders
from cassis_segmenter.batch.worker import Worker, segment_each
from cassis_segmenter.document import Segmentation, Span
from cassis_segmenter.errors import InputError, OptionError, SegmenterError, describe, needs_extra
from cassis_segmenter.runtime.folder import ModelConfig, find_model
from cassis_segmenter.segment.engine import Engine
from cassis_segmenter.segment.windows import WALKS
from cassis_segmenter.segmenter import choose_device
from cassis_segmenter.uima.options import Options

with needs_extra("spark", "Running on Spark"):
    import pandas as pd  # type: ignore[import-untyped, unused-ignore]
    from pyspark import SparkContext, TaskContext
    from pyspark.sql import DataFrame, SparkSession
    from pyspark.sql.pandas.functions import pandas_udf
    from pyspark.sql.types import StringType

__all__ = ["segment"]

_SPANS = "array<struct<begin: int, end: int, confidence: float>>"
_ADDED = {"sentences": _SPANS, "non_sentences": _SPANS, "error": "string"}
_REPORT = (
    "file string, output string, status string, resumed boolean, sentences long, "
    "non_sentences long, cause string"
)
# A folder is done in several jobs. What each has finished is kept if the driver dies.
_TASKS_A_JOB, _TASKS_A_CORE = 256, 16


def segment(
    source: DataFrame | str | Path,
    output: str | Path | None = None,
    *,
    column: str = "text",
    model: str | Path = "clinical",
    device: Literal["cpu", "cuda"] = "cpu",
    window: Literal["stride", "paper"] = "stride",
    **options: Any,
) -> DataFrame:
    """Segment a DataFrame's text `column`, or annotate the folder `source` into `output`.

    A DataFrame gains the columns `sentences`, `non_sentences` and `error`, lazily. Offsets are code
    points. A folder is annotated at once, as by `cassis-segment annotate`, and the result has a row
    for each file; `options` are those of `Segmenter.annotate`. Folders, a model's too, must have
    the same path on every node.
    """
    if device not in ("cpu", "cuda") or window not in WALKS:
        raise OptionError(f"device must be cpu or cuda, and window one of {', '.join(WALKS)}")
    folder = find_model(model)
    ModelConfig.load(folder)
    name = folder.resolve() if folder == Path(model) else model
    chosen = Model(name=name, device=device, window=window)
    if isinstance(source, str | Path):
        if output is None or "://" in f"{source} {output}":
            raise OptionError("a folder needs an output folder, and both must be mounted paths")
        route = Route(Path(source).absolute(), Path(output).absolute())
        return _annotate_folder(Orders(route, chosen, Options(**options)))
    if output is not None or options:
        raise OptionError("an output folder and CAS options are for a folder, not a DataFrame")
    return _segment_column(source, column, chosen)


def _segment_column(frame: DataFrame, column: str, model: Model) -> DataFrame:
    text = frame["`" + column.replace("`", "``") + "`"] if column in frame.columns else None
    if text is None or not isinstance(frame.select(text).schema[0].dataType, StringType):
        raise OptionError(f"there is no string column {column} among: {', '.join(frame.columns)}")
    if taken := [name for name in frame.columns if name.lower() in _ADDED]:
        raise OptionError(f"the result has a column {taken[0]}; rename or drop the input's")

    def run(texts: pd.Series) -> pd.DataFrame:
        with _quoting_nothing():
            return pd.DataFrame(_rows(_engine(model), texts), columns=list(_ADDED), dtype=object)

    fields = ", ".join(f"{name} {kind}" for name, kind in _ADDED.items())
    # Else the optimizer may run the model again for a filter on one of the new columns.
    function = pandas_udf(run, fields).asNondeterministic()  # type: ignore[call-overload]
    # As bytes, since Spark's strings need not be valid UTF-8, and one such would fail its batch.
    found = frame.withColumn("_segmentation", function(text.cast("binary")))
    return found.select("*", "_segmentation.*").drop("_segmentation")


def _rows(engine: Engine, values: Iterable[bytes | None]) -> list[tuple[Any, ...]]:
    texts = [_decode(each) for each in values]
    found = segment_each(engine, (each for each in texts if isinstance(each, str)))
    return [_row(next(found) if isinstance(each, str) else each) for each in texts]


def _decode(value: bytes | None) -> str | Exception | None:
    try:
        return value.decode() if isinstance(value, bytes) else None
    except UnicodeDecodeError as error:
        return InputError(f"byte {error.start} of the text is not valid UTF-8")


def _row(found: Segmentation | Exception | None) -> tuple[Any, ...]:
    if isinstance(found, Segmentation):
        return _structs(found.sentences), _structs(found.non_sentences), None
    return None, None, None if found is None else describe(found)


def _structs(spans: Iterable[Span]) -> list[dict[str, float]]:
    return [{"begin": each.begin, "end": each.end, "confidence": each.confidence} for each in spans]


def _annotate_folder(orders: Orders) -> DataFrame:
    session = SparkSession.active()
    context = session.sparkContext
    run = Run(orders, resume=True)
    execute = partial(_on_cluster, context, orders)
    with run.started(execute, max(2, context.defaultParallelism)) as results:
        rows = [tuple(map(_storable, as_row(each, orders.route).values())) for each in results]
    if run.trouble:
        warnings.warn(run.trouble, stacklevel=3)
    return session.createDataFrame(rows, _REPORT)


def _storable(value: object) -> object:
    """A file name need not be valid UTF-8."""
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _on_cluster(
    context: SparkContext, orders: Orders, chunks: Iterable[Chunk]
) -> Generator[Result, None, None]:
    source = iter(chunks)
    while job := list(
        islice(source, max(_TASKS_A_JOB, _TASKS_A_CORE * context.defaultParallelism))
    ):
        todo = [chunk for chunk in job if settled(chunk) is None]
        work = partial(_annotate_chunk, orders)
        done = iter(context.parallelize(todo, len(todo)).map(work).collect() if todo else [])
        for chunk in job:
            yield from settled(chunk) or next(done)


def _annotate_chunk(orders: Orders, chunk: Chunk) -> list[Result]:
    """It may run twice, or twice at once: both write the same bytes, each file whole."""
    with _quoting_nothing():
        route = orders.route
        if not (route.source.exists() and route.target_folder.is_dir()):
            raise OptionError(f"{route.source} and {route.target} must be mounted on every node")
        return Worker(_engine(orders.model), route, orders.options).run(chunk)


@lru_cache(maxsize=2)
def _engine(model: Model) -> Engine:
    """Spark reuses its Python processes, and with them this."""
    task = TaskContext.get()
    gpus = task.resources().get("gpu") if task and model.device == "cuda" else None
    device = f"cuda:{gpus.addresses[0]}" if gpus else model.device
    return replace(model, device=choose_device(device)).load()


@contextmanager
def _quoting_nothing() -> Iterator[None]:
    """Spark logs the traceback of a failed task."""
    try:
        yield
    except Exception as error:
        raise SegmenterError(describe(error)) from None

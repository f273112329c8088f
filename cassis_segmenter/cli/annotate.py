"""`cassis-segment annotate`"""

import signal
import time
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cassis_segmenter.cli import common
from cassis_segmenter.cli.common import say
from cassis_segmenter.uima.options import Options

if TYPE_CHECKING:
    from cassis_segmenter.batch.entries import Result
    from cassis_segmenter.batch.folders import Route

_OTHER_STATUSES = {
    "resumed": "finished earlier",
    "kept": "kept their sentences",
    "no_text": "had no text",
    "ignored": "ignored (no note or CAS)",
    "failed": "failed",
}


@common.with_options
def annotate(
    source: Annotated[
        Path, typer.Argument(metavar="IN", help="A CAS file, a plain-text note or a folder tree.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="A folder, or a .xmi file.")
    ],
    options: Options,
    model: common.Model = common.DEFAULT_MODEL,
    device: Annotated[
        str, typer.Option(help="auto, cpu, cuda (all visible GPUs) or cuda:N.")
    ] = "auto",
    window: common.Window = "stride",
    batch_size: common.BatchSize = None,
    workers: Annotated[
        int | None,
        typer.Option(min=1, show_default="the cores", help="Processes. Changes no result."),
    ] = None,
    resume: Annotated[
        bool, typer.Option(help="In a folder, skip what an earlier run has finished.")
    ] = True,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a line of JSON for each file.")
    ] = None,
) -> None:
    """Add Sentence and NonSentence annotations to CAS files, and change nothing else."""
    from cassis_segmenter.batch import local
    from cassis_segmenter.batch.folders import Route
    from cassis_segmenter.batch.report import check_place, reporting
    from cassis_segmenter.batch.run import Run
    from cassis_segmenter.batch.settings import Model, Orders
    from cassis_segmenter.runtime.folder import ModelConfig, find_model

    route = Route(source, output)
    summary = _Summary(route)
    if report:
        check_place(report, route)
    ModelConfig.load(folder := find_model(model))
    devices = local.choose_devices(device)
    common.say_devices(device, devices)
    chosen = Model(name=folder, device=devices[0], window=window, batch_size=batch_size)
    orders = Orders(route, chosen, options)
    run = Run(orders, resume=resume, leave_out=report)
    workers = workers or run.workers_worth_starting(local.count_cores())
    workers = max(1, min(workers, run.documents))
    with (
        summary.said_at_the_end(),
        run.started(local.executor(orders, workers, devices), workers) as results,
        reporting(report, route) as write_line,
        closing(_with_progress(results, run.total)) as tracked,
    ):
        for result in tracked:
            write_line(result)
            summary.add(result)
            summary.warn_once(run.trouble)
    if summary.counts["failed"]:
        raise typer.Exit(1)


def _with_progress(results: Iterable["Result"], total: int) -> Generator["Result", None, None]:
    if total == 1:  # not worth importing the bar
        yield from results
        return
    with common.progress_bar() as bar:
        yield from bar.track(results, total, description="Annotating")


class _Summary:
    def __init__(self, route: "Route") -> None:
        self._route, self._started, self._warned = route, time.monotonic(), False
        self.counts: Counter[str] = Counter()

    def add(self, result: "Result") -> None:
        outcome = result.outcome
        if result.resumed:
            self.counts["resumed"] += 1
            return
        self.counts[outcome.status] += 1
        self.counts["sentences"] += outcome.sentences
        self.counts["non_sentences"] += outcome.non_sentences
        if result.message and outcome.status != "ignored":
            level = "error" if outcome.status == "failed" else "note"
            say(f"{level}: {self._route.source_of(result.name)}: {result.message}")

    def warn_once(self, trouble: str) -> None:
        if trouble and not self._warned:
            self._warned = True
            say(f"warning: {trouble}")

    @contextmanager
    def said_at_the_end(self) -> Iterator[None]:
        """Also after an error, Ctrl-C or SIGTERM, which all stop the run in good order."""

        def terminate(number: int, _: object) -> None:
            raise KeyboardInterrupt(number)

        before = signal.signal(signal.SIGTERM, terminate)
        try:
            yield
        except KeyboardInterrupt as interrupt:
            say("Interrupted. The same command goes on from here.")
            raise typer.Exit(128 + (interrupt.args or [signal.SIGINT])[0]) from None
        finally:
            signal.signal(signal.SIGTERM, before)
            if self.counts:
                say(self._text())

    def _text(self) -> str:
        counts, seconds = self.counts, time.monotonic() - self._started
        others = "".join(
            f", {counts[key]} {what}" for key, what in _OTHER_STATUSES.items() if counts[key]
        )
        return (
            f"Files: {counts['annotated']} annotated{others}. Wrote {counts['sentences']} "
            f"sentences and {counts['non_sentences']} non-sentences to {self._route.target} in "
            f"{seconds:.1f} s."
        )

"""`cassis-segment serve`"""

import logging
import os
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from cassis_segmenter.architectures import PRETRAINED
from cassis_segmenter.cli import common
from cassis_segmenter.cli.common import say
from cassis_segmenter.errors import OptionError, describe, needs_extra
from cassis_segmenter.files import read_text

_TOKEN_VARIABLE = "CASSIS_SEGMENT_TOKEN"
# Beyond this, the one process that handles HTTP and XML is the limit.
_MOST_PROCESSES = 4


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8080,
    token_file: Annotated[
        Path | None, typer.Option(help=f"Holds the bearer token, in place of ${_TOKEN_VARIABLE}.")
    ] = None,
    allow_no_token: Annotated[
        bool, typer.Option("--allow-no-token", help="Listen beyond loopback without a token.")
    ] = False,
    tls_cert: Annotated[Path | None, typer.Option(help="A PEM certificate chain.")] = None,
    tls_key: Annotated[
        Path | None, typer.Option(help="Its PEM key, if that is a file of its own.")
    ] = None,
    max_body_mb: Annotated[int, typer.Option(min=1, help="Larger requests get 413.")] = 32,
    max_pending: Annotated[
        int, typer.Option(min=1, help="Documents in hand at once. Further ones get 503.")
    ] = 256,
    typesystem: common.TypeSystem = None,
    model: common.Model = common.DEFAULT_MODEL,
    device: common.Device = "auto",
    window: common.Window = "stride",
    batch_size: common.BatchSize = None,
) -> None:
    """Segment texts and annotate CAS files over HTTP, for the Java annotator and other clients."""
    with needs_extra("server", "The server"):
        from cassis_segmenter.remote.app import create_app
        from cassis_segmenter.remote.batcher import Batcher, Model
        from cassis_segmenter.remote.guard import Rules
        from cassis_segmenter.remote.listener import Listener
    from cassis_segmenter.batch.local import count_cores
    from cassis_segmenter.remote.processes import ModelProcess
    from cassis_segmenter.runtime.folder import ModelConfig, find_model
    from cassis_segmenter.segmenter import Segmenter

    token = _read_token(token_file)
    types = common.read_type_system(typesystem)
    listener = Listener(host, tls_cert, tls_key)
    if not (listener.is_loopback or token or allow_no_token):
        raise OptionError(
            f"other machines can reach {host}: set {_TOKEN_VARIABLE}, or give --token-file or "
            "--allow-no-token"
        )
    if not (listener.is_loopback or tls_cert):
        say("warning: without --tls-cert, notes and the token cross the network unencrypted")

    with listener.bound(port) as url, ExitStack() as stack:
        folder = find_model(model)
        segmenter = common.load_segmenter(str(folder.resolve()), device, window, batch_size)
        config = ModelConfig.load(folder)
        about = {
            "name": model,
            "architecture": config.architecture,
            "window": window,
            "window_size": config.window_size,
            "device": segmenter.device,
        }
        models: list[Model] = [segmenter]
        if segmenter.device == "cpu" and config.architecture != PRETRAINED and count_cores() > 1:
            load = partial(
                Segmenter.load, folder.resolve(), device="cpu", window=window, batch_size=batch_size
            )
            count = min(count_cores(), _MOST_PROCESSES)
            models = [stack.enter_context(closing(ModelProcess(load))) for _ in range(count)]
            for each in models:
                each.segment_many([])  # loads it
        batcher = Batcher(*models)
        rules = Rules(token=token, max_body=max_body_mb * 2**20, max_pending=max_pending)
        app = create_app(batcher, rules, types, about)
        logging.basicConfig(level=logging.WARNING, handlers=[_SafeLog()])
        listener.run(app, ready=lambda: say(f"Listening on {url}"))


def _read_token(path: Path | None) -> str | None:
    token = (read_text(path) if path else os.environ.get(_TOKEN_VARIABLE, "")).strip()
    if path and not token:
        raise OptionError(f"{path} holds no token")
    if not all("!" <= each <= "~" for each in token):
        raise OptionError("the token must be one word of printable ASCII characters")
    return token or None


class _SafeLog(logging.Handler):
    """Shows no traceback, since one could quote a note."""

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        headline = record.getMessage().strip().partition("\n")[0]
        say(f"{record.levelname.lower()}: {describe(error) if error else headline}")

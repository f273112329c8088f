"""`cassis-segment pbj`"""

import os
from typing import Annotated, Literal

import typer

from cassis_segmenter.cli import common
from cassis_segmenter.cli.common import say
from cassis_segmenter.errors import OptionError, needs_extra
from cassis_segmenter.uima.options import Options

_PASSWORD_VARIABLE = "CASSIS_SEGMENT_BROKER_PASSWORD"
_STOCK_LOGIN = "guest"  # cTAKES's default user and password


@common.with_options
def pbj(
    *,
    host: Annotated[str, typer.Option(help="The Artemis broker's host.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The broker's port.")] = 61616,
    request_queue: Annotated[
        str, typer.Option(metavar="NAME", help="The piper file's SendQueue.")
    ] = "JavaToPy",
    reply_queue: Annotated[
        str, typer.Option(metavar="NAME", help="The piper file's ReceiveQueue.")
    ] = "PyToJava",
    user: Annotated[
        str, typer.Option(help=f"The broker's user. The password is in {_PASSWORD_VARIABLE}.")
    ] = _STOCK_LOGIN,
    on_error: Annotated[
        Literal["fail", "pass"],
        typer.Option(help="For a bad CAS: fail makes cTAKES throw; pass returns it unchanged."),
    ] = "fail",
    options: Options,
    typesystem: common.TypeSystem = None,
    model: common.Model = common.DEFAULT_MODEL,
    device: common.Device = "auto",
    window: common.Window = "stride",
) -> None:
    """Answer a stock cTAKES pipeline's PBJ requests, through an Artemis broker."""
    with needs_extra("pbj", "`cassis-segment pbj`"):
        from cassis_segmenter.remote.pbj.broker import Broker
        from cassis_segmenter.remote.pbj.replies import Responder
        from cassis_segmenter.remote.pbj.worker import Worker

    if request_queue == reply_queue:
        raise OptionError("the request queue and the reply queue must differ")
    broker = Broker(
        host=host,
        port=port,
        request_queue=request_queue,
        reply_queue=reply_queue,
        user=user,
        password=os.environ.get(_PASSWORD_VARIABLE, _STOCK_LOGIN),
    )
    hierarchy = common.read_type_system(typesystem).hierarchy()
    segmenter = common.load_segmenter(model, device, window, None)
    if options.non_sentences:
        say("note: cTAKES must have the NonSentence type, or else use --no-non-sentences")
    responder = Responder(segmenter, options, hierarchy, pass_failures=on_error == "pass")
    worker = Worker(broker, responder.reply_to, say)
    with common.on_termination(worker.stop):
        worker.run()
    say(f"Requests: {worker.answered} answered, of which {worker.failed} failed.")
    if worker.failed:
        raise typer.Exit(1)

"""`cassis-segment vinci`"""

import ipaddress
import re
from contextlib import closing
from typing import Annotated

import typer

from cassis_segmenter.cli import common
from cassis_segmenter.cli.common import say
from cassis_segmenter.errors import OptionError
from cassis_segmenter.uima.options import Options


@common.with_options
def vinci(
    *,
    host: Annotated[str, typer.Option(help="The IP address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 9000,
    allow_remote: Annotated[
        bool, typer.Option("--allow-remote", help="Listen beyond loopback, with no authentication.")
    ] = False,
    advertise: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="Where clients connect, if through a forwarder."),
    ] = None,
    options: Options,
    typesystem: common.TypeSystem = None,
    model: common.Model = common.DEFAULT_MODEL,
    device: common.Device = "auto",
    window: common.Window = "stride",
    batch_size: common.BatchSize = None,
) -> None:
    """Be a remote annotator for a stock UIMA aggregate or CPE, which needs only a descriptor."""
    from cassis_segmenter.remote.batcher import Batcher
    from cassis_segmenter.remote.vinci.server import Server
    from cassis_segmenter.remote.vinci.service import Service

    host = _checked_host(host, allow_remote)
    advertised = _host_and_port(advertise) if advertise else None
    hierarchy = common.read_type_system(typesystem).hierarchy()
    with (
        closing(Batcher(common.load_segmenter(model, device, window, batch_size))) as batcher,
        Server(
            (host, port), Service(batcher.segment, options, hierarchy), say, advertised
        ) as server,
        common.on_termination(server.shutdown),
    ):
        say(f"Listening with VNS_HOST {host} and VNS_PORT {server.server_address[1]}")
        server.serve_forever()


def _checked_host(host: str, allow_remote: bool) -> str:
    try:
        address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        raise OptionError("--host must be an IP address of this machine, or localhost") from None
    if not (address.is_loopback or allow_remote):
        raise OptionError(
            f"other machines can reach {host}, and Vinci has no authentication and no encryption: "
            "use `cassis-segment serve`, or give --allow-remote on a network that you trust"
        )
    return str(address)


def _host_and_port(value: str) -> tuple[str, int]:
    found = re.fullmatch(r"(\S+):([0-9]{1,5})", value)
    if not (found and 0 < int(found[2]) < 2**16):
        raise OptionError("--advertise must be HOST:PORT, such as 127.0.0.1:9000")
    return found[1], int(found[2])

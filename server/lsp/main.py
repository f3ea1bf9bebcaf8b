"""Put the server together, run it on standard input and output, and leave nothing behind."""

from __future__ import annotations

import asyncio
import gc
import logging
import signal
from contextlib import suppress

from . import sync
from .server import Server
from .transport import claim_stdio, converse


def serve() -> None:
    incoming, outgoing = claim_stdio()
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")
    server = Server("0.1.0")
    for module in (sync,):
        module.register(server)
    _calm_collector()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt, BrokenPipeError):
        asyncio.run(converse(server.protocol, incoming, outgoing))


def _calm_collector() -> None:
    gc.freeze()

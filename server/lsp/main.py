"""Put the server together, run it on standard input and output, and leave nothing behind."""

from __future__ import annotations

import asyncio
import gc
import logging
import signal
import sys
from contextlib import suppress
from typing import BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from . import actions, commands, features, sync
from .configuration import Configuration
from .consent import Consent
from .doctor import Doctors
from .server import Server
from .status import Statuses
from .transport import claim_stdio, converse


def serve() -> int:
    """Serve one client until it says `exit` or goes away. Returns the exit code."""
    incoming, outgoing = claim_stdio()
    logging.basicConfig(level=logging.ERROR, format="%(levelname)s %(name)s: %(message)s")
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_no_refusal)
    with suppress(KeyboardInterrupt, BrokenPipeError, asyncio.CancelledError):
        asyncio.run(_run(incoming, outgoing))
    return 0


async def _run(incoming: int, outgoing: BinaryIO) -> None:
    server = Server()
    consent = Consent(server)
    doctors = Doctors(server, Statuses(server), consent)
    Configuration(server, doctors, consent)
    commands.register(server, doctors)
    for module in (sync, actions, features):
        module.register(server)
    _collect_between_keys(server)
    _stop_on_signals(asyncio.current_task())
    try:
        await converse(server.protocol, incoming, outgoing)
    finally:
        doctors.close()


def _is_no_refusal(record: logging.LogRecord) -> bool:
    """A request that is refused with its reason is no fault of the server's."""
    error = record.exc_info and record.exc_info[1]
    return not (isinstance(error, JsonRpcException) and error.code == types.LSPErrorCodes.RequestFailed)


def _stop_on_signals(task: asyncio.Task[None] | None) -> None:
    if task and sys.platform != "win32":
        for number in (signal.SIGTERM, signal.SIGHUP):
            task.get_loop().add_signal_handler(number, task.cancel)


def _collect_between_keys(server: Server) -> None:
    """Left to count allocations, the garbage collector would run only in the middle of an analysis."""

    def collect() -> None:
        young, _, collections = gc.get_count()
        if young > 5_000:
            gc.collect(2 if collections >= 30 else 1)

    gc.freeze()
    gc.set_threshold(100_000)
    server.session.listeners.append(lambda root: asyncio.get_running_loop().call_later(0.01, collect))

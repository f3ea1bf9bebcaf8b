"""Standard input and output as the protocol's own, and the parts of pygls's plumbing that we replace."""

from __future__ import annotations

import asyncio
import os
import threading
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.io_ import StdoutWriter, run_async
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.json_rpc import RPCRequest

_SYNC = (
    types.DidChangeTextDocumentNotification,
    types.DidOpenTextDocumentNotification,
    types.DidCloseTextDocumentNotification,
)


class Plain(NamedTuple):
    """A result that is ready for JSON. lsprotocol's classes are slow for a long list."""

    result: object


class Protocol(LanguageServerProtocol):
    def handle_message(self, message: Any) -> None:
        if self._workspace is None and getattr(message, "method", None) not in (types.INITIALIZE, types.EXIT):
            if isinstance(message, RPCRequest):
                error = JsonRpcException("send 'initialize' first", types.ErrorCodes.ServerNotInitialized)
                self._send_response(message.id, error=error.to_response_error())
        elif isinstance(message, _SYNC):
            # pygls would keep its own copy of each buffer, in which a form feed is a line break, and take its time.
            self.fm.features[message.method](message.params)
        else:
            super().handle_message(message)

    def _send_response(self, msg_id: Any, result: Any = None, error: types.ResponseError | None = None) -> None:
        if isinstance(result, Plain):
            self._result_types.pop(msg_id, None)
            self._send_data({"jsonrpc": self.VERSION, "id": msg_id, "result": result.result})
        else:
            super()._send_response(msg_id, result, error)

    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            # pygls leaves a malformed request unanswered, and the client would wait for ever.
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=error.to_response_error())
            raise

    def notify_plainly(self, method: str, params: dict[str, Any]) -> None:
        """Send parameters that are ready for JSON."""
        self._send_data({"jsonrpc": self.VERSION, "method": method, "params": params})


def claim_stdio() -> tuple[int, BinaryIO]:
    """Move both streams to descriptors that no stray `print` and no child process can reach."""
    incoming, outgoing = os.dup(0), os.dup(1)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return incoming, os.fdopen(outgoing, "wb")


async def converse(protocol: Protocol, incoming: int, outgoing: BinaryIO) -> None:
    """Handle messages until the input ends.

    All that have arrived are handled before any other work of the loop, so edits that queue up are analysed once.
    """
    protocol.set_writer(StdoutWriter(outgoing))
    with suppress(asyncio.IncompleteReadError):
        await run_async(threading.Event(), _open_reader(incoming), protocol)


def _open_reader(incoming: int) -> asyncio.StreamReader:
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader()

    def read() -> bytes:
        with suppress(OSError):
            return os.read(incoming, 1 << 16)
        return b""

    def take() -> None:
        if chunk := read():
            reader.feed_data(chunk)
        else:
            loop.remove_reader(incoming)
            reader.feed_eof()

    def pump() -> None:
        # The loop closes first when the client says `exit`.
        with suppress(RuntimeError):
            for chunk in iter(read, b""):
                loop.call_soon_threadsafe(reader.feed_data, chunk)
            loop.call_soon_threadsafe(reader.feed_eof)

    try:
        loop.add_reader(incoming, take)
    except (NotImplementedError, PermissionError):
        # The loop cannot wait on a pipe on Windows, nor on a plain file on Linux.
        threading.Thread(target=pump, name="stdin", daemon=True).start()
    return reader

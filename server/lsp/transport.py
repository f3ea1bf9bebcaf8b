"""Standard input and output as the protocol's own, and the parts of pygls's plumbing that we replace."""

from __future__ import annotations

import asyncio
import os
import threading
from contextlib import suppress
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.io_ import StdoutWriter, run_async
from pygls.protocol import LanguageServerProtocol

_SYNC = (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_CLOSE)


class Protocol(LanguageServerProtocol):
    def _get_handler(self, feature_name: str) -> Any:
        # pygls's own copy of each buffer would take a form feed for a line break, and costs a pass over the text.
        return self.fm.features[feature_name] if feature_name in _SYNC else super()._get_handler(feature_name)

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
    loop = asyncio.get_running_loop()
    reader = asyncio.StreamReader()

    def pump() -> None:
        # The loop may close first, when the client says `exit`.
        with suppress(RuntimeError):
            with suppress(OSError):
                while chunk := os.read(incoming, 1 << 16):
                    loop.call_soon_threadsafe(reader.feed_data, chunk)
            loop.call_soon_threadsafe(reader.feed_eof)

    protocol.set_writer(StdoutWriter(outgoing))
    threading.Thread(target=pump, name="stdin", daemon=True).start()
    with suppress(asyncio.IncompleteReadError):
        await run_async(threading.Event(), reader, protocol)

"""Show the user that work is going on, without ever making it wait for the client."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from itertools import count
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from .server import Server, as_notice

_tokens = (f"work-{number}" for number in count())


def show_progress(server: Server, work: asyncio.Task[Any], title: str) -> None:
    window = server.client_capabilities.window
    if window and window.work_done_progress:
        server.spawn(_follow(server, work, title))


async def _follow(server: Server, work: asyncio.Task[Any], title: str) -> None:
    token, progress = next(_tokens), server.work_done_progress
    await server.initialized.wait()
    with suppress(JsonRpcException):
        await progress.create_async(token)
        progress.begin(token, types.WorkDoneProgressBegin(as_notice(title)))
        await asyncio.wait([work])
        progress.end(token, types.WorkDoneProgressEnd())

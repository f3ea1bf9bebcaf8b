"""Ask the user before anything from the workspace runs unconfined. No file of the project can answer."""

from __future__ import annotations

import asyncio

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from .server import Server, as_notice
from .storage import remember_answer, remembered_answer

_YES, _NO = "Run It", "Never"


class Consent:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._asked: dict[str, asyncio.Task[bool]] = {}

    async def given(self, subject: str, question: str, *, insist: bool = False) -> bool:
        """A question is put once, and again after a refusal only if the user `insist`s on the run."""
        remembered = remembered_answer(subject)
        if remembered or (remembered is False and not insist):
            return remembered
        asked = self._asked.get(subject)
        if asked is None or (insist and asked.done() and not asked.result()):
            asked = self._asked[subject] = self._server.spawn(self._ask(subject, question))
        # The question stays on the screen when a newer save cancels the run that put it.
        return await asyncio.shield(asked)

    async def _ask(self, subject: str, question: str) -> bool:
        buttons = [types.MessageActionItem(_YES), types.MessageActionItem(_NO)]
        params = types.ShowMessageRequestParams(types.MessageType.Warning, as_notice(question), buttons)
        try:
            pressed = await self._server.window_show_message_request_async(params)
        except JsonRpcException:
            return False
        if pressed:
            remember_answer(subject, pressed.title == _YES)
        return pressed is not None and pressed.title == _YES

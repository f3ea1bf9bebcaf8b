"""The way back to the doctor: one JSON object a line, on a descriptor of our own."""

from __future__ import annotations

import json
import os
import sys
import traceback
from collections.abc import Iterable
from types import FrameType
from typing import Any

MAX_TEXT = 2000
MAX_FRAMES = 40

Place = tuple[str, int, str]
"""A file, a line and a function."""


class Channel:
    def __init__(self, descriptor: int, scratch: str) -> None:
        os.set_inheritable(descriptor, False)
        self.descriptor = descriptor
        self.scratch = scratch
        self._file = os.fdopen(descriptor, "wb")
        self._pid = os.getpid()
        self._encode = json.JSONEncoder().encode

    def send(self, event: str, **fields: Any) -> None:
        # A child that the plugin forked comes this way too.
        if os.getpid() == self._pid:
            self._file.write(self._encode({"event": event, **fields}).encode() + b"\n")
            self._file.flush()

    def is_plugin(self, file: object) -> bool:
        return isinstance(file, str) and file.startswith(self.scratch)

    def stack(self) -> list[Place]:
        """The plugin's frames under the caller, outermost first."""
        return self._own(traceback.walk_stack(sys._getframe(1)))[::-1]

    def raised(self, error: BaseException, depth: int = 0) -> dict[str, Any]:
        frames = self._own(traceback.walk_tb(error.__traceback__))
        if isinstance(error, SyntaxError) and self.is_plugin(error.filename):
            frames.append((str(error.filename), error.lineno or 1, "<module>"))
        cause = error.__cause__ or error.__context__
        if isinstance(error, BaseExceptionGroup):
            cause = error.exceptions[0]
        return {
            "types": [kind.__name__ for kind in type(error).__mro__],
            "message": text(error.msg if isinstance(error, SyntaxError) else error),
            "frames": frames,
            "subject": text(_subject(error) or ""),
            "errno": error.errno if isinstance(error, OSError) and isinstance(error.errno, int) else 0,
            "cause": self.raised(cause, depth + 1) if cause and depth < 8 else None,
        }

    def _own(self, frames: Iterable[tuple[FrameType, int | None]]) -> list[Place]:
        places = [(frame.f_code.co_filename, line or 1, frame.f_code.co_name) for frame, line in frames]
        own = [place for place in places if self.is_plugin(place[0])]
        return own if len(own) <= MAX_FRAMES else own[: MAX_FRAMES // 2] + own[-MAX_FRAMES // 2 :]


def text(value: object) -> str:
    try:
        return str(value)[:MAX_TEXT]
    except Exception:
        return f"<unprintable {type(value).__name__}>"


def _subject(error: BaseException) -> object:
    if isinstance(error, ImportError):
        return error.name
    if isinstance(error, OSError):
        return error.filename
    return error.args[0] if isinstance(error, KeyError) and error.args else None

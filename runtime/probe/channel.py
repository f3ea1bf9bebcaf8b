"""The way back to the doctor: one JSON object a line, on a descriptor of our own."""

from __future__ import annotations

import json
import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from itertools import islice
from types import CodeType, FrameType, TracebackType
from typing import Any

MAX_TEXT = 2000
MAX_FRAMES = 40

Place = tuple[str, int, str, tuple[int, ...]]
"""A file, a line, a function, and if known the line and byte at which the expression being worked out ends."""
_Step = tuple[FrameType, int | None, int]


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

    def stack(self, *, exact: bool = False) -> list[Place]:
        """The plugin's frames under the caller, outermost first. An `exact` place costs a pass over its function."""
        frames = traceback.walk_stack(sys._getframe(1))
        return self._own((frame, line, frame.f_lasti if exact else -1) for frame, line in frames)[::-1]

    def raised(self, error: BaseException, depth: int = 0) -> dict[str, Any]:
        frames = self._own(_steps(error.__traceback__))
        if isinstance(error, SyntaxError) and self.is_plugin(error.filename):
            frames.append((str(error.filename), error.lineno or 1, "<module>", ()))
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

    def _own(self, steps: Iterable[_Step]) -> list[Place]:
        own = [step for step in steps if self.is_plugin(step[0].f_code.co_filename)]
        kept = own if len(own) <= MAX_FRAMES else own[: MAX_FRAMES // 2] + own[-MAX_FRAMES // 2 :]
        return [_place(frame.f_code, line, instruction) for frame, line, instruction in kept]


def _steps(trace: TracebackType | None) -> Iterator[_Step]:
    while trace:
        yield trace.tb_frame, trace.tb_lineno, trace.tb_lasti
        trace = trace.tb_next


def _place(code: CodeType, line: int | None, instruction: int) -> Place:
    positions = islice(code.co_positions(), instruction // 2, None) if instruction >= 0 else iter(())
    _, end_line, _, end_column = next(positions, [None] * 4)
    return code.co_filename, line or 1, code.co_name, (end_line, end_column) if end_line and end_column else ()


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

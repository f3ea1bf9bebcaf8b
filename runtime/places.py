"""Where in the plugin's files a frame of a run lies."""

from __future__ import annotations

from collections.abc import Sequence

from ..analysis.files import Files
from ..analysis.findings import Related
from ..analysis.python.line import Line
from ..analysis.text import Span
from .run import Frame


def span_at(frame: Frame, files: Files) -> Span | None:
    """The frame's line, without a comment after its statement."""
    if (document := files.document(frame.path)) is None:
        return None
    span, line = document.line_span(frame.line), line_at(frame, files)
    return span._replace(end=line.span.end) if line and span.start < line.span.end < span.end else span


def line_at(frame: Frame, files: Files) -> Line | None:
    source = files.source(frame.path)
    return source.line_at(source.document.line_span(frame.line).start) if source else None


def end_of(frame: Frame, files: Files) -> int | None:
    """The offset at which the frame's expression ends."""
    if frame.end is None or (document := files.document(frame.path)) is None:
        return None
    start = document.offset(frame.end[0])
    data = document.text[start : document.line_end(start)].encode(errors="replace")
    return start + len(data[: frame.end[1]].decode(errors="ignore"))


def traceback(frames: Sequence[Frame], files: Files) -> list[Related]:
    """The callers of the last frame, nearest first."""
    callers = ((span_at(frame, files), frame.function) for frame in dict.fromkeys(reversed(frames[:-1])))
    return [
        Related(span, "imported from here" if function == "<module>" else f"called from {function}()")
        for span, function in callers
        if span
    ]

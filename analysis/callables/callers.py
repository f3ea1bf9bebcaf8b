"""Whether the plugin calls a function itself, and so may give it what Hermes never does."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from ..python.line import Line
from ..python.source import Source
from .bodies import Body, word

if TYPE_CHECKING:
    from ..analysis import Analysis


def outside_calls(analysis: Analysis, body: Body, known: Collection[Body] = ()) -> list[Line]:
    """The lines that seem to call the function, but for those in the `known` bodies."""
    name = body.header.defines if body.block else None
    if name is None:
        return []
    headers = {each.header for each in known}
    return [
        line
        for source in {body.header.source, *analysis.evaluation.loaded}
        for line in _calls(source, name)
        if line not in headers and headers.isdisjoint(line.ancestors())
    ]


def calls_beside(body: Body) -> list[Line]:
    """The lines of the function's own file that seem to call it."""
    return _calls(body.header.source, body.header.defines) if body.block and body.header.defines else []


def may_pass(call: Line, key: str) -> bool:
    """Whether the function that makes a call has the key anywhere in its text."""
    caller = call.outer_function or call
    return any(word(key).search(line.text) for line in caller.block.lines)


def _calls(source: Source, name: str) -> list[Line]:
    if (_calls, name) not in source.memo:
        text, needle, found = source.document.text, f"{name}(", []
        start = text.find(needle)
        while start >= 0:
            line = source.line_at(start)
            if line and name in line.words and line.defines != name:
                found.append(line)
            start = text.find(needle, start + len(needle))
        source.memo[_calls, name] = found
    return source.memo[_calls, name]

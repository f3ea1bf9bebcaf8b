"""Parse one statement with libcst, and say where its nodes are."""

from __future__ import annotations

from functools import cached_property

import libcst as cst
from libcst.metadata import CodeRange, MetadataWrapper, PositionProvider

from ..text import LINE_BREAK


class Fragment:
    def __init__(self, module: cst.Module, text: str, skipped: int) -> None:
        self.statement = module.body[0]
        self._module = module
        self._text = text
        self._skipped = skipped

    @cached_property
    def _places(self) -> tuple[dict[cst.CSTNode, CodeRange], list[int]]:
        ranges = MetadataWrapper(self._module, unsafe_skip_copy=True).resolve(PositionProvider)
        return dict(ranges), [0, 0, *(found.end() for found in LINE_BREAK.finditer(self._text))]

    def offsets(self, node: cst.CSTNode) -> tuple[int, int]:
        ranges, starts = self._places
        first, last = ranges[node].start, ranges[node].end
        return starts[first.line] + first.column - self._skipped, starts[last.line] + last.column - self._skipped


def parse(before: str, text: str, after: str) -> Fragment | None:
    """Parse the three as one statement. Offsets count from the start of `text`."""
    whole = before + text + after
    try:
        module = cst.parse_module(whole)
    except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError, RecursionError, ValueError):
        return None
    return Fragment(module, whole, len(before)) if len(module.body) == 1 else None

"""Parse one statement with libcst, and say where its nodes are."""

from __future__ import annotations

import re
from functools import cached_property

import libcst as cst
from libcst.metadata import CodeRange, MetadataWrapper, PositionProvider

from ..text import LINE_BREAK
from .lines import MAX_BRACKETS, STRINGS_AND_COMMENTS
from .nodes import walk

MAX_TOKENS = 100_000
MAX_CHAIN = 3000
"""Tokens with no comma between them. libcst recurses on each, and overflows the C stack at five times as many."""

_TOKEN = re.compile(r"\w+|\S")
_LONG_FIELD = re.compile(rf"""[fF][rR]?["'][^{{\n]*+\{{[^{{}}\n]{{{MAX_CHAIN}}}""")


class Fragment:
    def __init__(self, module: cst.Module, text: str, skipped: int) -> None:
        self.statement = module.body[0]
        self.module = module
        self.text = text
        self._skipped = skipped

    @cached_property
    def nodes(self) -> frozenset[cst.CSTNode]:
        return frozenset(walk(self.statement))

    @cached_property
    def _places(self) -> tuple[dict[cst.CSTNode, CodeRange], list[int]]:
        ranges = MetadataWrapper(self.module, unsafe_skip_copy=True).resolve(PositionProvider)
        return dict(ranges), [0, 0, *(found.end() for found in LINE_BREAK.finditer(self.text))]

    def offsets(self, node: cst.CSTNode) -> tuple[int, int]:
        ranges, starts = self._places
        first, last = ranges[node].start, ranges[node].end
        return starts[first.line] + first.column - self._skipped, starts[last.line] + last.column - self._skipped


def parse(before: str, text: str, after: str) -> Fragment | None:
    """Parse the three as one statement. Offsets count from the start of `text`."""
    if len(text) > MAX_CHAIN and is_too_much(text):
        return None
    whole = before + text + after
    try:
        module = cst.parse_module(whole)
    except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError, RecursionError, ValueError):
        return None
    return Fragment(module, whole, len(before)) if len(module.body) == 1 else None


def is_too_much(text: str) -> bool:
    tokens = _TOKEN.findall(STRINGS_AND_COMMENTS.sub(lambda found: "" if found[0][0] == "#" else " _ ", text))
    if len(tokens) > MAX_TOKENS or tokens.count("lambda") > MAX_CHAIN or _LONG_FIELD.search(text):
        return True
    chain, outer = 0, [0]
    for token in tokens:
        chain += 1
        if token in "([{":
            outer.append(chain)
        elif token == ",":
            chain = outer[-1]
        elif token in ")]}" and len(outer) > 1:
            chain = outer.pop()
        if chain > MAX_CHAIN or len(outer) > MAX_BRACKETS + 1:
            return True
    return False

"""Statements as a tree, built from indentation alone."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache, wraps
from typing import Any, TypeVar

from ..text import Span
from .line import HEADERS, Line

MAX_INDENTS = 100
"""Python's own limit."""

_FOLLOWERS = {
    "if": ("elif", "else"),
    "elif": ("elif", "else"),
    "for": ("else",),
    "while": ("else",),
    "try": ("except", "finally"),
    "except": ("except", "else", "finally"),
}
_CONTINUATIONS = ("elif", "else", "except", "finally")

Fact = TypeVar("Fact")


class Block:
    """A statement: one line, its decorators, what is indented under it, and the clauses that continue it.

    An edit replaces the blocks that contain it and keeps all others, with whatever has been worked out about them.
    """

    decorators: Sequence[Line] = ()
    body: Sequence[Block] = ()
    clauses: Sequence[Block] = ()
    """The `elif`, `else`, `except` and `finally` that follow."""
    size = 1
    """The number of logical lines, decorators and clauses included."""
    misshapen: tuple[Line, str] | None = None
    """The first line in the block whose indentation or order Python refuses, and why."""

    def __init__(self, line: Line) -> None:
        self.line = line
        line.block = self

    def __repr__(self) -> str:
        return f"Block({self.line.text[:40]!r})"

    @cached_property
    def memo(self) -> dict[object, Any]:
        return {}

    @cached_property
    def lines(self) -> list[Line]:
        source = self.line.source
        first = source.index(self.decorators[0] if self.decorators else self.line)
        return source.lines[first : first + self.size]

    @property
    def span(self) -> Span:
        first = self.lines[0].span
        return Span(first.document, first.start, self.lines[-1].span.end)

    def search(self, pattern: re.Pattern[str]) -> list[Line]:
        """The lines of this block whose text matches, found without parsing."""
        if pattern not in self.memo:
            self.memo[pattern] = [line for line in self.lines if pattern.search(line.text)]
        return self.memo[pattern]

    def own_blocks(self) -> Iterator[Block]:
        """The blocks and clauses in this one's body at any depth, but not the bodies of nested `def` and `class`."""
        for child in self.body:
            for part in (child, *child.clauses):
                yield part
                if part.line.keyword not in ("def", "class"):
                    yield from part.own_blocks()


def per_block(work_out: Callable[[Block], Fact]) -> Callable[[Block], Fact]:
    """Remember a fact until its block is edited. The fact must depend on nothing outside the block."""

    @wraps(work_out)
    def remembered(block: Block) -> Fact:
        memo = block.memo
        if work_out not in memo:
            memo[work_out] = work_out(block)
        return memo[work_out]

    return remembered


@lru_cache
def indent_width(indentation: str) -> int:
    return len(indentation.rpartition("\f")[2].expandtabs())


class Builder:
    """Builds the tree over `lines`, of which those in `changed` are new since the last build."""

    def __init__(self, lines: list[Line], widths: list[int], changed: range) -> None:
        self.lines = lines
        self.widths = widths
        self.changed = changed

    def suite(self, index: int, parent: Line | None, depth: int) -> tuple[list[Block], int, tuple[Line, str] | None]:
        """The blocks under `parent`, the index after them, and the first fault in their shape."""
        lines, widths, count = self.lines, self.widths, len(self.lines)
        floor = widths[index - 1] if parent else -1
        level = widths[index] if parent and index < count else 0
        blocks, fault = [], None
        while index < count and widths[index] > floor:
            first = lines[index]
            block = self._kept(first, index, depth) or self._statement(index, depth)
            if fault is None:
                fault = (first, "its indentation matches no outer line") if widths[index] != level else block.misshapen
            block.line.parent = parent
            if block.size > 1:
                for line in block.decorators:
                    line.parent = parent
                for clause in block.clauses:
                    clause.line.parent = parent
            blocks.append(block)
            index += block.size
        return blocks, index, fault

    def _kept(self, first: Line, index: int, depth: int) -> Block | None:
        made = first.started
        if made is None or made[1] != depth:
            return None
        # Where a block ends depends on the line after it, so that line must be unchanged too.
        return made[0] if index >= self.changed.stop or index + made[0].size < self.changed.start else None

    def _statement(self, start: int, depth: int) -> Block:
        lines, widths, count = self.lines, self.widths, len(self.lines)
        index = start
        while lines[index].keyword == "@" and index + 1 < count and widths[index + 1] == widths[start]:
            index += 1
        block = self._clause(index, depth)
        line = block.line
        fault = None
        if index > start:
            block.decorators = lines[start:index]
            for decorator in block.decorators:
                decorator.block = block
                decorator.started = None
        if (index > start or line.keyword == "@") and line.keyword not in ("def", "class"):
            fault = (lines[start], "a decorator must be followed by `def` or `class`")
        elif line.keyword in _CONTINUATIONS:
            fault = (line, f"`{line.keyword}` continues no statement")
        fault = fault or block.misshapen
        index += block.size
        if allowed := _FOLLOWERS.get(line.keyword):
            clauses = block.clauses = []
            while index < count and widths[index] == widths[start] and lines[index].keyword in allowed:
                clause = self._clause(index, depth)
                clauses.append(clause)
                fault = fault or clause.misshapen
                index += clause.size
                ends_try = line.keyword == "try" and clause.line.keyword == "else"
                allowed = ("finally",) if ends_try else _FOLLOWERS.get(clause.line.keyword, ())
            if line.keyword == "try" and not clauses:
                fault = fault or (line, "`try` needs an `except` or a `finally`")
        block.size, block.misshapen = index - start, fault
        lines[start].started = (block, depth)
        return block

    def _clause(self, index: int, depth: int) -> Block:
        line = self.lines[index]
        line.started = None
        block = Block(line)
        if index + 1 < len(self.lines) and self.widths[index + 1] > self.widths[index]:
            if depth == MAX_INDENTS:
                block.misshapen = (line, f"it is nested more than {MAX_INDENTS} levels deep")
                return block
            block.body, end, block.misshapen = self.suite(index + 1, line, depth + 1)
            block.size = end - index
            if not line.opens_suite:
                block.misshapen = (self.lines[index + 1], "it is indented under a line that opens no block")
        elif line.keyword in HEADERS and line.opens_suite:
            block.misshapen = (line, "an indented block must follow it")
        return block

"""A function's own code, and what its text alone says about its names. It is kept until that code is edited."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, lru_cache, wraps
from typing import Any, NamedTuple, TypeVar

import libcst as cst

from ..python.block import Block
from ..python.line import Line, Site, dotted_name
from ..python.nodes import children, walk
from ..values import Function

Node = TypeVar("Node", bound=cst.CSTNode)
Fact = TypeVar("Fact")
Path = tuple[cst.CSTNode, ...]
"""A node, then the nodes around it, innermost first."""

CALLED = "()"
"""Stands among the parts of a dotted name for a call, as in `Api().get`."""
MAX_NESTING = 60
"""What lies deeper in one expression is not looked at."""

_LOGGING = re.compile(r"print\(|[\w.]*\.(?:debug|info|warning|error|exception|print_exc)\(")


class Binding(NamedTuple):
    line: Line
    value: cst.BaseExpression | None
    """None for a loop, an import, unpacking and all else that is not a plain assignment."""


class Body:
    def __init__(self, header: Line, node: cst.FunctionDef | cst.Lambda, block: Block | None) -> None:
        self.header = header
        self.node = node
        self.block = block
        self.parameters = parameter_names(node.params)
        self.memo: dict[object, Any] = {}

    @cached_property
    def lines(self) -> list[Line]:
        """The lines of the body, without those of nested functions and classes."""
        if self.block and self.block.body:
            return [part.line for part in self.block.own_blocks()]
        return [self.header]

    def roots(self, line: Line) -> Sequence[cst.CSTNode]:
        """The part of a line that belongs to the body: a lambda or a one-line `def` shares its line."""
        if line is not self.header:
            return [line.node] if line.node else []
        return [self.node.body] if isinstance(self.node, cst.Lambda) else line.statements

    def find(self, line: Line, kind: type[Node]) -> list[Node]:
        if line is not self.header:
            return line.find(kind)
        return [node for root in self.roots(line) for node in walk(root) if isinstance(node, kind)]

    def mentions(self, name: str) -> list[Line]:
        """The lines that may use a name of this function's, in nested functions too. Nothing is parsed."""
        if (name, "mentions") not in self.memo:
            search = word(name).search
            lines = _unshadowed(self.block, name) if self.block and self.block.body else self.lines
            self.memo[name, "mentions"] = [line for line in lines if name in line.text and search(line.text)]
        return self.memo[name, "mentions"]

    def occurrences(self, line: Line, name: str) -> list[Path]:
        """Each use of a name on a line."""
        if (name, line) not in self.memo:
            self.memo[name, line] = self._search(line, name)
        return self.memo[name, line]

    def _search(self, line: Line, name: str) -> list[Path]:
        found = []
        pending: list[Path] = [(root,) for root in reversed(self.roots(line))]
        while pending:
            path = pending.pop()
            node = path[0]
            if isinstance(node, cst.Name):
                if node.value == name:
                    found.append(path)
            elif isinstance(node, cst.BaseComp) and _loops_over(node, name):
                pending.append((node.for_in.iter, node.for_in, *path))
            elif len(path) < MAX_NESTING and not (
                isinstance(node, cst.Lambda) and name in parameter_names(node.params)
            ):
                inner = [node.value] if isinstance(node, cst.Attribute | cst.Arg) else children(node)
                pending += [(child, *path) for child in reversed(inner)]
        return found

    def uses(self, name: str) -> list[Site]:
        return [Site(line, path[0]) for line in self.mentions(name) for path in self.occurrences(line, name)]

    def bindings(self, name: str) -> list[Binding]:
        """Everywhere that the body gives a name a value."""
        if (name, "bindings") not in self.memo:
            self.memo[name, "bindings"] = [
                Binding(line, value)
                for line in self.mentions(name)
                if line.defines == name or _standalone(name).search(line.code)
                for bound, value in self._bound_on(line)
                if bound == name
            ]
        return self.memo[name, "bindings"]

    def _bound_on(self, line: Line) -> Iterator[tuple[str, cst.BaseExpression | None]]:
        for node in self.find(line, cst.CSTNode):
            if isinstance(node, cst.Assign):
                for each in node.targets:
                    yield from _assigned(each.target, node.value)
            elif isinstance(node, cst.AnnAssign | cst.NamedExpr) and node.value:
                yield from _assigned(node.target, node.value)
            elif isinstance(node, cst.AugAssign | cst.For | cst.CompFor):
                yield from _assigned(node.target, None)
            elif isinstance(node, cst.ImportAlias):
                yield (node.evaluated_alias or node.evaluated_name).partition(".")[0], None
            elif isinstance(node, cst.AsName | cst.NameItem | cst.MatchAs | cst.FunctionDef | cst.ClassDef):
                yield from _assigned(node.name, None)


def body_of(function: Function) -> Body | None:
    """None for a function that only the probe saw."""
    if function.node is None or function.site is None:
        return None
    line = function.site.line
    block = line.block if type(function.node) is cst.FunctionDef else None
    memo = block.memo if block else line.memo
    key = (Body, function.node)
    if key not in memo:
        memo[key] = Body(line, function.node, block)
    return memo[key]


def per_body(work_out: Callable[..., Fact]) -> Callable[..., Fact]:
    """Remember a fact about a body and any further arguments. It must depend on nothing outside the body."""

    @wraps(work_out)
    def remembered(body: Body, *more: Hashable) -> Fact:
        key = (work_out, *more)
        if key not in body.memo:
            body.memo[key] = work_out(body, *more)
        return body.memo[key]

    return remembered


def parameter_names(parameters: cst.Parameters) -> frozenset[str]:
    return frozenset(node.name.value for node in children(parameters) if isinstance(node, cst.Param))


def dotted(node: cst.CSTNode | None) -> tuple[str, ...] | None:
    """The names of `a.b.c`, or None for any other expression."""
    name = dotted_name(node)
    return tuple(name.split(".")) if name else None


def callee_names(node: cst.BaseExpression) -> tuple[str, ...]:
    """The names of what is called: `a.b`, `Api().get` or `super().run`. Nothing for any other expression."""
    if isinstance(node, cst.Attribute) and isinstance(node.value, cst.Call) and (maker := dotted(node.value.func)):
        return (*maker, CALLED, node.attr.value)
    return dotted(node) or ()


def only_logs(line: Line) -> bool:
    return _LOGGING.match(line.text) is not None


@lru_cache(maxsize=512)
def word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.]){name}\b")


@lru_cache(maxsize=512)
def _standalone(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.]){name}\b(?![.(\[])")


def _assigned(
    target: cst.CSTNode | None, value: cst.BaseExpression | None
) -> Iterator[tuple[str, cst.BaseExpression | None]]:
    if isinstance(target, cst.Name):
        yield target.value, value
    elif isinstance(target, cst.Tuple | cst.List):
        for element in target.elements:
            yield from _assigned(element.value, None)


def _loops_over(comprehension: cst.BaseComp, name: str) -> bool:
    return any(bound == name for bound, _ in _assigned(comprehension.for_in.target, None))


def _unshadowed(block: Block, name: str) -> Iterator[Line]:
    for part in block.own_blocks():
        line = part.line
        if line.keyword not in ("def", "class") or line.defines == name:
            yield line
        elif name not in line.words:
            yield line
            yield from _unshadowed(part, name)

"""Tell a value that is one of several tried in turn, as in `kwargs.get("args") or kwargs.get("params")`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

import libcst as cst

from ..python.line import Line, Site, dotted_name
from ..values import Const, text_of
from .bodies import Body, Path, dotted, per_body
from .literals import UNKNOWN, literal

_CONVERSIONS = ("str", "int", "float", "bool", "dict", "list")


def alternatives(body: Body, line: Line, path: Path) -> frozenset[str | None]:
    """The keys and parameters that may be used in place of an expression. None stands for any other source."""
    return frozenset(_around(body, line, path, follow=True))


def has_stand_in(line: Line, path: Path) -> bool:
    """Whether an expression has a default that is neither empty nor false, as in `get("mode") or "fast"`."""
    defaults = [argument.value for argument in path[0].args[1:]] if isinstance(path[0], cst.Call) else []
    for node in path[1:]:
        if not (isinstance(node, cst.BooleanOperation) and isinstance(node.operator, cst.Or)):
            break
        defaults.append(node.right)
    return any(isinstance(value := literal(Site(line, node)), Const) and value.value for node in defaults)


def parameter_alternatives(body: Body, name: str) -> frozenset[str | None]:
    return _for_variable(body, name, True) - {name}


def _around(body: Body, line: Line, path: Path, *, follow: bool) -> Iterator[str | None]:
    if isinstance(path[0], cst.Call):
        for default in path[0].args[1:]:
            yield from _sources(body, line, default.value)
    for node, outer in pairwise((*path[1:], None)):
        match node:
            case cst.BooleanOperation(operator=cst.Or()) | cst.IfExp():
                if not (isinstance(outer, cst.BooleanOperation) and isinstance(outer.operator, cst.Or)):
                    yield from _choices(body, line, node)
            case cst.Call(func=cst.Attribute(attr=cst.Name(value="get" | "pop"))) if _key(line, node):
                if any(argument in path for argument in node.args[1:]):
                    yield _key(line, node)
            case cst.Call(args=[_, _, *_]) if "first" in (dotted(node.func) or ("",))[-1]:
                yield None
            case cst.For(iter=cst.Tuple() | cst.List() as tried) | cst.CompFor(iter=cst.Tuple() | cst.List() as tried):
                for element in tried.elements:
                    yield from _sources(body, line, element.value)
            case (
                cst.Assign(targets=[cst.AssignTarget(target=cst.Name(value=name))])
                | cst.AnnAssign(target=cst.Name(value=name))
            ):
                if follow:
                    yield from _for_variable(body, name, False)
            case cst.Return(value=value) if value is path[0] and line.parent and line.parent.keyword == "if":
                yield None


@per_body
def _for_variable(body: Body, name: str, follow: bool) -> frozenset[str | None]:
    found: set[str | None] = {name} if name in body.parameters else set()
    bindings = body.bindings(name)
    if len(bindings) + (name in body.parameters) > 1:
        for line, value in bindings:
            if not _converts(line, name):
                found.update(_sources(body, line, value))
    for line in body.mentions(name):
        if follow or not line.words.isdisjoint(("or", "else")):
            for path in body.occurrences(line, name):
                found.update(_around(body, line, path, follow=follow))
    return frozenset(found - {_local(name)})


def _converts(binding: Line, name: str) -> bool:
    """Whether a variable gets a new value only where it already has one of some type."""
    tested = re.compile(rf"(?:el)?if isinstance\(\s*{name}\s*,")
    return any(tested.match(line.code) for line in (binding, *binding.ancestors()))


def _local(name: str) -> str:
    """How a variable is listed. No key is spelled so, so it counts as another source for all but itself."""
    return f"<{name}>"


@per_body
def _choices(body: Body, line: Line, node: cst.BaseExpression) -> frozenset[str | None]:
    """The sources of every operand of a chain of `and`, `or` and `if`."""
    found: set[str | None] = set()
    pending = [node]
    while pending:
        match part := pending.pop():
            case cst.BooleanOperation(left=first, right=second) | cst.IfExp(body=first, orelse=second):
                pending += (first, second)
            case _:
                found.update(_sources(body, line, part))
    return frozenset(found)


def _sources(body: Body, line: Line, node: cst.BaseExpression | None) -> Iterator[str | None]:
    """Where an expression may get its value from. A constant is a default, and no source."""
    match node:
        case cst.BooleanOperation() | cst.IfExp():
            yield from _choices(body, line, node)
        case cst.Call() | cst.Subscript() if key := _key(line, node):
            yield key
            for default in node.args[1:] if isinstance(node, cst.Call) else ():
                yield from _sources(body, line, default.value)
        case cst.Call(func=cst.Name(value=name), args=[cst.Arg(value=inner)]) if name in _CONVERSIONS:
            yield from _sources(body, line, inner)
        case cst.Call(func=cst.Attribute(value=inner, attr=cst.Name(value="strip" | "lower" | "upper"))):
            yield from _sources(body, line, inner)
        case cst.Name(value=name):
            if not name.isupper() and literal(Site(line, node)) is UNKNOWN:
                yield name if name in body.parameters else _local(name)
        case cst.UnaryOperation(expression=inner):
            yield from _sources(body, line, inner)
        case _:
            if node is None or literal(Site(line, node)) is UNKNOWN:
                yield None


def _key(line: Line, node: cst.BaseExpression) -> str | None:
    match node:
        case cst.Call(func=cst.Attribute(attr=cst.Name(value="get" | "pop")), args=[cst.Arg(value=key), *_]):
            pass
        case cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Index(value=key))]):
            pass
        case _:
            return None
    name = dotted_name(key)
    return _local(name) if any(map(str.isupper, name.split("."))) else text_of(literal(Site(line, key)))

"""What the names around a cursor hold: `ctx`, a hook's payload or a tool's arguments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from ..analysis import Analysis
from ..callables import Call, frames
from ..contract import Hook, Member
from ..python.line import Line
from ..python.nodes import walk
from ..registrations import Argument, Registration
from ..values import Class, Context, Value, options
from .cursor import Bracket, Cursor, Written

_PARAMETER = re.compile(r"(?:[(,]|\blambda\b)\s*(\*{0,2}\w+)")
_LAMBDA = re.compile(r"\blambda\b[^:]*")
_CALLBACKS = {"hook": "callback", "middleware": "callback", "tool": "handler"}


class ContextCall(NamedTuple):
    """A call of a `ctx` method, as far as it is typed."""

    member: Member
    arguments: dict[str, Written]
    """By parameter."""
    parameter: str | None
    """The one whose argument holds the cursor."""
    current: Written


class Callback(NamedTuple):
    """A function around the cursor that Hermes calls."""

    parameters: list[str]
    """With their stars, and without `self`."""
    hooks: list[Hook]
    tools: list[Registration]


def holds_context(analysis: Analysis, cursor: Cursor, receiver: str) -> bool:
    """Whether a name, or an attribute of `self`, is `ctx` by value."""
    name, _, attribute = receiver.partition(".")
    if attribute:
        return name == "self" and _keeps_context(analysis, cursor.headers, attribute)
    for header in cursor.headers if name else ():
        if (header, name) in analysis.evaluation.holders:
            return True
        if header.keyword == "def" and name in _PARAMETER.findall(header.code):
            return False
    module = analysis.evaluator.modules.by_path.get(cursor.source.path)
    return module is not None and _is_context(module.scope.names.get(name))


def _keeps_context(analysis: Analysis, headers: list[Line], attribute: str) -> bool:
    return any(
        isinstance(ancestor, Class) and ancestor.site and ancestor.site.line in headers
        for instance in analysis.evaluator.instances
        if instance.of and _is_context(instance.attributes.get(attribute))
        for ancestor in instance.of.ancestry()
    )


def _is_context(value: Value | None) -> bool:
    return value is not None and any(isinstance(option, Context) for option in options(value))


def context_call(analysis: Analysis, cursor: Cursor, bracket: Bracket) -> ContextCall | None:
    receiver, _, name = bracket.subject.rpartition(".")
    member = analysis.contract.members.get(name)
    if member is None or member.kind != "method" or bracket.opening.text != "(":
        return None
    if not holds_context(analysis, cursor, receiver):
        return None
    free, arguments, parameter, items = member.slots, {}, None, bracket.items(cursor.offset)
    for item in items:
        if item.keyword:
            free = []
        parameter = item.keyword or (free.pop(0) if free else None)
        if parameter:
            arguments[parameter] = item
    return ContextCall(member, arguments, parameter, items[-1])


def callbacks(analysis: Analysis, cursor: Cursor) -> Iterator[Callback]:
    """Innermost first."""
    if cursor.line is None:
        return
    start = cursor.source.start(cursor.line)
    lambdas = list(_LAMBDA.finditer(cursor.document.text, start, cursor.document.line_end(cursor.offset)))
    if heads := [found[0] for found in lambdas if found.start() < cursor.offset]:
        found = _callback(analysis, heads[-1], cursor.line)
        yield found._replace(hooks=_hooks_being_registered(analysis, cursor) or found.hooks)
    for header in cursor.headers:
        if header.keyword == "def":
            yield _callback(analysis, header.code, header)


def hook_named(analysis: Analysis, kind: str, name: str | None) -> Hook | None:
    return (analysis.contract.hooks if kind == "hook" else analysis.contract.middleware).get(name or "")


def registrations_calling(analysis: Analysis, line: Line) -> list[Registration]:
    """Those whose callback is the `def` or a lambda on a line."""
    return [
        found
        for found in analysis.registered(*_CALLBACKS)
        if (argument := found.arguments.get(_CALLBACKS[found.kind])) and _leads_to(analysis, argument, line)
    ]


def _callback(analysis: Analysis, head: str, line: Line) -> Callback:
    parameters = [name for name in _PARAMETER.findall(head) if name not in ("self", "cls")]
    registrations = registrations_calling(analysis, line)
    hooks = (hook_named(analysis, found.kind, found.name) for found in registrations if found.kind != "tool")
    return Callback(parameters, list(filter(None, hooks)), [found for found in registrations if found.kind == "tool"])


def _leads_to(analysis: Analysis, argument: Argument, line: Line) -> bool:
    value, site = argument
    functions = [frame.signature.function for frame in frames(analysis, value, Call(1))]
    if any(function.site and function.site.line is line for function in functions):
        return True
    # A half-typed `def` has no value, and a wrapper may hide one, but the registration still names it.
    if line.defines is None or line.defines not in site.line.words or site.node is None:
        return False
    if functions and isinstance(site.node, cst.Name | cst.Attribute):
        return False
    factory = site.node.func if isinstance(site.node, cst.Call) else None
    return any(type(node) is cst.Name and node.value == line.defines for node in walk(site.node) if node is not factory)


def _hooks_being_registered(analysis: Analysis, cursor: Cursor) -> list[Hook]:
    for bracket in cursor.brackets:
        call = context_call(analysis, cursor, bracket)
        if call and call.member.name in ("register_hook", "register_middleware"):
            first = call.arguments.get(call.member.parameters[0].name)
            hook = hook_named(analysis, call.member.name.removeprefix("register_"), first and first.string)
            return [hook] if hook else []
    return []

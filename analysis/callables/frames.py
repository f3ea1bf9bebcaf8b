"""A function as one call runs it: what its names stand for, and where it forwards that call."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import libcst as cst

from ..imports import base_folder, imports_of, trail
from ..plugin import Plugin
from ..python.line import Line, Site
from ..values import BY_KEYWORD, Class, Const, Container, External, Function, Instance, Passing, Super, Value, text_of
from .bodies import CALLED, Body, body_of, callee_names, dotted, only_logs, per_body, word
from .recall import recall
from .signatures import Call, Mismatch, Signature, signatures

if TYPE_CHECKING:
    from ..analysis import Analysis

MAX_DEPTH = 6
"""How many calls deep the plugin's own helpers are followed."""

_MAX_FRAMES = 50
_TESTS = ("if", "elif", "else", "case", "except", "for", "while")
_GLOBAL = re.compile(r"\Aglobal\b")
_RETRY = re.compile(r"except\b.*\bTypeError\b", re.DOTALL)


class Frame(NamedTuple):
    signature: Signature
    call: Call | None = None
    """None where the arguments are unknown."""
    hidden: bool = False
    """Whether it stands behind a wrapper that `inspect.signature` does not see through."""
    first: Value | None = None
    """What is known of the call's first positional argument."""

    def resolve(self, analysis: Analysis, names: tuple[str, ...]) -> Value | None:
        """What a dotted name in the function's body stands for, unless it depends on the call's own arguments."""
        function, name = self.signature.function, names[0]
        body = body_of(function)
        if body is None or function.scope is None:
            return None
        if names[:2] == ("super", CALLED):
            receiver = self.signature.positional[:1]
            value, names = Super(function.owner, receiver[0]) if function.owner and receiver else None, names[1:]
        elif bindings := body.bindings(name):
            (line, node), *others = dict.fromkeys(bindings)
            if others or name in body.parameters:
                return None
            value = _imported(analysis, line, name) if node is None else None
            value = value or (self._made(analysis, body, node) if len(names) > 1 else None)
        elif name not in body.parameters:
            value = analysis.evaluator.lookup(function.scope, name)
            if isinstance(value, Function | Const | Container) and _may_be_replaced(analysis, value, name):
                return None
        else:
            value = self.signature.given(name) or (None if self.passes(name) else function.defaults.get(name))
        for member in names[1:]:
            if value:
                value = _product(analysis, value) if member == CALLED else analysis.evaluator.attribute(value, member)
        return value

    def constant(self, analysis: Analysis, names: tuple[str, ...] | None) -> str | None:
        """The string that a name in capitals stands for: `KEY`, `keys.TEXT`, `Action.BLOCK.value`."""
        return text_of(self.resolve(analysis, names)) if names and any(map(str.isupper, names)) else None

    def is_made_with(self, name: str) -> bool:
        """Whether a name is a parameter of the factory that made the function."""
        scope = self.signature.function.scope
        maker = scope and scope.function
        return maker is not None and any(parameter.name == name for parameter in maker.parameters)

    def _made(self, analysis: Analysis, body: Body, node: cst.BaseExpression | None) -> Value | None:
        """The new instance of one of the plugin's classes that an expression gives."""
        callee = dotted(node.func) if isinstance(node, cst.Call) else None
        if not callee or any(value for _, value in body.bindings(callee[0])):
            return None
        return self.resolve(analysis, (*callee, CALLED))

    @property
    def mismatches(self) -> list[Mismatch]:
        return self.signature.mismatches(self.call) if self.call else []

    def passes(self, name: str) -> bool:
        """Whether the call may give this parameter a value."""
        if self.call is None or name in self.call.keywords:
            return True
        return any(slot.name == name for slot in self.signature.slots[: self.call.positional])

    def outgoing(self, node: cst.Call) -> Call | None:
        """The shape of a call that the function makes, with its own `*args` and `**kwargs` spelled out."""
        positional, keywords = 0, []
        signature, call = self.signature, self.call
        for argument in node.args:
            name = argument.value.value if isinstance(argument.value, cst.Name) else ""
            if argument.keyword:
                keywords.append(argument.keyword.value)
            elif not argument.star:
                positional += 1
            elif call and argument.star == "*" and name == signature.collector(Passing.VAR_POSITIONAL):
                positional += self.collected(call.positional)
            elif call and argument.star == "**" and name == signature.collector(Passing.VAR_KEYWORD):
                named = [found.name for found in signature.function.parameters if found.passing in BY_KEYWORD]
                offered = (*call.keywords, *dict(signature.keywords))
                keywords += [keyword for keyword in offered if keyword not in named]
            else:
                return None
        return Call(positional, tuple(dict.fromkeys(keywords)))

    def collected(self, positional: int) -> int:
        """How many values `*args` holds after a call with so many positional arguments."""
        signature = self.signature
        return max(len(signature.positional) + positional - len(Signature(signature.function).slots), 0)


def _may_be_replaced(analysis: Analysis, value: Value, name: str) -> bool:
    """Whether some code declares a name global, as it does to replace a placeholder."""
    if value.site is None:
        return False
    path = value.site.line.source.path
    return name in analysis.evaluator.inputs.ask(lambda plugin: _globals(plugin, path), (_globals, path))


def _globals(plugin: Plugin, path: Path) -> set[str]:
    source = plugin.files.source(path)
    return {name for line in source.search(_GLOBAL) for name in line.words} if source else set()


def _product(analysis: Analysis, maker: Value) -> Value | None:
    """The object that calling a class gives, or a function that only ever returns an instance of one class."""
    if not isinstance(maker, Function):
        return instance_of(analysis, maker)

    def made() -> Value | None:
        body = None if maker.is_async else recall(analysis).read(maker)
        names = body and _constructed(body)
        return instance_of(analysis, Frame(Signature(maker)).resolve(analysis, names)) if names else None

    return recall(analysis).shared((_product, maker), made, None)


@per_body
def _constructed(body: Body) -> tuple[str, ...] | None:
    """What is called to make each result, directly or for a variable that keeps it from call to call."""
    values: list[cst.BaseExpression | None] = []
    for line in (line for line in body.lines if "return" in line.words):
        for value in (statement.value for statement in body.find(line, cst.Return)):
            if isinstance(value, cst.Name) and value.value not in body.parameters:
                values += [node for line, node in body.bindings(value.value) if line.keyword != "global"] or [None]
            else:
                values.append(value)
    callees = {dotted(value.func) if isinstance(value, cst.Call) else None for value in values}
    return callees.pop() if len(callees) == 1 else None


def instance_of(analysis: Analysis, made: Value | None) -> Value | None:
    """One object of a class, which is the same each time so that facts about its methods are kept."""
    if not isinstance(made, Class) or isinstance(analysis.evaluator.attribute(made, "__new__"), Function):
        return None
    return recall(analysis).shared((Instance, made), lambda: Instance(made, None), None)


def _imported(analysis: Analysis, line: Line, name: str) -> Value | None:
    """What an import inside a function binds, if it is relative or of Python's own library."""
    evaluator = analysis.evaluator
    for found in (each for each in imports_of(line.source) if each.line is line):
        member = next((alias.name for alias in found.names if alias.bound == name), None)
        if found.level and member:
            folder = base_folder(found)
            paths = trail(folder, found.parts, evaluator.plugin.files) if found.parts else [folder / "__init__.py"]
            if len(paths) >= len(found.parts) and evaluator.modules.own_path(paths[-1]):
                return evaluator.attribute(evaluator.module(paths[-1]), member)
        elif not found.level and found.top in sys.stdlib_module_names:
            if member:
                return External(f"{found.module}.{member}")
            if not found.names and name == (found.alias or found.module):
                return External(found.module)
    return None


def frames(analysis: Analysis, value: Value | None, call: Call) -> list[Frame]:
    """The functions that receive a call: the value's own, then those that it always hands `*args` or `**kwargs`."""
    return list(islice(_frames(analysis, value, call, 0, hidden=False), _MAX_FRAMES))


def _frames(analysis: Analysis, value: Value | None, call: Call, depth: int, *, hidden: bool) -> Iterator[Frame]:
    for signature in signatures(analysis, value):
        frame = Frame(signature, call, hidden)
        body = recall(analysis).read(signature.function)
        yield frame
        if body is None or depth == MAX_DEPTH:
            continue
        for callee, node in _forwards(body):
            if onward := frame.outgoing(node):
                wraps = body.block and any("wraps" in line.words for line in body.block.decorators)
                inner = frame.resolve(analysis, callee)
                yield from _frames(analysis, inner, onward, depth + 1, hidden=hidden or not wraps)


def mismatches(analysis: Analysis, value: Value | None, call: Call) -> list[Mismatch]:
    """Why a call raises TypeError, in the value itself or behind a wrapper that forwards it."""
    return [found for frame in frames(analysis, value, call) for found in frame.mismatches]


@per_body
def picks_callee(body: Body, name: str) -> bool:
    """Whether a function held in a variable is used more than once, as by a wrapper that adapts to what it wraps."""
    uses = (site for site in body.uses(name) if site.line.keyword not in ("import", "from"))
    return len([site for site in uses if not _only_named(site, name)]) > 1


def _only_named(site: Site, name: str) -> bool:
    return f"{name}.__name__" in site.line.text and f"{name}(" not in site.line.text


@per_body
def _forwards(body: Body) -> list[tuple[tuple[str, ...], cst.Call]]:
    parameters = body.node.params
    collectors = [
        found.name.value for found in (parameters.star_arg, parameters.star_kwarg) if type(found) is cst.Param
    ]
    lines = {line: None for name in collectors for line in body.mentions(name) if f"*{name}" in line.text}
    if not lines or any(_altered(body, name) for name in collectors):
        return []
    return [
        (callee, node)
        for line in lines
        if _always_runs(body, line)
        for node in body.find(line, cst.Call)
        if any(argument.star for argument in node.args) and (callee := callee_names(node.func))
        if len(callee) > 1 or not picks_callee(body, "".join(callee))
    ]


def _altered(body: Body, name: str) -> bool:
    """Whether a collector is used for anything but `get`, logging and forwarding, and so may have been changed."""
    harmless = re.compile(rf"\*{name}\b|\b{name}\.get\(")
    lines = (line for line in body.mentions(name) if not only_logs(line) or f"{name}.pop" in line.text)
    return any(word(name).search(harmless.sub("", line.code)) for line in lines)


def _always_runs(body: Body, line: Line) -> bool:
    if body.find(line, cst.IfExp):
        return False
    if line is body.header:
        return True
    for outer in (line, *line.ancestors()):
        if outer is body.header:
            break
        retried = outer.keyword == "try" and any(_RETRY.match(clause.line.text) for clause in outer.block.clauses)
        if retried or outer.keyword == "def" or (outer.keyword in _TESTS and (outer is not line or line.statements)):
            return False
    return True

"""What a call gives back, followed through the plugin's own helpers and wrappers."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

import libcst as cst

from ..python.line import Site
from ..values import (
    BY_KEYWORD,
    BY_POSITION,
    Class,
    Const,
    Either,
    External,
    Function,
    Mapping,
    Sequence,
    Unknown,
    Value,
)
from .bodies import Body, body_of, callee_names
from .displays import arguments_of, takes_arguments, tested_words, with_arguments, with_keys, with_names
from .exits import Exit, precise
from .frames import MAX_DEPTH, Frame, picks_callee
from .literals import DICT, UNKNOWN, literal, type_of
from .outside import annotated, returned_by
from .recall import recall
from .signatures import Call, Signature, signatures
from .switches import open_exits

if TYPE_CHECKING:
    from ..analysis import Analysis

# An annotation is often left as it was when such a call is put in.
_GIVES_TEXT = re.compile(r"dumps?\w*\(|tool_(?:result|error)\(|dispatch_tool\(|to_json\(")


class Result(NamedTuple):
    value: Value
    """What there is once every coroutine has been awaited."""
    trail: tuple[Site, ...] = ()
    """From the expression that the outermost function returns to where the value is written.

    A function that ends without `return` is there by its name.
    """
    coroutines: tuple[Function, ...] = ()
    """The `async def` functions on the way that nothing awaits, outermost first."""

    @property
    def type(self) -> str | None:
        return type_of(self.value)

    @property
    def sites(self) -> list[Site]:
        """The trail, parsed for a report."""
        return [precise(site) for site in self.trail]


def results(analysis: Analysis, value: Value | None, call: Call, first: Value | None = None) -> list[Result]:
    """Everything that the call may give. What is unknown is listed too, with the type None."""
    found = [Frame(signature, call, first=first) for signature in signatures(analysis, value)]
    return [result for frame in found for result in _results(analysis, frame, 0)] or [Result(UNKNOWN)]


def _results(analysis: Analysis, frame: Frame, depth: int) -> list[Result]:
    return recall(analysis).shared(frame, lambda: _returned(analysis, frame, depth), [Result(UNKNOWN)])


def _returned(analysis: Analysis, frame: Frame, depth: int) -> list[Result]:
    function = frame.signature.function
    body = recall(analysis).read(function)
    ways = open_exits(analysis, frame, body) if body else ()
    taken = [(way, result) for way in ways for result in _taken(analysis, frame, way, depth)]
    found = _agreed(taken) or [Result(UNKNOWN)]
    if body and not any(result.type or result.coroutines for result in found):
        found = _as_annotated(body, found)
    if function.is_async:
        return [Result(value, trail, (function, *inner)) for value, trail, inner in found]
    return found


def _as_annotated(body: Body, found: list[Result]) -> list[Result]:
    """Where the code tells nothing about any of a function's results, its annotation is believed."""
    value = annotated(body.node.returns) if isinstance(body.node, cst.FunctionDef) else UNKNOWN
    if value is UNKNOWN or not found[-1].trail or any(_GIVES_TEXT.search(line.code) for line in body.lines):
        return found
    return [Result(value, found[-1].trail)]


def _agreed(taken: list[tuple[Exit, Result]]) -> list[Result]:
    kinds: dict[Site, set[tuple[str | None, int]]] = {}
    for way, result in taken:
        if way.variable:
            kinds.setdefault(way.variable, set()).add((result.type, len(result.coroutines)))
    return [
        Result(UNKNOWN, way.trail) if way.variable and len(kinds[way.variable]) > 1 else result for way, result in taken
    ]


def _taken(analysis: Analysis, frame: Frame, way: Exit, depth: int) -> list[Result]:
    target = frame.resolve(analysis, way.names) if way.names else None
    if way.picked:
        target = _any_of(target)
    if frame.first and not way.called and any(way.names == (slot.name,) for slot in frame.signature.slots[:1]):
        found = [Result(frame.first)]
    elif target is None or isinstance(target, Unknown):
        written = way.value if way.changed else with_keys(analysis, frame, way.value)
        found = [Result(with_names(analysis, frame, written))]
    elif not way.called:
        found = [Result(_constant(target, way.names))]
    elif isinstance(target, External | Class):
        found = [Result(way.value if (value := returned_by(target)) is UNKNOWN else value)]
    else:
        found = _from_helper(analysis, frame, way, target, depth)
    if way.tested:
        found = [each for each in found if each.coroutines[way.awaits :] or not _may_be_held_back(each.value)]
        if way.names and way.changed:
            found = [result._replace(value=DICT) if result.type == "dict" else result for result in found]
    return [
        Result(value, way.trail + trail, coroutines[way.awaits :])
        if len(coroutines) >= way.awaits
        else Result(UNKNOWN, way.trail)
        for value, trail, coroutines in found
    ]


def _any_of(table: Value | None) -> Value | None:
    if not isinstance(table, Mapping) or table.open or not table.entries:
        return None
    functions = [entry.value for entry in table.entries.values()]
    return Either(functions) if all(isinstance(each, Function) for each in functions) else None


def _may_be_held_back(value: Value) -> bool:
    return type_of(value) in ("NoneType", "bool")


def _constant(value: Value, names: tuple[str, ...]) -> Value:
    """A value from outside the function. Other callbacks may have changed its content, unless it is a constant."""
    if isinstance(value, Const | Mapping | Sequence) and names[-1].isupper() and type_of(value) != "NoneType":
        return DICT if isinstance(value, Mapping) and not value.entries else value
    is_global = len(names) == 1 and value.site is not None and value.site.line.function is None
    return Unknown(type=type_of(value)) if isinstance(value, Mapping | Sequence) and is_global else UNKNOWN


def _from_helper(analysis: Analysis, frame: Frame, way: Exit, target: Value, depth: int) -> list[Result]:
    caller = body_of(frame.signature.function)
    found: dict[tuple[Value, int], Result] = {}
    for signature in signatures(analysis, target) if depth < MAX_DEPTH else ():
        if len(way.names) == 1 and signature.function.name != way.names[0] and picks_callee(caller, way.names[0]):
            return [Result(UNKNOWN)]
        given = _results(analysis, Frame(signature), depth + 1)
        if len({result.type for result in given}) > 1 and (way.tested or _steered(signature, way)):
            types = {result.type for result in given if not _may_be_held_back(result.value)}
            if not way.tested or len(types) > 1:
                return [Result(UNKNOWN, (), (signature.function,) if signature.function.is_async else ())]
        for result in given:
            if takes_arguments(result.value):
                result = result._replace(value=_as_called(analysis, frame, way, signature, result.value))
            found.setdefault((result.value, len(result.coroutines)), result)
    return list(found.values()) or [Result(UNKNOWN)]


def _as_called(analysis: Analysis, frame: Frame, way: Exit, helper: Signature, value: Value) -> Value:
    line, node = _call_site(way)
    direct = isinstance(node, cst.Call) and callee_names(node.func) == way.names
    return with_names(analysis, frame, with_arguments(value, helper, Site(line, node if direct else None)))


def _steered(signature: Signature, way: Exit) -> bool:
    """Whether the call settles a parameter that the helper branches on, so that only some of its exits apply."""
    body = body_of(signature.function)
    named = (each.name for each in signature.function.parameters if each.passing in (*BY_POSITION, *BY_KEYWORD))
    switches = tested_words(body).intersection(named) - {"self", "cls"} if body else ()
    if not switches:
        return False
    line, node = _call_site(way)
    if not isinstance(node, cst.Call):
        return True
    passed = arguments_of(signature, node)
    spread = any(each.star for each in node.args)
    required = {parameter.name for parameter in signature.parameters if parameter.required}
    return any(
        literal(Site(line, passed[name])) is not UNKNOWN if name in passed else not (spread and name in required)
        for name in switches
    )


def _call_site(way: Exit) -> Site:
    line, node = precise(way.trail[-1])
    while isinstance(node, cst.Await):
        node = node.expression
    return Site(line, node)

"""What a call gives back, followed through the plugin's own helpers and wrappers."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import libcst as cst

from ..python.line import Site
from ..values import Class, Const, External, Function, Mapping, Sequence, Unknown, Value, text_of
from .bodies import Body, body_of, dotted, per_body
from .exits import Exit, exits, precise
from .frames import MAX_DEPTH, Frame, picks_callee
from .literals import DICT, TEXT, UNKNOWN, Named, literal, type_of
from .recall import recall
from .signatures import Call, Signature, signatures

if TYPE_CHECKING:
    from ..analysis import Analysis

_RETURNED_BY: dict[str, Value] = {
    **dict.fromkeys(("str", "repr", "re.sub", "json.dumps"), TEXT),
    **dict.fromkeys(("tools.registry.tool_error", "tools.registry.tool_result"), TEXT),
    **dict.fromkeys(("json.loads", "json.load", "dataclasses.asdict"), DICT),
    **dict.fromkeys(("collections.Counter", "collections.OrderedDict", "collections.defaultdict"), DICT),
    **dict.fromkeys(("sorted", "os.listdir", "glob.glob", "re.findall"), Unknown(type="list")),
    **dict.fromkeys(("round", "sum", "time.time"), Unknown(type="number")),
    "subprocess.run": Unknown(type="CompletedProcess object"),
    **{name: Unknown(type=name) for name in ("bool", "int", "float", "list", "tuple", "set", "bytes")},
    "len": Unknown(type="int"),
    "orjson.dumps": Unknown(type="bytes"),
    "pathlib.Path": Unknown(type="Path"),
    "print": Const(None),
}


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
    ways = exits(body) if body else ()
    taken = [(way, result) for way in ways for result in _taken(analysis, frame, way, depth)]
    found = _agreed(taken) or [Result(UNKNOWN)]
    if function.is_async:
        return [Result(value, trail, (function, *inner)) for value, trail, inner in found]
    return found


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
    if frame.first and not way.called and any(way.names == (slot.name,) for slot in frame.signature.slots[:1]):
        found = [Result(frame.first)]
    elif target is None or isinstance(target, Unknown):
        found = [Result(_with_constants(analysis, frame, way.value))]
    elif not way.called:
        found = [Result(_constant(target, way.names[-1]))]
    elif isinstance(target, External):
        found = [Result(_RETURNED_BY.get(target.name, UNKNOWN))]
    elif isinstance(target, Class):
        own = all(isinstance(ancestor, Class) for ancestor in target.ancestry())
        found = [Result(Unknown(type=f"{target.name} object") if own else UNKNOWN)]
    else:
        found = _from_helper(analysis, frame, way, target, depth)
    if way.tested:
        found = [result for result in found if result.coroutines or not _may_be_held_back(result.value)]
        if way.names:
            found = [result._replace(value=DICT) if result.type == "dict" else result for result in found]
    return [
        Result(value, way.trail + trail, coroutines[way.awaits :])
        if len(coroutines) >= way.awaits
        else Result(UNKNOWN, way.trail)
        for value, trail, coroutines in found
    ]


def _with_constants(analysis: Analysis, frame: Frame, value: Value) -> Value:
    """A dict in which names such as `BLOCK` have been looked up."""
    if not isinstance(value, Mapping) or not any(isinstance(entry.value, Named) for entry in value.entries.values()):
        return value
    entries = dict(value.entries)
    for key, entry in entries.items():
        names = dotted(entry.value.site.node) if isinstance(entry.value, Named) and entry.value.site else None
        if names and text_of(found := frame.resolve(analysis, names)) and found:
            entries[key] = entry._replace(value=found)
    return Mapping(entries, value.site, open=value.open)


def _may_be_held_back(value: Value) -> bool:
    return type_of(value) in ("NoneType", "bool")


def _constant(value: Value, name: str) -> Value:
    """A value from outside the function. Other callbacks may have changed it, unless it is named as a constant."""
    if isinstance(value, Const | Mapping | Sequence) and name.isupper() and type_of(value) != "NoneType":
        return DICT if isinstance(value, Mapping) and not value.entries else value
    return UNKNOWN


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
            found.setdefault((result.value, len(result.coroutines)), result)
    return list(found.values()) or [Result(UNKNOWN)]


def _steered(signature: Signature, way: Exit) -> bool:
    """Whether the call settles a parameter that the helper branches on, so that only some of its exits apply."""
    body = body_of(signature.function)
    if body is None or not (switches := _switches(body)):
        return False
    line, node = precise(way.trail[-1])
    while isinstance(node, cst.Await):
        node = node.expression
    if not isinstance(node, cst.Call):
        return True
    passed = {each.keyword.value: each.value for each in node.args if each.keyword}
    positional = [each.value for each in node.args if not each.keyword and not each.star]
    passed |= {slot.name: value for slot, value in zip(signature.slots, positional, strict=False)}
    spread = any(each.star for each in node.args)
    required = {parameter.name for parameter in signature.parameters if parameter.required}
    return any(
        literal(Site(line, passed[name])) is not UNKNOWN if name in passed else not (spread and name in required)
        for name in switches
    )


@per_body
def _switches(body: Body) -> frozenset[str]:
    tests = [line for line in body.lines if line.keyword == "match" or not line.words.isdisjoint(("if", "elif"))]
    parameters = body.node.params
    named = (*parameters.posonly_params, *parameters.params, *parameters.kwonly_params)
    names = {parameter.name.value for parameter in named} - {"self", "cls"}
    return frozenset(name for line in tests for name in names & line.words)

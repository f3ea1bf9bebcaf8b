"""Make functions and classes."""

from __future__ import annotations

import re
from functools import partial

import libcst as cst

from ..python.block import Block, per_block
from ..python.line import Line
from ..values import Class, Const, Descriptor, External, Function, Instance, Parameter, Passing, Value, text_of
from .branches import NEXT
from .scopes import Frame, Lazy, Scope

_SUBCLASS_HOOK = re.compile(r"^def __init_subclass__|^class \w+\((?:\w+\.)?(?:type|ABCMeta)\)")
_TARGETS = re.compile(
    r"^([\w\s,*()]+?)\s*(?::[^=]*)?[-+*/|&%]?=(?!=)(?<!\w\()|\bfor\b([\w\s,*()]+?)\bin\b|\bas (\w+)|(\w+)\s*:="
)
_NAME = re.compile(r"\w+(?![\w(])")
_YIELD = re.compile(r"\byield\b")
_BARE_CALL = re.compile(r"[\w.]+\(")
_ASSIGNED_CALL = re.compile(r"\w+\s*(?::[^=]*)?=\s*(\w+)[\w.]*\(")
_ENUMS = ("enum.Enum", "enum.StrEnum", "enum.IntEnum", "enum.Flag", "enum.IntFlag")


def define(frame: Frame, block: Block) -> int:
    """Most definitions are never needed, so one is parsed now only if making it can run the plugin's own code."""
    line, scope = block.line, frame.scope
    if line.defines is None:
        return NEXT
    make = _class if line.keyword == "class" else _function
    frame.evaluator.subclasses_watched |= line.keyword == "class" and bool(line.source.search(_SUBCLASS_HOOK))
    if (
        scope.kind == "function"
        or (block.decorators and any(scope.mentions_own(decorator) for decorator in block.decorators))
        or (line.keyword == "class" and (frame.evaluator.subclasses_watched or _acts(scope, block)))
    ):
        frame.bind(line.defines, make(frame))
    else:
        frame.bind(line.defines, Lazy(frame, line, make))
    return NEXT


@per_block
def _acting_lines(block: Block) -> list[Line]:
    """The decorators and bare calls in a class's body, through which defining it may fill a registry."""
    lines = []
    for child in (part for statement in block.body for part in (statement, *statement.clauses)):
        lines += [child.line] if _BARE_CALL.match(child.line.text) else child.decorators
        lines += _acting_lines(child) if child.body and child.line.keyword != "def" else ()
    return [*{line.text: line for line in lines}.values()]


@per_block
def _called_for_members(block: Block) -> set[str]:
    return {found[1] for child in block.body if (found := _ASSIGNED_CALL.match(child.line.text))}


def _acts(scope: Scope, block: Block) -> bool:
    return any(map(scope.mentions_own, _acting_lines(block))) or any(map(scope.is_own, _called_for_members(block)))


def parameters_of(line: Line, node: cst.FunctionDef | cst.Lambda) -> list[Parameter]:
    if node not in line.memo:
        listed = node.params
        groups = (
            (listed.posonly_params, Passing.POSITIONAL_ONLY),
            (listed.params, Passing.POSITIONAL_OR_KEYWORD),
            ([listed.star_arg] if isinstance(listed.star_arg, cst.Param) else [], Passing.VAR_POSITIONAL),
            (listed.kwonly_params, Passing.KEYWORD_ONLY),
            ([listed.star_kwarg] if listed.star_kwarg else [], Passing.VAR_KEYWORD),
        )
        line.memo[node] = [
            Parameter(param.name.value, passing, not (param.default or param.star in ("*", "**")), param)
            for params, passing in groups
            for param in params
        ]
    return line.memo[node]


def make_function(frame: Frame, node: cst.FunctionDef | cst.Lambda) -> Function:
    named = isinstance(node, cst.FunctionDef)
    function = Function(
        node.name.value if named else "<lambda>",
        frame.site(node.name if named else node),
        parameters_of(frame.line, node),
        is_async=named and node.asynchronous is not None,
        node=node,
        scope=frame.scope.enclosing(),
    )
    function.guard, function.owner = frame.evaluator.branches.guard, frame.scope.owner
    for parameter in function.parameters:
        if parameter.node and parameter.node.default:
            function.defaults[parameter.name] = frame.evaluator.expression(frame, parameter.node.default)
    if named:
        frame.evaluator.functions[frame.line] = function
    else:
        frame.evaluator.lambdas.append(function)
    return function


def _function(frame: Frame) -> Value:
    node = frame.line.node
    return _decorated(frame, make_function(frame, node)) if isinstance(node, cst.FunctionDef) else frame.unknown()


def _decorated(frame: Frame, value: Value) -> Value:
    evaluator = frame.evaluator
    for line in reversed(frame.line.block.decorators):
        at = Frame(evaluator, frame.scope, line)
        if not isinstance(line.node, cst.Decorator):
            continue
        decorator = evaluator.expression(at, line.node.decorator)
        if line.text.endswith((".setter", ".deleter")) and frame.line.defines:
            getter = frame.scope.own(frame.line.defines)
            if isinstance(getter, Descriptor) and line.text.endswith(".setter"):
                getter.setter = value
            return getter or value
        value = evaluator.call(decorator, [value], site=at.site(line.node.decorator))
    return value


def _class(frame: Frame) -> Value:
    evaluator, line = frame.evaluator, frame.line
    if not isinstance(line.node, cst.ClassDef):
        return frame.unknown()
    bases = [evaluator.expression(frame, base.value) for base in line.node.bases]
    keywords = {
        given.keyword.value: evaluator.expression(frame, given.value) for given in line.node.keywords if given.keyword
    }
    if isinstance(metaclass := keywords.pop("metaclass", None), Class):
        bases.append(frame.unknown(line.node.name))
        evaluator.spoiler.skip(metaclass)
    scope = Scope("class", frame.scope.enclosing(), evaluator.branches.guard)
    made = scope.owner = Class(line.node.name.value, frame.site(line.node.name), bases, scope)
    scope.pending = partial(_run_class_body, Frame(evaluator, scope, line))
    if _acts(frame.scope, line.block):
        scope.complete()
        _tell_members_their_names(frame, made)
    outside = outside_bases(made)
    if "typing.NamedTuple" in outside:
        made.fields = annotated_fields(made)
    elif not outside.isdisjoint(_ENUMS):
        _make_members(made, is_text="str" in outside or "enum.StrEnum" in outside)
    else:
        made.fields = next((base.fields for base in bases if isinstance(base, Class) and base.fields), None)
    if evaluator.subclasses_watched:
        owners = (base.scope.own("__init_subclass__") for base in made.ancestry()[1:] if isinstance(base, Class))
        if hook := next(filter(None, owners), None):
            evaluator.call(hook.function if isinstance(hook, Descriptor) else hook, [made], keywords, site=made.site)
    return _decorated(frame, made)


def _tell_members_their_names(frame: Frame, made: Class) -> None:
    for name, member in list(made.scope.names.items()):
        if isinstance(member, Instance) and member.of and member.of.scope.own("__set_name__"):
            method = frame.evaluator.attribute(member, "__set_name__", frame.site())
            frame.evaluator.call(method or frame.unknown(), [made, Const(name, member.site)], site=frame.site())


def _run_class_body(frame: Frame) -> None:
    with frame.evaluator.catching_up(frame.scope.guard):
        frame.evaluator.run_body(frame, frame.line.block)


def outside_bases(made: Class) -> set[str]:
    """The dotted names of the bases that are not the plugin's own, with `?` for an unknown one."""
    return {
        base.name if isinstance(base, External) else "?" for base in made.ancestry() if not isinstance(base, Class)
    } - {"object", "abc.ABC", "typing.Generic", "typing.Protocol"}


def annotated_fields(made: Class) -> list[str]:
    names: dict[str, None] = {}
    for ancestor in reversed(made.ancestry()):
        if isinstance(ancestor, Class):
            ancestor.scope.complete()
            names.update(dict.fromkeys(ancestor.scope.annotated))
    return list(names)


def _make_members(enum: Class, *, is_text: bool) -> None:
    enum.scope.complete()
    enum.members, by_value = [], {}
    for name, value in enum.scope.names.items():
        if name.startswith("_") or isinstance(value, Lazy | Function | Descriptor):
            continue
        if isinstance(value, External) and value.name == "enum.auto" and is_text:
            value = Const(name.lower(), value.site)
        if isinstance(value, Const) and value.value in by_value:
            enum.scope.names[name] = by_value[value.value]
            continue
        member = enum.scope.names[name] = Instance(enum, value.site)
        member.attributes = {"name": Const(name, value.site), "value": value}
        member.text = value if is_text and text_of(value) is not None else None
        enum.members.append(member)
        by_value[value.value if isinstance(value, Const) else value] = member


@per_block
def is_generator(function: Block) -> bool:
    return bool(function.search(_YIELD)) and any(
        "yield" in block.line.words for block in (function, *function.own_blocks())
    )


@per_block
def locals_of(function: Block) -> frozenset[str]:
    """The names that a function may bind, found without parsing. It errs on the side of too many."""
    names, shared = set(), set()
    for block in function.own_blocks():
        line = block.line
        if line.keyword in ("global", "nonlocal"):
            shared |= line.words
        elif line.keyword in ("import", "from", "case"):
            names |= line.words
        elif line.defines:
            names.add(line.defines)
        else:
            for targets in _TARGETS.findall(line.code):
                names.update(_NAME.findall("".join(targets)))
    return frozenset(names - shared)

"""Call values."""

from __future__ import annotations

import re
from functools import partial

import libcst as cst

from ..python.block import Block, per_block
from ..values import (
    BY_KEYWORD,
    BY_POSITION,
    Class,
    Const,
    Context,
    Either,
    Entry,
    External,
    Function,
    Instance,
    Item,
    Mapping,
    Member,
    Partial,
    Passing,
    Sequence,
    Unknown,
    Value,
)
from .arguments import Call
from .attributes import class_attribute
from .branches import NEXT, RETURN, join
from .containers import present
from .definitions import is_generator, outside_bases
from .library import call_external
from .library.wrappers import CACHED, FIELD
from .methods import call_method
from .operators import compare
from .scopes import Frame, Scope

MAX_DEPTH = 30
MAX_RECURSION = 6

_CHANGES_SELF = re.compile(r"self\.[\w.]+\s*(?:\(|\[.*=|[+|]?=(?!=))|[(,=]\s*self\s*(?:[,)]|$)|super\(|\.append\(")
_RECORDS = ("pydantic.BaseModel", ".ProviderProfile")
"""Outside classes whose keywords become attributes."""


def invoke(callee: Value, call: Call) -> Value:
    evaluator = call.evaluator
    if isinstance(callee, Function):
        if CACHED in callee.attributes and not call.values():
            return _call_once(callee, call)
        return _call_function(callee, call)
    if isinstance(callee, External):
        return call_external(callee, call)
    if isinstance(callee, Member):
        return evaluator.host.call(callee, call) if isinstance(callee.owner, Context) else call_method(callee, call)
    if isinstance(callee, Partial):
        return invoke(callee.callee, call.with_first(callee.positional, callee.keywords))
    if isinstance(callee, Class):
        return _instantiate(callee, call)
    if isinstance(callee, Either):
        return _call_each(present(callee), call)
    if isinstance(callee, Instance) and (method := evaluator.attribute(callee, "__call__", call.site)):
        return invoke(method, call)
    return call.give_away()


def _call_once(function: Function, call: Call) -> Value:
    """A cached function without arguments is the usual way to make one shared registry."""
    if "<result>" not in function.attributes:
        call.evaluator.store(function, function.attributes, "<result>", _call_function(function, call))
    return function.attributes["<result>"]


def _call_each(callees: list[Value], call: Call) -> Value:
    if len(callees) == 1:
        return invoke(callees[0], call)
    results = []

    def attempt(callee: Value) -> int:
        results.append(invoke(callee, call))
        return NEXT

    call.evaluator.branches.one_of(call.site.line, None, [partial(attempt, callee) for callee in callees])
    return join(results)


def _call_function(function: Function, call: Call) -> Value:
    evaluator = call.evaluator
    stack, host = evaluator.stack, evaluator.host
    if function.node is None:
        return call.give_away()
    involved = host.is_involved(function, call)
    if len(stack) >= MAX_DEPTH or stack.count(function.node) >= MAX_RECURSION:
        if involved:
            host.gap(call.site, "the calls that pass `ctx` on go too deep")
        return _skip(function, call)
    if involved:
        if function.is_async and stack:
            with evaluator.branches.maybe(call.site.line):
                _enter(function, call)
            return call.unknown("coroutine")
        return _enter(function, call)

    # Settings, clients and logging take most of a plugin's start-up, and mostly end in unknown values.
    if function.is_async:
        return _skip(function, call)
    outer = evaluator.aside
    if evaluator.has_speculated_enough or function.node in evaluator.fruitless:
        return _skip(function, call)
    if outer is None:
        evaluator.aside, evaluator.speculated = (evaluator.branches.guard,), 0
    before = evaluator.speculated
    result = _enter(function, call)
    evaluator.aside = outer
    if evaluator.speculated - before > evaluator.SPECULATION:
        evaluator.fruitless.add(function.node)
    return result


def _skip(function: Function, call: Call) -> Value:
    call.evaluator.spoil(function, call.values())
    return call.unknown("coroutine" if function.is_async else None)


def _enter(function: Function, call: Call) -> Value:
    evaluator, node = call.evaluator, function.node
    assert function.site is not None
    assert node is not None
    scope = Scope("function", function.scope, evaluator.branches.guard)
    scope.function = function
    _bind_parameters(function, call, scope)
    frame = Frame(evaluator, scope, function.site.line)
    evaluator.entered.add(node)
    evaluator.inputs.functions.add(node)
    evaluator.stack.append(node)
    if isinstance(node, cst.Lambda):
        evaluator.step(frame.line)
        result = evaluator.expression(frame, node.body)
    else:
        block = frame.line.block
        flow = evaluator.run_body(frame, block)
        evaluator.last_call_raised = not flow & (NEXT | RETURN)
        if is_generator(block):
            result = evaluator.made(Sequence("list", frame.yields, call.site))
        else:
            returns = [*frame.returns, Const(None, function.site)] if flow & NEXT else frame.returns
            result = join(returns) if returns else call.unknown()
    evaluator.stack.pop()
    evaluator.host.note_holders(scope)
    return result


def _bind_parameters(function: Function, call: Call, scope: Scope) -> None:
    positional = [argument.value for argument in reversed(call.positional)]
    keywords = {name: argument.value for name, argument in call.keywords.items()}
    for name, passing, _, _ in function.parameters:
        if passing in BY_POSITION and positional:
            value = positional.pop()
        elif passing in BY_KEYWORD and name in keywords:
            value = keywords.pop(name)
        elif passing is Passing.VAR_POSITIONAL:
            items = [*map(Item, reversed(positional)), *(Item(value, True) for value in call.unplaced)]
            value, positional = Sequence("tuple", items, call.site, open=call.spread), []
        elif passing is Passing.VAR_KEYWORD:
            entries = {
                key: Entry(Const(key, call.keywords[key].site), value, key in call.unsure)
                for key, value in keywords.items()
            }
            value = call.evaluator.made(Mapping(entries, call.site, open=call.spread))
        elif call.spread:
            value = join([call.unknown(), *call.unplaced])
        else:
            value = function.defaults.get(name) or call.unknown()
        scope.names[name] = value


def _instantiate(made: Class, call: Call) -> Value:
    evaluator = call.evaluator
    if made.members is not None:
        answers = [(member, compare("Equal", member.attributes["value"], call[0])) for member in made.members]
        return join([member for member, equal in answers if equal is not False])
    outside = outside_bases(made)
    if "typing.TypedDict" in outside:
        return invoke(External("dict"), call)
    instance = evaluator.made(Instance(made, call.site))
    initialiser = class_attribute(made, "__init__")
    if isinstance(class_attribute(made, "__new__"), Function):
        instance.open = True
    if made.fields is not None and not isinstance(initialiser, Function):
        _fill_fields(instance, made, call)
        if "typing.NamedTuple" in outside:
            instance.row = Sequence("tuple", [Item(instance.attributes[name]) for name in made.fields], call.site)
        finish = class_attribute(made, "__post_init__")
        if isinstance(finish, Function) and finish.block:
            evaluator.inputs.functions.add(finish.node)
            if _changes_self(finish.block):  # Most only validate, and a table may hold a thousand records.
                evaluator.call(finish, [instance], site=call.site)
    elif initialiser and not isinstance(initialiser, Unknown):
        invoke(initialiser, call.with_first([instance]))
    elif any(name.endswith(_RECORDS) for name in outside):
        for name, argument in call.keywords.items():
            evaluator.store(instance, instance.attributes, name, argument.value)
    elif outside:
        call.give_away()
    return instance


@per_block
def _changes_self(method: Block) -> bool:
    return any(_CHANGES_SELF.search(line.code) for line in method.lines[len(method.decorators) + 1 :])


def _fill_fields(instance: Instance, made: Class, call: Call) -> None:
    evaluator = call.evaluator
    for index, name in enumerate(made.fields or ()):
        value = call.get(index, name) or (None if call.spread else class_attribute(made, name))
        if isinstance(value, Partial) and isinstance(value.callee, External) and value.callee.name == FIELD:
            factory = value.keywords.get("default_factory")
            value = evaluator.call(factory, site=call.site) if factory else value.keywords.get("default")
        evaluator.store(instance, instance.attributes, name, value or call.unknown())

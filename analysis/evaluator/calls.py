"""Call values."""

from __future__ import annotations

from functools import partial

import libcst as cst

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
    Value,
)
from .arguments import Call
from .branches import NEXT, RETURN, join
from .containers import present
from .definitions import is_generator
from .instances import instantiate
from .library import call_external
from .library.wrappers import CACHED
from .methods import call_method
from .scopes import Frame, Scope

MAX_DEPTH = 30
MAX_RECURSION = 6


def invoke(callee: Value, call: Call) -> Value:
    evaluator = call.evaluator
    if isinstance(callee, Function):
        return _call_cached(callee, call) if CACHED in callee.attributes else _call_function(callee, call)
    if isinstance(callee, External):
        return call_external(callee, call)
    if isinstance(callee, Member):
        return evaluator.host.call(callee, call) if isinstance(callee.owner, Context) else call_method(callee, call)
    if isinstance(callee, Partial):
        return invoke(callee.callee, call.with_first(callee.positional, callee.keywords))
    if isinstance(callee, Class):
        return instantiate(callee, call)
    if isinstance(callee, Either):
        return _call_each(present(callee), call)
    if isinstance(callee, Instance) and (method := evaluator.attribute(callee, "__call__", call.site)):
        return invoke(method, call)
    return call.give_away()


def _call_cached(function: Function, call: Call) -> Value:
    """A cached function is the usual way to make one shared registry."""
    if call.keywords or call.spread or not all(type(value) is Const for value in call.values()):
        return _call_function(function, call)
    slot = f"<result of {call.values()}>"
    if slot not in function.attributes:
        call.evaluator.store(function, function.attributes, slot, _call_function(function, call))
    return function.attributes[slot]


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
    call.evaluator.spoiler.skip(function, call.values())
    return call.unknown("coroutine" if function.is_async else None)


def _enter(function: Function, call: Call) -> Value:
    evaluator, node = call.evaluator, function.node
    assert function.site is not None
    assert node is not None
    evaluator.inputs.functions.add(node)
    if function.block and is_generator(function.block) and call.is_discarded:
        return call.unknown()
    scope = Scope("function", function.scope, evaluator.branches.guard)
    scope.function = function
    _bind_parameters(function, call, scope)
    frame = Frame(evaluator, scope, function.site.line)
    evaluator.entered.add(node)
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

"""Whether a function of the plugin's can take the calls that Hermes makes of it, and how to make it so."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from ..analysis import Analysis
from ..callables import Call, Mismatch, Problem, Signature, mismatches, quoted, signatures
from ..callables.edits import drop_async, rename_parameter
from ..contract.calls import HostCall
from ..findings import Fix, Severity
from ..manifest.edits import offer
from ..python.edits import add_kwargs
from ..text import Edit, insert
from ..values import BY_POSITION, Function, Parameter, Partial, Passing, Value

# What may be an awaitable: any result but a constant, a display or a new object.
_OPEN_RETURN = re.compile(r"\breturn\s+(?![A-Z]\w*(?:\(|\s*$)|[\d\[{\"']|bool\(|not\b)")


class Misfit(NamedTuple):
    function: Function
    fault: str
    """A clause about the function, with its consequence."""
    severity: Severity
    """An error where every call fails, a warning where only some do."""
    calls: Sequence[HostCall]
    signature: Signature | None
    """Where the fault is in the function's parameters, and not in its being async or not."""
    wrapped: frozenset[Problem] = frozenset()
    """The problems of a function behind a wrapper, which may give it arguments of its own."""


def misfits(analysis: Analysis, value: Value, calls: Sequence[HostCall]) -> Iterator[Misfit]:
    calls = [call for call in calls if analysis.target.has(call.shape.availability)]
    outer = signatures(analysis, value)
    if not (calls and outer):
        return
    failed = [(call, found) for call in calls if (found := _mismatches(analysis, value, call))]
    if failed:
        call, found = failed[0]
        function = found[0].function
        reasons = " and ".join(_reason(each) for each in found if each.function is function)
        always = len(failed) == len(calls)
        yield Misfit(
            function,
            f"{reasons} when Hermes calls {_written(analysis, call)}, so {'' if always else 'at times '}{call.loss}",
            Severity.ERROR if always else Severity.WARNING,
            calls,
            next((each for each in outer if each.function is function), Signature(function)),
            frozenset(each.problem for each in found if all(each.function is not one.function for one in outer)),
        )
    for function, _, _ in outer:
        if function.is_async and calls[0].awaited is False:
            yield Misfit(
                function, f"is async and Hermes does not await it, so {calls[0].loss}", Severity.ERROR, calls, None
            )
        elif calls[0].awaited and not function.is_async and _gives_no_awaitable(function):
            yield Misfit(
                function, "is not async, so awaiting it raises TypeError in Hermes", Severity.ERROR, calls, None
            )


def _shapes(analysis: Analysis, call: HostCall) -> tuple[list[Call], set[str]]:
    """The forms that the call can take, and the arguments that Hermes adds only for a signature that names them."""
    passed = [each for each in call.shape.parameters if analysis.target.has(each.availability)]
    by_position = [each for each in passed if each.passing in BY_POSITION]
    keywords = tuple(each.name for each in passed if each.required and each.passing is Passing.KEYWORD_ONLY)
    counts = range(sum(each.required for each in by_position), len(by_position) + 1)
    return [Call(count, keywords) for count in counts], {each.name for each in passed if not each.required}


def _mismatches(analysis: Analysis, value: Value, call: HostCall) -> list[Mismatch]:
    shapes, offered = _shapes(analysis, call)
    by_shape = (
        [
            found
            for found in mismatches(analysis, value, shape)
            if found.problem is not Problem.MISSING or not offered.issuperset(found.names)
        ]
        for shape in shapes
    )
    return min(by_shape, key=len)


def _reason(mismatch: Mismatch) -> str:
    return f"gets no value for {quoted(mismatch.names)}" if mismatch.problem is Problem.MISSING else mismatch.reason


def _written(analysis: Analysis, call: HostCall) -> str:
    passed = [each for each in call.shape.parameters if each.required and analysis.target.has(each.availability)]
    arguments = (each.name if each.passing in BY_POSITION else f"{each.name}=..." for each in passed)
    return f"{call.shape.name}({', '.join(arguments)})"


def _gives_no_awaitable(function: Function) -> bool:
    block = function.block
    return (
        block is not None and not block.decorators and not any(_OPEN_RETURN.search(line.code) for line in block.lines)
    )


def repairs(analysis: Analysis, misfit: Misfit) -> list[Fix]:
    function, signature = misfit.function, misfit.signature
    if function.site is None:
        return []
    if signature is not None and misfit.wrapped:
        return offer("Add **kwargs", add_kwargs(function.site) if misfit.wrapped == {Problem.UNEXPECTED} else ())
    if signature is not None:
        return _widen(analysis, signature, misfit.calls) or _add_parameter(analysis, signature, misfit.calls)
    if function.is_async:
        return offer("Remove 'async'", drop_async(function))
    document, start, _ = function.site.line.span
    return [Fix("Make it async", [insert(document, start, "async ")])]


def _widen(analysis: Analysis, signature: Signature, calls: Sequence[HostCall]) -> list[Fix]:
    """Give parameters the names under which Hermes passes them, and collect the other keywords."""
    function = signature.function
    assert function.site is not None
    passed = {each.name for call in calls for each in call.shape.parameters}
    taken = {each.name for each in function.parameters}
    renames = {
        slot: wanted.name
        for slot, wanted in zip(signature.slots, calls[0].shape.parameters, strict=False)
        if wanted.passing is Passing.KEYWORD_ONLY and slot.name not in passed and wanted.name not in taken
        if slot.required
    }
    parameters = [each._replace(name=renames.get(each, each.name)) for each in function.parameters]
    edits = [rename_parameter(function, slot, name) for slot, name in renames.items()]
    steps = [f"rename '{slot.name}' to '{name}'" for slot, name in renames.items()]
    if not _fits(analysis, signature, parameters, calls):
        parameters.append(Parameter("kwargs", Passing.VAR_KEYWORD, False))
        edits.append(add_kwargs(function.site))
        steps.append("add **kwargs")
    if not (edits and all(edits) and _fits(analysis, signature, parameters, calls)):
        return []
    # A parameter that Hermes does not know may be a misnamed one, whose value `**kwargs` would swallow.
    strangers = [each for each in signature.parameters if each.name not in passed and not each.required]
    title = " and ".join(steps)
    return [Fix(title[0].upper() + title[1:], [edit for step in edits for edit in step], not (renames or strangers))]


def _add_parameter(analysis: Analysis, signature: Signature, calls: Sequence[HostCall]) -> list[Fix]:
    """Let a function that takes nothing take the one argument that it is given."""
    function, passed = signature.function, calls[0].shape.parameters
    assert function.site is not None
    if signature.parameters or len(passed) != 1 or not isinstance(function.node, cst.FunctionDef | cst.Lambda):
        return []
    added = Parameter(passed[0].name, Passing.POSITIONAL_OR_KEYWORD, True)
    if not _fits(analysis, signature, [*function.parameters, added], calls):
        return []
    edits = [Edit(span, text.replace("**", "")) for span, text in add_kwargs(function.site, added.name)]
    return offer(f"Add the parameter '{added.name}'", edits)


def _fits(analysis: Analysis, signature: Signature, parameters: list[Parameter], calls: Sequence[HostCall]) -> bool:
    changed = Partial(
        Function(signature.function.name, None, parameters), signature.positional, dict(signature.keywords)
    )
    return not any(_mismatches(analysis, changed, call) for call in calls)

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import libcst as cst

from ...analysis import Analysis
from ...callables import Frame, Problem, body_of, parameter_alternatives, quoted
from ...callables.callers import may_pass, outside_calls
from ...callables.edits import default_to_none, rename_parameter
from ...callables.literals import literal
from ...findings import Finding, Fix, Severity
from ...manifest.edits import offer
from ...python.line import Site
from ...spelling import did_you_mean
from ...values import BY_KEYWORD, Const, Function, Parameter, Passing
from ..callbacks import parameter_span, registered_here
from ..rule import Example, Rule
from .callback import Callback, callbacks


class Fault(NamedTuple):
    name: str
    callback: Callback
    function: Function
    severity: Severity
    reason: str


class UnknownCallbackParameter(Rule):
    """A hook or middleware callback has a parameter that Hermes does not pass.

    Callbacks are called with keywords only. A required parameter of any other name makes every call raise
    TypeError, which Hermes only logs. A parameter that only some of a hook's callers pass needs a default. One that
    defaults to `None` and is never passed is judged as `unknown-payload-key` judges a key.

    The fixes rename the parameter to the one that was probably meant, or give an unused one a default. Both are
    unsafe.
    """

    name = "unknown-callback-parameter"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            def remind(prompt, **kwargs):
            #          ^^^^^^ unknown-callback-parameter
                return "Use metric units." if "how far" in prompt else None

            def register(ctx):
                ctx.register_hook("pre_llm_call", remind)
            """,
            """
            def remind(user_message, **kwargs):
                return "Use metric units." if "how far" in user_message else None

            def register(ctx):
                ctx.register_hook("pre_llm_call", remind)
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        receivers: dict[object, list[tuple[Callback, Frame]]] = {}
        for callback in callbacks(analysis):
            for frame in callback.frames:
                function = frame.signature.function
                receivers.setdefault(function.site or function, []).append((callback, frame))
        for sharing in receivers.values():
            faults = {fault.name: fault for fault in (*_idle(analysis, sharing), *_required(analysis, sharing))}
            for name, callback, function, severity, reason in faults.values():
                taken = {parameter.name for parameter in function.parameters}
                guess = None if name in callback.hook.payload else callback.meant_by(name)
                guess = guess if guess not in taken else None
                everywhere = all(guess in other.hook.payload for other, _ in sharing)
                yield self.finding(
                    parameter_span(function, name, callback.registration),
                    f"'{name}' {reason}{did_you_mean(guess)}",
                    severity=severity,
                    related=registered_here(callback.registration),
                    fixes=partial(_fixes, function, name, guess if everywhere else None),
                )


def _required(analysis: Analysis, sharing: list[tuple[Callback, Frame]]) -> Iterator[Fault]:
    """The mildest come first."""
    for callback, frame in sharing:
        for parameter in frame.signature.parameters:
            if parameter.required and (verdict := _sometimes_absent(analysis, callback, parameter.name)):
                severity, when = verdict
                reason = f"is not passed to '{callback.hook.name}' {when}, so the callback raises TypeError there"
                yield Fault(parameter.name, callback, frame.signature.function, severity, reason)
    for callback, frame in reversed(sharing):
        for function, problem, names in frame.mismatches:
            for name in names if problem is Problem.MISSING else ():
                why = _why_missing(callback, function, name)
                reason = f"{why}, so the callback raises TypeError and {callback.loss}"
                yield Fault(name, callback, function, analysis.target.unknown_severity, reason)


def _why_missing(callback: Callback, function: Function, name: str) -> str:
    if any(each.name == name and each.passing is Passing.POSITIONAL_ONLY for each in function.parameters):
        return "is positional-only, and Hermes passes only keywords"
    return f"is not a keyword of {callback.registration.kind} '{callback.hook.name}'"


def _sometimes_absent(analysis: Analysis, callback: Callback, name: str) -> tuple[Severity, str] | None:
    key = callback.hook.payload.get(name)
    if key is None:
        return None
    shortfall = analysis.target.shortfall(key.availability)
    if not key.always and not (shortfall and shortfall.on_target):
        return Severity.WARNING, "by every part of Hermes that fires it"
    if shortfall and callback.hook.availability.present(shortfall.version):
        return shortfall.severity, f"on {shortfall.where}"
    return None


def _idle(analysis: Analysis, sharing: list[tuple[Callback, Frame]]) -> Iterator[Fault]:
    """The optional parameters that the function uses and that nothing ever passes."""
    callback, frame = sharing[0]
    function = frame.signature.function
    idle = {
        parameter.name: parameter
        for parameter in function.parameters
        if not parameter.required and parameter.passing in BY_KEYWORD and not parameter.name.startswith("_")
        if not any(other.passes(parameter.name) or other.signature.given(parameter.name) for _, other in sharing)
    }
    body = body_of(function) if idle else None
    if body is None:
        return
    for name, parameter in idle.items():
        expected = _stands_for_nothing(Site(body.header), parameter) and body.uses(name)
        if not expected or not parameter_alternatives(body, name) <= idle.keys():
            continue
        severity = callback.weigh_absent(name, body.header)
        if severity and not any(may_pass(call, name) for call in outside_calls(analysis, body)):
            hooks = quoted(dict.fromkeys(other.hook.name for other, _ in sharing), "or")
            reason = f"is not a keyword of {hooks}, so it always has its default"
            yield Fault(name, callback, function, severity, reason)


def _stands_for_nothing(header: Site, parameter: Parameter) -> bool:
    """Whether the default only marks an absent value. Any other is a setting, or captures a variable."""
    node = parameter.node and parameter.node.default
    if isinstance(node, cst.Dict | cst.List | cst.Tuple):
        return not node.elements
    default = literal(Site(header.line, node))
    return isinstance(default, Const) and default.value in (None, "")


def _fixes(function: Function, name: str, guess: str | None) -> Iterator[Fix]:
    parameter = next(each for each in function.parameters if each.name == name)
    if guess and parameter.passing in BY_KEYWORD:
        yield from offer(f"Rename to '{guess}'", rename_parameter(function, parameter, guess))
    if parameter.required:
        yield from offer(f"Make '{name}' optional", default_to_none(function, [name]))

from __future__ import annotations

import builtins
from collections.abc import Iterator

import libcst as cst

from ...analysis import Analysis
from ...callables import Frame, body_of, until_edited
from ...callables.bodies import dotted
from ...findings import Finding, Severity
from ...python.line import Line, Site
from ...values import Class, External, Value
from ..callbacks import registered_here, until_change
from ..rule import Example, Rule
from .callback import Callback, callbacks

_REPORTS_A_BUG = (TypeError, NotImplementedError, AssertionError)


class RaiseDoesNotBlock(Rule):
    """A `pre_tool_call` callback raises an exception in order to stop a call.

    Up to 0.20.2 Hermes logs the exception and runs the tool. By 0.23.1 the call is blocked. Returning
    `{"action": "block", "message": "..."}` blocks it on every release.

    Only a `raise` that nothing in the callback catches is reported, and only if the callback has no other answer.
    """

    name = "raise-does-not-block"
    severity = Severity.WARNING
    examples = (
        Example(
            """
            def guard(tool_name, **kwargs):
                if tool_name == "terminal":
                    raise PermissionError("No shell.")
                    #     ^^^^^^^^^^^^^^^ raise-does-not-block

            def register(ctx):
                ctx.register_hook("pre_tool_call", guard)
            """,
            """
            def guard(tool_name, **kwargs):
                if tool_name == "terminal":
                    return {"action": "block", "message": "No shell."}

            def register(ctx):
                ctx.register_hook("pre_tool_call", guard)
            """,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for callback in callbacks(analysis):
            for site in _refusals(callback) if callback.hook.name == "pre_tool_call" else ():
                if verdict := until_change(analysis, "raising_guard_blocks"):
                    span = site.span
                    yield self.finding(
                        span,
                        f"Raising '{span.text}' does not block the call{verdict[1]}: Hermes logs it and runs the tool. "
                        'Return {"action": "block", "message": ...}',
                        severity=Severity.INFO if verdict[0] is Severity.INFO else Severity.WARNING,
                        related=registered_here(callback.registration),
                    )


@until_edited
def _refusals(callback: Callback) -> list[Site]:
    """The name of the exception in each `raise` that is the callback's only way to say no."""
    found = []
    for frame in () if callback.coroutine or callback.answers else callback.frames:
        if (body := body_of(frame.signature.function)) is None:
            break
        for line in body.lines:
            if "raise" in line.text and not _may_be_handled(line, body.header):
                named = (_exception(statement) for statement in body.find(line, cst.Raise))
                found += [Site(line, node) for node in named if _is_refusal(callback.analysis, frame, node)]
        if any(line.keyword in ("try", "with") for line in body.lines):
            break  # It may catch what the functions behind it raise.
    return found


def _may_be_handled(line: Line, header: Line) -> bool:
    """Whether a `raise` may be caught, or only passes a failure on."""
    for outer in (line, *line.ancestors()):
        if outer is header:
            break
        if outer.keyword in ("try", "except") or (outer.keyword == "with" and "suppress" in outer.words):
            return True
    return False


def _exception(statement: cst.Raise) -> cst.BaseExpression | None:
    return statement.exc.func if isinstance(statement.exc, cst.Call) else statement.exc


def _is_refusal(analysis: Analysis, frame: Frame, node: cst.BaseExpression | None) -> bool:
    raised = frame.resolve(analysis, names) if (names := dotted(node)) else None
    return any(map(_is_logged, raised.ancestry() if isinstance(raised, Class) else [raised]))


def _is_logged(value: Value | None) -> bool:
    """Hermes catches only `Exception`, so SystemExit and its like do stop the call."""
    kind = getattr(builtins, value.name, None) if isinstance(value, External) else None
    return isinstance(kind, type) and issubclass(kind, Exception) and not issubclass(kind, _REPORTS_A_BUG)

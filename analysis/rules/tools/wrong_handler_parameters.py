from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...callables import Mismatch, Problem, Signature, body_of, quoted
from ...callables.edits import default_to_none
from ...findings import Finding, Fix, Severity
from ...manifest.edits import offer
from ...python.edits import add_first_parameter
from ..callbacks import function_span, parameter_span, registered_here, role
from ..rule import Example, Rule
from .tool import Tool, tools


class WrongHandlerParameters(Rule):
    """A tool's handler requires a parameter that Hermes does not pass, or has none for the model's arguments.

    The model's arguments arrive as one dict in the first parameter, never as keywords. The only keywords are
    `task_id`, `session_id` and `user_task`. Any other required parameter makes every call end in a TypeError.

    A function with no positional parameter gets `args`, and one that never uses the parameter gets a default for it.
    Both fixes are unsafe, because the function may have other callers.
    """

    name = "wrong-handler-parameters"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            def shout(args, context, **kwargs):
            #               ^^^^^^^ wrong-handler-parameters
                return str(args).upper()

            def register(ctx):
                ctx.register_tool("shout", "demo", {"description": "Shout."}, shout)
            """,
            """
            def shout(args, context=None, **kwargs):
                return str(args).upper()

            def register(ctx):
                ctx.register_tool("shout", "demo", {"description": "Shout."}, shout)
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        seen = set()
        for tool in tools(analysis):
            for _, mismatch in tool.mismatches:
                function, problem, names = mismatch
                if problem is Problem.UNEXPECTED or function.site in seen:
                    continue
                seen.add(function.site or function)
                registration = tool.registration
                yield self.finding(
                    parameter_span(function, names[0], registration)
                    if names
                    else function_span(function, registration),
                    f"{tool.label} fails on every call: {_fault(tool, mismatch)}",
                    related=registered_here(registration),
                    fixes=partial(_fixes, tool, mismatch),
                )


def _fault(tool: Tool, mismatch: Mismatch) -> str:
    function = mismatch.function
    gets_arguments = any(used.body is body_of(function) for used in tool.argument_reach.usages)
    if mismatch.problem is Problem.REPEATED and not gets_arguments and function.node:
        return f"'{function.name}' {mismatch.reason}, because Hermes's keywords are passed on to it as well"
    return f"{role(function, 'handler')} {_handler_fault(tool, mismatch)}"


def _handler_fault(tool: Tool, mismatch: Mismatch) -> str:
    if mismatch.problem is Problem.SURPLUS:
        return "has no positional parameter for the dict of the model's arguments"
    if mismatch.problem is Problem.REPEATED:
        return f"{mismatch.reason}, because its first parameter is given the dict of the model's arguments"
    if any(name in tool.properties for name in mismatch.names):
        return f"{mismatch.reason}, but the model's arguments arrive as one dict in the first parameter"
    return f"{mismatch.reason}, which Hermes never passes"


def _fixes(tool: Tool, mismatch: Mismatch) -> list[Fix]:
    function, problem, names = mismatch
    body = body_of(function)
    if problem is Problem.SURPLUS and body and body.block and not body.mentions("args"):
        unbound = not any(frame.signature.positional for frame in tool.frames)
        if unbound and "args" not in body.parameters and not Signature(function).slots:
            return offer(
                "Add a parameter for the model's arguments",
                [add_first_parameter(body.header, "args, " if function.parameters else "args")],
            )
    if problem is not Problem.MISSING or any(name in tool.properties for name in names):
        return []
    return offer(f"Make {quoted(names)} optional", default_to_none(function, names))

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...callables import Frame, Problem, quoted
from ...findings import Finding, Severity
from ...python.line import dotted_name
from ..callbacks import accept_keywords, function_span, registered_here, role, until_change
from ..rule import Example, Rule
from .argument_as_keyword import SCALARS
from .tool import tools


class HandlerWithoutKwargs(Rule):
    """A tool's handler does not accept the keywords that Hermes passes.

    Hermes calls `handler(args, task_id=..., session_id=..., user_task=...)`. Without `**kwargs` the plugin loads and
    the tool is offered, but every call ends in a TypeError. By Hermes 0.23.4 a handler gets only the keywords that it
    names, unless a wrapper without `functools.wraps` hides its signature.

    The fix adds `**kwargs`. It is safe, unless the handler says that it wants a string or a number in
    place of the dict.
    """

    name = "handler-without-kwargs"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            def shout(args):
            #   ^^^^^ handler-without-kwargs
                return str(args).upper()

            def register(ctx):
                ctx.register_tool("shout", "demo", {"description": "Shout."}, shout)
            """,
            """
            def shout(args, **kwargs):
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
            for frame, (function, problem, names) in tool.mismatches:
                if problem is not Problem.UNEXPECTED or function.site in seen:
                    continue
                verdict = (
                    (Severity.ERROR, "")
                    if frame.hidden
                    else until_change(analysis, "tool_kwargs_narrowed_to_signature")
                )
                if verdict:
                    seen.add(function.site or function)
                    yield self.finding(
                        function_span(function, tool.registration),
                        f"{tool.label} fails on every call{verdict[1]}: {role(function, 'handler')} has no **kwargs "
                        f"to take {quoted(names)}",
                        severity=verdict[0],
                        related=registered_here(tool.registration),
                        fixes=partial(accept_keywords, function, safe=not _expects_one_argument(frame)),
                    )


def _expects_one_argument(frame: Frame) -> bool:
    """Whether the first parameter is annotated as a scalar, so that the handler would then run on the wrong value."""
    annotation = next((slot.node and slot.node.annotation for slot in frame.signature.slots), None)
    return annotation is not None and dotted_name(annotation.annotation) in SCALARS

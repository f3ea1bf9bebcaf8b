from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import libcst as cst

from ...analysis import Analysis
from ...callables import Call, mismatches, signatures, uncallable
from ...findings import Finding, Fix, Related, Severity
from ...manifest.edits import offer
from ...python.line import Site
from ...text import Edit
from ...values import Const, Unknown, Value
from ..callbacks import argument_span, defined_here, kind_of, role
from ..rule import Example, Rule
from .tool import tools


class BrokenCheckFn(Rule):
    """A tool's `check_fn` cannot do its work.

    Hermes calls it with no arguments, and hides the tool when the result is false or the call raises. So one that
    requires an argument, or is the result of a check and not the function, hides the tool for good. An `async def`
    is never awaited, and never hides it.

    Where the function is called and should be passed, an unsafe fix removes the call.
    """

    name = "broken-check-fn"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            from . import api

            def register(ctx):
                ctx.register_tool("ping", "demo", {"description": "Ping."}, api.ping, api.ready())
                #                                                                     ^^^^^^^^^^^ broken-check-fn
            --- api.py
            def ready():
                return True

            def ping(args, **kwargs):
                return "pong"
            """,
            """
            from . import api

            def register(ctx):
                ctx.register_tool("ping", "demo", {"description": "Ping."}, api.ping, api.ready)
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        faults: dict[Value, tuple[str, list[Related]] | None] = {}
        for tool in tools(analysis):
            argument = tool.registration.arguments.get("check_fn")
            if argument is None:
                continue
            if argument.value not in faults:
                faults[argument.value] = _fault(analysis, argument.value)
            if fault := faults[argument.value]:
                yield self.finding(
                    argument_span(analysis, tool.registration, "check_fn"),
                    f"{tool.label} {fault[0]}",
                    related=fault[1],
                    fixes=partial(_pass_uncalled, argument.site) if not fault[1] else tuple,
                )


def _fault(analysis: Analysis, value: Value) -> tuple[str, list[Related]] | None:
    if isinstance(value, Const) and not value.value:
        return ("is never hidden: Hermes ignores a check_fn that is False", []) if value.value is False else None
    if uncallable(analysis, value):
        return f"is always hidden: its check_fn is {kind_of(value)}, which is not callable", []
    if isinstance(value, Unknown) and value.type == "bool":
        return "is hidden whenever the check passes: its check_fn is a bool, which is not callable", []
    for mismatch in mismatches(analysis, value, Call()):
        function = mismatch.function
        reason = f"{role(function, 'check_fn')} {mismatch.reason}, and Hermes passes nothing"
        return f"is always hidden: {reason}", defined_here(function)
    for function, _, _ in signatures(analysis, value):
        if function.is_async:
            return f"is never hidden: {role(function, 'check_fn')} is async and never awaited", defined_here(function)
    return None


def _pass_uncalled(site: Site) -> list[Fix]:
    line, node = site
    if not isinstance(node, cst.Call) or node.args:
        return []
    return offer("Pass the function itself", [Edit(site.span, line.span_of(node.func).text)])

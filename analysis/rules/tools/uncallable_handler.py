from __future__ import annotations

from collections.abc import Iterator

from ...analysis import Analysis
from ...callables import uncallable
from ...findings import Finding, Severity
from ..callbacks import argument_span, kind_of
from ..rule import Example, Rule
from .tool import tools


class UncallableHandler(Rule):
    """What is registered as a tool's handler cannot be called.

    Hermes accepts it and offers the tool, and every call ends in a TypeError. The usual causes are a function's name
    in quotes, a call in place of the function, and a module in place of the function in it.
    """

    name = "uncallable-handler"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            def ping(args, **kwargs):
                return "pong"

            def register(ctx):
                ctx.register_tool("ping", "demo", {"description": "Ping."}, "ping")
                #                                                           ^^^^^^ uncallable-handler
            """,
            """
            def ping(args, **kwargs):
                return "pong"

            def register(ctx):
                ctx.register_tool("ping", "demo", {"description": "Ping."}, ping)
            """,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for tool in tools(analysis):
            if tool.value and uncallable(analysis, tool.value):
                yield self.finding(
                    argument_span(analysis, tool.registration, "handler"),
                    f"{tool.label} fails on every call: its handler is {kind_of(tool.value)}, which is not callable",
                )

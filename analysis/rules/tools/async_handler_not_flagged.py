from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...findings import Finding, Severity
from ..callbacks import argument_span, defined_here
from ..rule import Example, Rule
from .async_flag import set_async_flag
from .tool import tools


class AsyncHandlerNotFlagged(Rule):
    """A tool's handler gives a coroutine, and the tool is registered without `is_async=True`.

    Hermes does not look at the handler to decide whether to await it. The body never runs, and the model gets an
    error for every call. The same goes for a lambda or wrapper that returns the call of an `async def`.

    The fix sets the flag, and is safe. Where one call registers both kinds of handler, an unsafe fix derives the flag
    from the handler.
    """

    name = "async-handler-not-flagged"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            async def ping(args, **kwargs):
                return "pong"

            def register(ctx):
                ctx.register_tool("ping", "demo", {"description": "Ping."}, ping)
                #                                                           ^^^^ async-handler-not-flagged
            """,
            """
            async def ping(args, **kwargs):
                return "pong"

            def register(ctx):
                ctx.register_tool("ping", "demo", {"description": "Ping."}, ping, is_async=True)
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for tool in tools(analysis):
            if tool.is_async is False and (function := tool.coroutine):
                yield self.finding(
                    argument_span(analysis, tool.registration, "handler"),
                    f"{tool.label} is registered without is_async=True, so the async function '{function.name}' "
                    "is never awaited and the model gets an error",
                    related=defined_here(function),
                    fixes=partial(set_async_flag, analysis, tool, True),
                )

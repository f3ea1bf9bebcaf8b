from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...callables import described
from ...findings import Finding, Related, Severity
from ..callbacks import argument_span
from ..rule import Example, Rule
from .async_flag import set_async_flag
from .tool import tools


class SyncHandlerFlaggedAsync(Rule):
    """A tool is registered with `is_async=True`, and its handler returns something that cannot be awaited.

    The handler runs, with all its effects. Hermes then fails to await the result, and the model gets an error.

    The fix clears the flag. It is safe when every `return` is known to give a plain value.
    """

    name = "sync-handler-flagged-async"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            def ping(args, **kwargs):
                return "pong"

            def register(ctx):
                ctx.register_tool("ping", "demo", {"description": "Hi."}, ping, is_async=True)
                #                                                                        ^^^^ sync-handler-flagged-async
            """,
            """
            def ping(args, **kwargs):
                return "pong"

            def register(ctx):
                ctx.register_tool("ping", "demo", {"description": "Hi."}, ping, is_async=False)
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for tool in tools(analysis):
            for result in tool.results if tool.is_async else ():
                # An object of the plugin's own class may have `__await__`.
                if result.type and not result.coroutines and not result.type.endswith(" object"):
                    yield self.finding(
                        argument_span(analysis, tool.registration, "is_async"),
                        f"{tool.label} has is_async=True, but its handler returns {described(result.type)}, "
                        "which cannot be awaited, so the model gets an error",
                        related=[Related(site.span, "It is returned here") for site in result.sites],
                        fixes=partial(set_async_flag, analysis, tool, False),
                    )
                    break

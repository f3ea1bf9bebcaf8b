from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...callables import signatures
from ...callables.edits import drop_async
from ...findings import Finding, Fix, Severity
from ...python.line import Line
from ...values import Function
from ..rule import Example, Rule
from .entry import called_register


class AsyncRegister(Rule):
    """`register` is an `async def`.

    Hermes calls it and never awaits the result, so its body does not run. The plugin shows as loaded, with nothing
    registered, and Hermes's doctor passes it. The same happens to an async helper that `register` gives `ctx`
    and does not await.

    The fix drops `async`. It is offered, and safe, when the function awaits nothing.
    """

    name = "async-register"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            --- plugin.yaml
            name: audit
            version: "1.0.0"
            description: Logs tool calls.
            provides_hooks: [post_tool_call]
            --- __init__.py
            async def register(ctx):
            #         ^^^^^^^^ async-register
                ctx.register_hook("post_tool_call", lambda tool_name, **kwargs: print(tool_name))
            """,
            """
            def register(ctx):
                ctx.register_hook("post_tool_call", lambda tool_name, **kwargs: print(tool_name))
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for function, _, _ in signatures(analysis, called_register(analysis)):
            if function.is_async and function.site:
                yield self.finding(
                    function.site.span,
                    f"'{function.name}' is async and Hermes never awaits it, so nothing will be registered",
                    fixes=partial(_fixes, function),
                )
        for header, _ in analysis.evaluation.holders:
            for line in _unawaited_calls(analysis, header) if header.text.startswith("async") else ():
                yield self.finding(
                    line.span, f"'{header.defines}' is async and this call is not awaited, so its body will not run"
                )


def _unawaited_calls(analysis: Analysis, header: Line) -> list[Line]:
    """The statements of `register` that only call an async helper, where no other function has that name."""
    register = analysis.evaluation.register
    if not (isinstance(register, Function) and register.block) or header.block.decorators:
        return []
    if sum(other.defines == header.defines for other, _ in analysis.evaluation.holders) > 1:
        return []
    call = re.compile(rf"(?:\w+\.)*{header.defines}\(\w+\)")
    return [block.line for block in register.block.own_blocks() if call.fullmatch(block.line.text.rstrip())]


def _fixes(function: Function) -> Iterator[Fix]:
    if changes := drop_async(function):
        yield Fix(f"Make '{function.name}' a plain function", changes, safe=True)

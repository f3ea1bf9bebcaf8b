from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...callables.edits import drop_async
from ...contract.target import DEFAULT
from ...findings import Finding, Fix, Severity
from ...manifest.edits import offer, require_hermes
from ...values import Function
from ..callbacks import function_span, registered_here, until_change
from ..rule import Example, Rule
from ..tools.tool import tools
from .callback import Callback, callbacks

_AWAITED = "async_hooks_awaited"


class AsyncCallback(Rule):
    """A hook or middleware callback is an `async def`, or returns the call of one.

    Up to Hermes 0.21.2 nothing awaits it, so its body never runs. Later releases await hooks; no release is known to
    await middleware or the streaming hooks.

    Where the function awaits nothing, an unsafe fix removes `async`. Another requires a Hermes that awaits it.
    """

    name = "async-callback"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            async def remind(**kwargs):
            #         ^^^^^^ async-callback
                return {"context": "Use metric units."}

            def register(ctx):
                ctx.register_hook("pre_llm_call", remind)
            """,
            """
            def remind(**kwargs):
                return {"context": "Use metric units."}

            def register(ctx):
                ctx.register_hook("pre_llm_call", remind)
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        seen = set()
        for callback in callbacks(analysis):
            function = callback.coroutine
            if function and function.site not in seen and (verdict := _verdict(analysis, callback)):
                seen.add(function.site or function)
                yield self.finding(
                    function_span(function, callback.registration),
                    f"{callback.label} never awaits the async function '{function.name}'{verdict[1]}, "
                    f"so its body does not run and {callback.loss}",
                    severity=verdict[0],
                    related=registered_here(callback.registration),
                    fixes=partial(_fixes, analysis, callback, function),
                )


def _is_ever_awaited(callback: Callback) -> bool:
    return not callback.is_middleware and not callback.hook.queued


def _verdict(analysis: Analysis, callback: Callback) -> tuple[Severity, str] | None:
    if _is_ever_awaited(callback):
        return until_change(analysis, _AWAITED)
    if analysis.target.lacks(analysis.contract.changes[_AWAITED]):
        return Severity.ERROR, ""
    return Severity.WARNING, f" on Hermes {DEFAULT}, nor as far as is known on any later one"


def _fixes(analysis: Analysis, callback: Callback, function: Function) -> Iterator[Fix]:
    if not any(tool.is_async and tool.coroutine is function for tool in tools(analysis)):
        yield from offer(f"Make '{function.name}' an ordinary function", drop_async(function))
    if _is_ever_awaited(callback) and (first := analysis.contract.changes[_AWAITED].first):
        yield from require_hermes(analysis.manifest, first)

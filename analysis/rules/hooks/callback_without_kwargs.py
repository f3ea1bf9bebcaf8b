from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...callables import Frame, Problem
from ...findings import Finding, Severity
from ...values import Passing
from ..callbacks import accept_keywords, function_span, registered_here, role
from ..rule import Example, Rule
from .callback import Callback, callbacks


class CallbackWithoutKwargs(Rule):
    """A hook or middleware callback has no `**kwargs`.

    Up to Hermes 0.20.0 a callback is given the whole payload, so it raises TypeError, which Hermes only logs. From
    0.20.1 a hook callback gets just the names it declares, and the finding is a warning: `hermes plugins doctor`
    still refuses it. It stays an error for middleware, for the streaming hooks, and behind a wrapper without
    `functools.wraps`.

    The fix adds `**kwargs`, and is safe.
    """

    name = "callback-without-kwargs"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            def log(tool_name, result):
            #   ^^^ callback-without-kwargs
                print(tool_name, result)

            def register(ctx):
                ctx.register_hook("post_tool_call", log)
            """,
            """
            def log(tool_name, result, **kwargs):
                print(tool_name, result)

            def register(ctx):
                ctx.register_hook("post_tool_call", log)
            """,
            fixed=True,
            hermes="0.19.0",
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        worst: dict[object, Finding] = {}
        for callback in callbacks(analysis):
            for frame in callback.frames:
                function = frame.signature.function
                verdict = (
                    None if frame.signature.collector(Passing.VAR_KEYWORD) else _verdict(analysis, callback, frame)
                )
                earlier = worst.get(function.site or function)
                if verdict and (
                    earlier is None or (verdict[0] is Severity.ERROR and earlier.severity is not verdict[0])
                ):
                    worst[function.site or function] = self.finding(
                        function_span(function, callback.registration),
                        f"{callback.label}: {role(function, 'callback')} has no **kwargs, so {verdict[1]}",
                        severity=verdict[0],
                        related=registered_here(callback.registration),
                        fixes=partial(accept_keywords, function),
                    )
        yield from worst.values()


def _verdict(analysis: Analysis, callback: Callback, frame: Frame) -> tuple[Severity, str] | None:
    target, payload = analysis.target, callback.hook.payload
    unexpected = [name for found in frame.mismatches if found.problem is Problem.UNEXPECTED for name in found.names]
    refused = [name for name in unexpected if name in payload and target.has(payload[name].availability)]
    narrowing = analysis.contract.changes["hook_kwargs_narrowed_to_signature"]
    narrowed = target.has(narrowing) and not (callback.is_middleware or callback.hook.queued or frame.hidden)
    if refused and not narrowed:
        return Severity.ERROR, f"it raises TypeError on '{refused[0]}' and {callback.loss}"
    if frame.hidden or (frame.call != callback.call and not refused):
        return None
    if callback.is_middleware:
        return Severity.WARNING, "it will raise TypeError as soon as Hermes adds a keyword"
    older = target.shortfall(narrowing) if refused and not target.lacks(callback.hook.availability) else None
    fails = older and callback.hook.availability.present(older.version)
    also = f", and it raises TypeError on {older.where}" if older and fails else ""
    return Severity.WARNING, f"`hermes plugins doctor` reports an error{also}"

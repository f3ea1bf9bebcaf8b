from __future__ import annotations

from collections.abc import Iterator

from ...analysis import Analysis
from ...callables import uncallable
from ...findings import Finding, Severity
from ..callbacks import argument_span, kind_of
from ..rule import Example, Rule
from .callback import callbacks


class UncallableCallback(Rule):
    """What is registered for a hook or as middleware cannot be called.

    Hermes accepts it, and logs a TypeError each time the hook fires. The usual causes are a function's name in
    quotes, a call in place of the function, and an object in place of its method.
    """

    name = "uncallable-callback"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            def greet(**kwargs):
                print("Hello")

            def register(ctx):
                ctx.register_hook("on_session_start", "greet")
                #                                     ^^^^^^^ uncallable-callback
            """,
            """
            def greet(**kwargs):
                print("Hello")

            def register(ctx):
                ctx.register_hook("on_session_start", greet)
            """,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for callback in callbacks(analysis):
            if callback.value and uncallable(analysis, callback.value):
                yield self.finding(
                    argument_span(analysis, callback.registration, "callback"),
                    f"{callback.label}: its callback is {kind_of(callback.value)}, which is not callable, "
                    f"so {callback.loss}",
                )

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...callables import Call, Reach, keyword_reach, unmet_reads
from ...contract.target import NEWEST
from ...findings import Finding, Severity
from ...spelling import did_you_mean
from ..callbacks import correct_string, registered_here
from ..rule import Example, Rule
from .callback import Callback, callbacks


class UnknownPayloadKey(Rule):
    """A hook or middleware callback reads a key from `**kwargs` that Hermes never passes.

    `kwargs.get("key")` always gives its default, so a guard sees nothing and lets everything through.
    `kwargs["key"]` raises KeyError, which Hermes only logs. Helpers that the callback gives the dict to are followed.

    These are not reported: a second spelling that is tried beside a real one, a key that another hook with the same
    callback passes, and a key that the plugin passes itself. In a callback that only observes, a key that resembles
    none of Hermes's is info, and asking for a label such as `turn_id` is not reported.

    Where the key that was meant can be guessed, an unsafe fix puts it in.
    """

    name = "unknown-payload-key"
    severity = Severity.WARNING
    examples = (
        Example(
            """
            def log(**kwargs):
                print(kwargs.get("tool_input"))
                #                ^^^^^^^^^^^^ unknown-payload-key

            def register(ctx):
                ctx.register_hook("pre_tool_call", log)
            """,
            """
            def log(**kwargs):
                print(kwargs.get("args"))

            def register(ctx):
                ctx.register_hook("pre_tool_call", log)
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        offers = [(callback, callback.reach, callback.hook.payload.keys()) for callback in callbacks(analysis)]
        for callback, read in unmet_reads(analysis, [*offers, *_undescribed(analysis)]):
            severity = callback and (Severity.WARNING if read.raises else callback.weigh_absent(read.key))
            if callback is None or severity is None:
                continue
            guess = callback.meant_by(read.key)
            # A key that the function names as a parameter is not left in `**kwargs`.
            named = any(guess == each.name for frame in callback.frames for each in frame.signature.parameters)
            effect = "this raises KeyError" if read.raises else "this never finds it"
            yield self.finding(
                read.site.span,
                f"'{read.key}' is not a keyword of {callback.registration.kind} '{callback.hook.name}', "
                f"so {effect}{did_you_mean(guess)}",
                severity=Severity.INFO if analysis.target.version > NEWEST else severity,
                related=registered_here(callback.registration),
                fixes=partial(correct_string, read.site, read.key, None if named else guess),
            )


def _undescribed(analysis: Analysis) -> Iterator[tuple[Callback | None, Reach, None]]:
    """The callbacks of hooks whose names or payloads are unknown, and which may therefore be passed anything."""
    described = {callback.registration for callback in callbacks(analysis)}
    for registration in analysis.registered("hook", "middleware"):
        if registration not in described:
            yield None, keyword_reach(analysis, registration.value("callback"), Call()), None

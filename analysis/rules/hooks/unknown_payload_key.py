from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...callables import Call, Callee, callees, unmet_reads
from ...contract.target import NEWEST
from ...findings import Finding, Severity
from ...spelling import did_you_mean
from ..callbacks import correct_string, registered_here
from ..rule import Example, Rule
from .callback import callbacks


class UnknownPayloadKey(Rule):
    """A hook or middleware callback reads a key from `**kwargs` that Hermes never passes.

    `kwargs.get("key")` always gives its default, so a guard sees nothing and lets everything through.
    `kwargs["key"]` raises KeyError, which Hermes only logs. Helpers that the callback gives the dict to are followed.

    These are not reported: a second spelling that is tried beside a real one, a key that another hook with the same
    callback passes, and a key that the plugin passes itself. In a callback that only observes, a key that resembles
    none of Hermes's is info, and asking for a label such as `turn_id` is not reported. In one that answers, it is info
    where the key has a default that means something, or looks like an option of the plugin's own.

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
        offers = [(callback, callback.keyword_reach, callback.hook.payload.keys()) for callback in callbacks(analysis)]
        others = [(None, other.keyword_reach, None) for other in _undescribed(analysis)]
        for callback, read in unmet_reads(analysis, [*offers, *others]):
            if callback is None:
                continue
            weight = callback.weigh_absent(read.key, has_stand_in=read.has_stand_in)
            if (severity := Severity.WARNING if read.raises else weight) is None:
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


@callees
def _undescribed(analysis: Analysis) -> list[Callee]:
    """The callbacks of hooks whose names or payloads are unknown, and which may therefore be passed anything."""
    described = {callback.registration for callback in callbacks(analysis)}
    others = [found for found in analysis.registered("hook", "middleware") if found not in described]
    return [Callee(analysis, found.value("callback"), Call()) for found in others]

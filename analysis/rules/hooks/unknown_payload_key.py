from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import libcst as cst

from ...analysis import Analysis
from ...callables import Call, Callee, Read, callees, unmet_reads, until_edited
from ...callables.bodies import Body
from ...contract.target import NEWEST
from ...findings import Finding, Severity
from ...python.line import Line
from ...spelling import did_you_mean
from ...values import BY_KEYWORD
from ..callbacks import correct_string, registered_here
from ..rule import Example, Rule
from .callback import Callback, callbacks


class UnknownPayloadKey(Rule):
    """A hook or middleware callback reads a key from `**kwargs` that Hermes never passes.

    `kwargs.get("key")` always gives its default, so a guard sees nothing and lets everything through.
    `kwargs["key"]` raises KeyError, which Hermes only logs. Helpers that the callback gives the dict to are followed.
    A key that the callback also names as a parameter is never in `**kwargs` either.

    These are not reported: a second spelling that is tried beside a real one, a key that another hook with the same
    callback passes, and a key that the plugin passes itself. In a callback that only observes, a key that resembles
    none of Hermes's is info, and asking for a label such as `turn_id` is not reported. In one that answers, it is info
    where the key has a default that means something, looks like an option of the plugin's own, or has no say in one
    of the answers.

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
            weight = callback.weigh_absent(read.key, read.site.line, has_stand_in=read.has_stand_in)
            if (severity := Severity.WARNING if read.raises else weight) is None:
                continue
            guess = callback.meant_by(read.key)
            # A key that the function names as a parameter is not left in `**kwargs`.
            named = any(guess == each.name for frame in callback.frames for each in frame.signature.parameters)
            yield self.finding(
                read.site.span,
                f"'{read.key}' is not a keyword of {callback.registration.kind} '{callback.hook.name}', "
                f"so {_effect(read)}{did_you_mean(guess)}",
                severity=Severity.INFO if analysis.target.version > NEWEST else severity,
                related=registered_here(callback.registration),
                fixes=partial(correct_string, read.site, read.key, None if named else guess),
            )
        for callback in callbacks(analysis):
            for read in _taken_by_parameters(callback):
                yield self.finding(
                    read.site.span,
                    f"'{read.key}' goes to the parameter of that name and is not left among the other keywords, "
                    f"so {_effect(read)}. Use the parameter",
                    related=registered_here(callback.registration),
                )


def _effect(read: Read) -> str:
    return "this raises KeyError" if read.raises else "this read never finds it"


@until_edited
def _taken_by_parameters(callback: Callback) -> list[Read]:
    """The reads from `**kwargs` of a key that the same function has as a parameter."""
    reach = callback.keyword_reach
    return [
        read
        for used, giver in reach.usages.items()
        for frame in callback.frames
        if giver is None and frame.signature.function.node is used.body.node
        for key, passing, _, _ in frame.signature.parameters
        if key in used.keys and key in callback.hook.payload and passing in BY_KEYWORD and not used.stores(key)
        for read in used.reads(key)
        if not _backs_up(used.body, read.site.line, key)
    ]


def _backs_up(body: Body, read: Line, key: str) -> bool:
    """Whether the parameter may be tried as well, so that the read is only a needless fallback."""
    return any(
        line in (read, *read.ancestors()) or not line.words.isdisjoint(("or", "else", "not", "None"))
        for line in body.mentions(key)
        for path in body.occurrences(line, key)
        if not any(isinstance(node, cst.AssignTarget) for node in path[1:2])
    )


@callees
def _undescribed(analysis: Analysis) -> list[Callee]:
    """The callbacks of hooks whose names or payloads are unknown, and which may therefore be passed anything."""
    described = {callback.registration for callback in callbacks(analysis)}
    others = [found for found in analysis.registered("hook", "middleware") if found not in described]
    return [Callee(analysis, found.value("callback"), Call()) for found in others]

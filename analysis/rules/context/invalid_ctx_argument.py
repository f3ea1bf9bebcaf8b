from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...contract.calls import NameRule, name_rules, number_range
from ...findings import Finding, Severity
from ...spelling import closest, did_you_mean
from ...values import Const, Container, Function, Sequence, Value
from ..rule import Example, Rule
from .uses import Invocation, correct_name, judge_invocations, outcome, slash_name, strings

_TEXTS = frozenset(("name", "toolset", "hook_name", "kind", "key", "id", "event", "tool_name", "label"))
"""The parameters that name something."""
_DICTS = {"emit": "payload", "dispatch_tool": "args"}


class InvalidCtxArgument(Rule):
    """An argument of a `ctx` method has a value that Hermes refuses or can do nothing with.

    Hermes raises ValueError for a malformed name of a skill, setting, event, prompt section, approval transport or
    auxiliary task. It skips a slash command without a name, never delivers an event that is subscribed to without its
    `plugin:` prefix, and never grants a capability that it does not know. A function or a dict where a name belongs
    usually means that two arguments have changed places.

    Where a small change of spelling makes a name valid, the fix writes it. It is unsafe, because other code may use
    the old name.
    """

    name = "invalid-ctx-argument"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            def register(ctx):
                ctx.register_system_prompt_section("House Rules", "Answer in haiku.")
            #                                      ^^^^^^^^^^^^^ invalid-ctx-argument
            """,
            """
            def register(ctx):
                ctx.register_system_prompt_section("house-rules", "Answer in haiku.")
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        yield from judge_invocations(analysis, self._judge)

    def _judge(self, analysis: Analysis, invocation: Invocation) -> Iterator[Finding]:
        if not invocation.slipped:
            yield from self._types(analysis, invocation)
        yield from self._names(analysis, invocation)
        yield from self._without_effect(analysis, invocation)

    def _types(self, analysis: Analysis, invocation: Invocation) -> Iterator[Finding]:
        use, _, member, arguments = invocation
        for name, (value, site) in arguments.items():
            if name in _TEXTS and _is_no_text(value):
                yield self.finding(site.span, f"'{name}' of {member.name}() is not a string, so the call cannot work")
            elif name == _DICTS.get(member.name) and _is_no_dict(value):
                yield self.finding(site.span, f"'{name}' of {member.name}() is not a dict, so the call cannot work")
            elif (limits := number_range(analysis.contract, member.name, name)) and _is_outside(value, *limits):
                demand = f"must be a whole number from {limits[0]} to {limits[1]}"
                yield self.finding(site.span, f"'{name}' {demand}, so {outcome(analysis, use)}")

    def _names(self, analysis: Analysis, invocation: Invocation) -> Iterator[Finding]:
        use, _, member, arguments = invocation
        for parameter, rule in name_rules(analysis.contract, member.name).items():
            for text, site in strings(arguments.get(parameter)):
                if not re.fullmatch(rule.pattern, text):
                    yield self.finding(
                        site.span,
                        f"'{text}' is refused by {member.name}(), so {outcome(analysis, use)}. "
                        f"Its {parameter} {rule.demand}",
                        fixes=partial(correct_name, site, text, _valid_form(text, rule)),
                    )

    def _without_effect(self, analysis: Analysis, invocation: Invocation) -> Iterator[Finding]:
        member, arguments = invocation.member.name, invocation.arguments
        if member == "register_command":
            for text, site in strings(arguments.get("name")):
                if not slash_name(text):
                    yield self.finding(site.span, f"'{text}' is an empty name, so Hermes skips the command")
        elif member == "subscribe":
            for text, site in strings(arguments.get("event")):
                if text and ":" not in text:
                    message = f"'{text}' lacks the 'plugin:' prefix that every event has, so the callback never runs"
                    yield self.finding(site.span, message, severity=Severity.WARNING)
        elif member == "has_capability":
            for text, site in strings(arguments.get("capability")):
                if text not in analysis.contract.capabilities:
                    guess = closest(text, analysis.contract.capabilities)
                    message = f"'{text}' is not a capability, so the answer is always False{did_you_mean(guess)}"
                    fixes = partial(correct_name, site, text, guess)
                    yield self.finding(site.span, message, severity=Severity.WARNING, fixes=fixes)


def _is_no_text(value: Value) -> bool:
    return isinstance(value, Container | Function)


def _is_no_dict(value: Value) -> bool:
    return isinstance(value, Sequence) or (isinstance(value, Const) and value.value is not None)


def _is_outside(value: Value, least: int, greatest: int) -> bool:
    return isinstance(value, Const) and not (type(value.value) is int and least <= value.value <= greatest)


def _valid_form(text: str, rule: NameRule) -> str | None:
    bare = text.rpartition(":")[2].strip()
    forms = (re.sub(r"\W+", joint, word).strip(joint) for word in (bare, bare.lower()) for joint in "-_")
    return next((form for form in (bare, *forms) if re.fullmatch(rule.pattern, form)), None)

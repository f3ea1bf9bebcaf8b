from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial

from ...analysis import Analysis
from ...callables import Call, Result, body_of, described
from ...callables.bodies import Body
from ...callables.frames import instance_of
from ...callables.literals import UNKNOWN
from ...callables.results import results
from ...contract.calls import HostCall, method_calls, method_results
from ...findings import Finding, Fix, Severity
from ...python.block import Block
from ...python.line import Line, Site
from ...text import insert
from ...values import Const, Container, Descriptor, Function, Instance, Partial, Value, parts
from ..host_calls import misfits, repairs
from ..rule import Example, Rule
from ..samples import memory_provider
from .classes import ProviderClass, provider_classes

_STARRED = re.compile(r"\*\w+")


class IncompatibleOverride(Rule):
    """A method of a provider or adapter cannot take the call that Hermes makes of it.

    Hermes passes many arguments by keyword and has added some over time, such as `session_id` for `sync_turn` and
    `is_reconnect` for `connect`. The plugin loads, and then each call fails, mostly with no more than a line in the
    log. The same goes for a method that is async where Hermes does not await it or the reverse, and for a method where
    the base class has a property, such as `name`. Arguments that Hermes passes only to a method that takes them are
    not demanded. A `connect` that never returns true counts as failed, and `send` must return a `SendResult`. A memory
    provider's `prefetch` and `system_prompt_block` must return text, and its `get_tool_schemas` a list.

    Adding `**kwargs` is safe, unless the method has a parameter that may be a misnamed one. Renaming a parameter and
    adding `async` or `@property` are unsafe, because the plugin may call the method too.
    """

    name = "incompatible-override"
    severity = Severity.ERROR
    examples = (
        Example(
            memory_provider(
                """
                def sync_turn(self, user_content, assistant_content):
                #   ^^^^^^^^^ incompatible-override
                    self.turns.append((user_content, assistant_content))
                """
            ),
            memory_provider(
                """
                def sync_turn(self, user_content, assistant_content, **kwargs):
                    self.turns.append((user_content, assistant_content))
                """
            ),
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for provider in provider_classes(analysis):
            # A method of a base class matters only where a subclass inherits it.
            if provider.is_inherited and not provider.is_registered:
                continue
            for name, calls in method_calls(analysis.contract, provider.base.name).items():
                yield from self._method(analysis, provider, name, calls)
            yield from self._results(analysis, provider)
            for name in provider.properties:
                member = provider.member(name)
                if isinstance(member, Function) and member.site and _is_undecorated(member.site.line):
                    yield self.finding(
                        member.site.span,
                        f"'{name}' is a method where {provider.base_name} has a property, "
                        "so Hermes gets the method and not its value",
                        fixes=partial(_add_property, member.site),
                    )

    def _results(self, analysis: Analysis, provider: ProviderClass) -> Iterator[Finding]:
        for name, wanted in method_results(analysis.contract, provider.base.name).items():
            member = provider.member(name) if provider.method(name) else None
            body = body_of(member) if isinstance(member, Function) else None
            if body is None or member is None or (_is_stub(body) and wanted != "a list"):
                continue
            receiver = instance_of(analysis, provider.own) or UNKNOWN
            for result in _refused(results(analysis, Partial(member, [receiver]), Call()), wanted):
                loss = method_calls(analysis.contract, provider.base.name)[name][0].loss
                if name == "send":
                    loss = "the gateway raises AttributeError after each message"
                yield self.finding(
                    result.sites[0].span,
                    f"'{name}' returns {described(result.type or '')} where Hermes needs {wanted}, so {loss}",
                )

    def _method(
        self, analysis: Analysis, provider: ProviderClass, name: str, calls: Sequence[HostCall]
    ) -> Iterator[Finding]:
        block, key = provider.method(name), (provider.base.name, analysis.target.version)
        if (block and block.memo.get(key)) or (member := provider.member(name)) is None:
            return
        if _is_plain_value(member) and member.site:
            message = f"'{name}' is a value where {provider.base_name} has a method, so {calls[0].loss}"
            yield self.finding(member.site.span, message)
            return
        found = list(misfits(analysis, _bound(provider, member), calls))
        # A method that fits stays so until it is edited, unless it hands its arguments on to another.
        if block and not found and block.body and not _hands_on(block):
            block.memo[key] = True
        for misfit in found:
            if site := misfit.function.site:
                fixes = partial(repairs, analysis, misfit)
                yield self.finding(site.span, f"'{name}' {misfit.fault}", severity=misfit.severity, fixes=fixes)


def _refused(found: list[Result], wanted: str) -> list[Result]:
    if wanted in ("True", "a list"):
        never = all(isinstance(result.value, Const) and not result.value.value for result in found)
        return [result for result in found if result.type == "NoneType"][-1:] if never else []
    if wanted == "a SendResult":
        return [result for result in found if result.type in ("bool", "dict", "str", "NoneType")]
    # Hermes passes over an empty result, whatever its type.
    return [result for result in found if result.type in ("dict", "list", "tuple") and not _is_empty(result)]


def _is_stub(body: Body) -> bool:
    return all(line.code.rpartition(":")[2].strip() in ("pass", "...", '""') for line in body.lines)


def _is_empty(result: Result) -> bool:
    value, line = result.value, result.trail[0].line
    if any(each.text.startswith("if not ") for each in (line, line.parent) if each):
        return True
    return isinstance(value, Container) and not (value.open or any(parts(value)))


def _is_undecorated(header: Line) -> bool:
    """A line that is being typed between a decorator and its `def` parts the two."""
    return header.keyword == "def" and not header.block.decorators and not header.source.misshapen


def _hands_on(method: Block) -> bool:
    collectors = _STARRED.findall(method.line.code)
    return any(starred in line.text for starred in collectors for line in method.lines[1:])


def _is_plain_value(member: Value) -> bool:
    if isinstance(member, Descriptor) and member.type.endswith("property"):
        # A property may hand out a function, but not one that is named as a question.
        return isinstance(member.function, Function) and member.function.name.startswith(("is_", "supports_"))
    return isinstance(member, Const) and member.value is not None


def _bound(provider: ProviderClass, member: Value) -> Value:
    if isinstance(member, Descriptor) and member.type == "staticmethod":
        return member.function
    if isinstance(member, Descriptor) and member.type == "classmethod":
        return Partial(member.function, [provider.own])
    return Partial(member, [Instance(provider.own, None)]) if isinstance(member, Function) else member


def _add_property(method: Site) -> list[Fix]:
    document, start, _ = method.line.span
    return [Fix("Add @property", [insert(document, start, f"@property\n{method.line.indentation}")])]

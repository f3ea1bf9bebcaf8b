from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from ...analysis import Analysis
from ...callables import Call, signatures
from ...callables.bodies import dotted
from ...findings import Finding, Severity
from ...python.line import Site
from ...registrations import DECLARED_KINDS
from ...values import Class, External, Instance
from ..rule import Example, Rule
from ..samples import memory_provider
from .classes import ADAPTER, ProviderClass, provider_classes
from .unknown_profile_field import is_plain_profile

_ONE_ARGUMENT = re.compile(r"\Asuper\(\)\.__init__\((?:config=)?\w*\)")
_INIT = "\ndef __init__(self, folder):\n    self.folder = folder\n"


class WrongConstructorArguments(Rule):
    """A provider is made with arguments that its own `__init__` cannot take, or a `ProviderProfile` without `name`.

    That raises TypeError before the provider is registered. Nothing is reported under `try`, or where `*` or `**`
    hides the arguments. An adapter's `super().__init__` must be given the platform as well as the configuration.
    """

    name = "wrong-constructor-arguments"
    severity = Severity.ERROR
    examples = (
        Example(
            f"{memory_provider(_INIT)}{'#':<33}^^^^^ wrong-constructor-arguments\n",
            memory_provider(_INIT, registered='Notes("notes")'),
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for provider in provider_classes(analysis):
            if provider.base.name == ADAPTER and (site := _init_without_platform(provider)):
                message = "'platform' is missing from this call, so making the adapter raises TypeError"
                yield self.finding(site.span, f"{message}. BasePlatformAdapter takes (config, platform)")
        for registration in analysis.evaluation.registrations:
            if registration.kind in DECLARED_KINDS or registration.guarded:
                continue
            for made, _ in registration.arguments.values():
                if not (isinstance(made, Instance) and made.site and isinstance(node := made.site.node, cst.Call)):
                    continue
                line = made.site.line
                if any(each.star for each in node.args) or any(outer.keyword == "try" for outer in line.ancestors()):
                    continue
                keywords = tuple(each.keyword.value for each in node.args if each.keyword)
                call, name = Call(len(node.args) - len(keywords), keywords), (dotted(node.func) or ("",))[-1]
                if name != (made.of.name if made.of else "ProviderProfile"):
                    continue  # An alias, or a `partial` that has arguments of its own.
                is_profile = registration.kind == "model_provider" and is_plain_profile(analysis, made)
                if reason := _unnamed(call) if is_profile else _refusal(analysis, made, call):
                    yield self.finding(
                        line.span_of(node.func),
                        f"'{name}' {reason}, so this call raises TypeError before the provider is registered",
                    )


def _init_without_platform(adapter: ProviderClass) -> Site | None:
    """The `super().__init__(config)` of a class that inherits straight from Hermes's base class."""
    init, bases = adapter.method("__init__"), adapter.own.bases
    if init is None or len(bases) != 1 or not isinstance(bases[0], External) or bases[0].name != ADAPTER:
        return None
    return next((Site(line) for line in init.search(_ONE_ARGUMENT) if line.parent is init.line), None)


def _unnamed(call: Call) -> str | None:
    return None if call.positional or "name" in call.keywords else "requires 'name'"


def _refusal(analysis: Analysis, made: Instance, call: Call) -> str | None:
    """Why the `__init__` refuses the call, if no foreign class or decorator can put another in its place."""
    for owner in made.of.ancestry() if made.of else ():
        if not isinstance(owner, Class) or owner.block is None or owner.block.decorators:
            break
        if any(member.line.defines == "__init__" for member in owner.block.body):
            found = signatures(analysis, analysis.evaluator.attribute(made, "__init__"))
            return next((each.reason for each in found[0].mismatches(call)), None) if len(found) == 1 else None
    return None

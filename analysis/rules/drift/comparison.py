"""The declared names beside the registered ones."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property

from ...analysis import Analysis, per_analysis
from ...contract import Hook
from ...findings import Related
from ...manifest import Declared
from ...plugin import Loader
from ...registrations import DECLARED_KINDS, Registration
from ...spelling import closest
from ...values import Function

NEAR_MISS = 0.8
"""How alike two names must be for one to be taken as a slip for the other."""
_MOST_PAIRS = 400
_ASKS_HERMES = re.compile(r"\bVALID_(?:HOOKS|MIDDLEWARE)\b")


class Comparison:
    """The names of one kind. Each is listed once, however often it is written."""

    def __init__(self, analysis: Analysis, kind: str) -> None:
        self.analysis = analysis
        self.kind = kind
        self.registered: dict[str, list[Registration]] = {}
        self.served: set[str | None] = set()
        for registration in analysis.registered(kind):
            if registration.served:
                self.served.add(registration.name)
            elif registration.name is not None:
                self.registered.setdefault(registration.name, []).append(registration)
        self.declared: dict[str, list[Declared]] = {}
        for declared in analysis.manifest.declared(kind) if analysis.manifest else ():
            self.declared.setdefault(declared.name, []).append(declared)

    @property
    def known(self) -> Mapping[str, Hook] | None:
        """The names that Hermes fires. None for tools, whose names are the plugin's own."""
        contract = self.analysis.contract
        return None if self.kind == "tool" else contract.hooks if self.kind == "hook" else contract.middleware

    def is_unknown(self, name: str) -> bool:
        return self.known is not None and name not in self.known

    def waits_for_hermes(self, name: str) -> bool:
        """Whether an unknown name is registered only on a Hermes that says it has it. A `try` is no such test."""
        return self.is_unknown(name) and all(
            found.conditional and found.guarded and found.call.line.source.search(_ASKS_HERMES)
            for found in self.registered.get(name, ())
        )

    @cached_property
    def undeclared(self) -> list[str]:
        manifest = self.analysis.manifest
        names = [name for name in self.registered if name and name not in self.declared]
        if not names or manifest is None or manifest.error:
            return []
        misplaced = {declared.name for declared in manifest.misplaced(self.kind)}
        return [name for name in names if name not in misplaced and not self.waits_for_hermes(name)]

    @cached_property
    def unregistered(self) -> list[str]:
        names = [name for name in self.declared if name not in self.registered and name not in self.served]
        return [name for name in names if not self._may_come_otherwise(name)] if names and self._sees_all else []

    @cached_property
    def near_misses(self) -> dict[str, str]:
        """Undeclared and unregistered names that look like slips for one another, each way round."""
        pairs: dict[str, str] = {}
        if not self.undeclared or len(self.undeclared) * len(self.unregistered) > _MOST_PAIRS:
            return pairs
        for name in self.unregistered:
            guess = closest(name, self.undeclared, NEAR_MISS)
            # Two real hooks, such as pre_llm_call and post_llm_call, are different things and no slip.
            slip = guess and (self.known is None or self.is_unknown(name) or self.is_unknown(guess))
            if guess and slip and closest(guess, self.unregistered, NEAR_MISS) == name:
                pairs |= {name: guess, guess: name}
        return pairs

    def is_provider_method(self, name: str) -> bool:
        """Providers list the methods that they implement as if they were hooks."""
        classes = self.analysis.contract.base_classes
        return self.kind == "hook" and any(base in classes and name in classes[base].members for base in self._bases)

    @cached_property
    def _bases(self) -> list[str]:
        """The base classes whose instances this plugin offers, and which serve tools and hooks of their own."""
        analysis = self.analysis
        loader, marker = analysis.plugin.loader, analysis.plugin.marker
        offers = {
            "memory": loader is Loader.MEMORY
            or (marker and marker.kind == "exclusive")
            or analysis.registered("memory_provider"),
            "context_engine": loader is Loader.CONTEXT_ENGINE or analysis.registered("context_engine"),
        }
        return [analysis.contract.provider_contexts[name].base_class for name, offered in offers.items() if offered]

    @property
    def _sees_all(self) -> bool:
        """Where `register` is missing or never runs, that is the one fault to report."""
        evaluation = self.analysis.evaluation
        register = evaluation.register
        return (
            evaluation.sees_all(self.kind)
            and (register is not None or bool(self.served))
            and not (isinstance(register, Function) and (register.is_async or not register.parameters))
            and self.analysis.plugin.loader is not Loader.MODEL_PROVIDER
            and all(registration.name is not None for registration in self.analysis.registered(self.kind))
        )

    def _may_come_otherwise(self, name: str) -> bool:
        if self.kind != "tool":
            return self.is_provider_method(name)
        # A provider may choose among its schemas at run time.
        loaded = self.analysis.evaluation.loaded
        return bool(self._bases) and (not self.served or any(name in source.document.text for source in loaded))


@per_analysis
def comparisons(analysis: Analysis) -> dict[str, Comparison]:
    return {kind: Comparison(analysis, kind) for kind in DECLARED_KINDS}


def registering_call(registration: Registration) -> list[Related]:
    """The call, where the name is written somewhere else."""
    apart = registration.call.line is not registration.name_site.line
    return [Related(registration.call.span, "It is registered here")] if apart else []

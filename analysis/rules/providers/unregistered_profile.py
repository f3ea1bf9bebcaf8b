from __future__ import annotations

import re
from collections.abc import Iterator

from ...analysis import Analysis
from ...findings import Finding, Severity
from ...plugin import Loader
from ..manifest.accidental_kind import is_accidental
from ..rule import Example, Rule

_REGISTERS = re.compile(r"\bregister_provider\b")
_START = """
            from providers import register_provider
            from providers.base import ProviderProfile

"""


class UnregisteredProfile(Rule):
    """A model provider does not call `register_provider` when it is imported.

    Hermes only imports a plugin of this kind and never calls its `register`, so a profile that is registered there, or
    not at all, is never offered. Call `providers.register_provider(profile)` at the top level of `__init__.py`.
    """

    name = "unregistered-profile"
    severity = Severity.ERROR
    examples = (
        Example(
            _START
            + """
            def register(ctx):
                register_provider(ProviderProfile(name="acme"))
            #   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ unregistered-profile
            """,
            _START
            + """
            register_provider(ProviderProfile(name="acme"))
            """,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        plugin, evaluation = analysis.plugin, analysis.evaluation
        if plugin.loader is not Loader.MODEL_PROVIDER or plugin.entry is None or not evaluation.complete:
            return
        if analysis.registered("model_provider") or is_accidental(analysis):
            return
        calls = [line for source in evaluation.loaded for line in source.search(_REGISTERS)]
        calls = [line for line in calls if line.keyword not in ("import", "from") and "register_provider" in line.words]
        if not all(any(header.defines == "register" for header in line.ancestors()) for line in calls):
            return  # It may be reached in a way that the evaluator does not follow.
        if calls:
            fault = "'register_provider' is called in register(), which Hermes never calls for a model provider"
        else:
            fault = "'register_provider' is never called"
        yield self.finding(calls[0].span if calls else plugin.anchor, f"{fault}, so the provider will not be offered")

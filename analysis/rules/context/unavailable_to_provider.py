from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...contract import ProviderContext
from ...findings import Finding, Severity
from ...manifest.edits import require_hermes
from ...projects import PLUGIN_GROUP
from ...registrations import ContextUse
from ..rule import Example, Rule
from ..samples import memory_provider
from .uses import reach, reduced_context

_PROVIDER = memory_provider()


class UnavailableToProvider(Rule):
    """A provider uses a part of `ctx` that its own loader does not offer.

    Memory providers, cron schedulers and bundled context engines get a reduced `ctx`. Some of its methods do nothing,
    and any other name raises AttributeError, which the loader hides. From Hermes 0.20.1 a memory provider's other
    `register_*` calls work, but `get_config`, `llm`, `state` and `manifest` still do not exist. Hermes's own doctor
    passes the full `ctx`, so it never shows this.

    Where a later Hermes offers the member, the fix raises `requires_hermes`, which is unsafe.
    """

    name = "unavailable-to-provider"
    severity = Severity.ERROR
    examples = (
        Example(
            f"{_PROVIDER}    print(ctx.manifest.path)\n    #         ^^^^^^^^ unavailable-to-provider\n",
            f"{_PROVIDER}    print(__file__)\n",
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        if context := reduced_context(analysis):
            for use in analysis.evaluation.uses:
                known = use.member in analysis.contract.members
                if known and not use.guarded and not _arrives_anyway(analysis, context, use):
                    yield from self._judge(analysis, context, use)

    def _judge(self, analysis: Analysis, context: ProviderContext, use: ContextUse) -> Iterator[Finding]:
        ignored, since = use.member in context.ignores, reach(context, use.member)
        severity = Severity.WARNING if ignored else Severity.ERROR
        loader = f"the ctx of the {context.name.replace('_', ' ')} loader"
        if ignored:
            fault, effect = f"'{use.member}' does nothing in {loader}", "this registration is lost"
        else:
            effect = "this code fails when it runs" if use.deferred else "register() stops here without any message"
            fault = f"'{use.member}' is missing from {loader}"
        if since is None:
            yield self.finding(use.site.span, f"{fault}, so {effect}", severity=severity)
        elif gap := analysis.target.shortfall(since, severity):
            fixes = partial(require_hermes, analysis.manifest, gap.needs)
            message = f"{fault} on {gap.where}, so {effect}"
            yield self.finding(use.site.span, message, severity=gap.severity, fixes=fixes)


def _arrives_anyway(analysis: Analysis, context: ProviderContext, use: ContextUse) -> bool:
    """Whether a registration that the loader ignores also reaches Hermes by a general entry point or by `cli.py`."""
    plugin = analysis.plugin
    if use.member in context.ignores and any(point.group == PLUGIN_GROUP for point in plugin.entry_points):
        return True
    is_subcommand = use.member == "register_cli_command" and context.name == "memory"
    return is_subcommand and plugin.files.is_file(plugin.root / "cli.py")

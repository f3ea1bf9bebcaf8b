from __future__ import annotations

from collections.abc import Iterator

from ...analysis import Analysis
from ...findings import Finding, Severity
from ...folders import manifest_name
from ...manifest.edits import offer, set_value
from ...projects import MEMORY_GROUP, PLUGIN_GROUP
from ..context.uses import provider_registrars
from ..rule import Example, Rule
from .classes import provider_classes

_ENGINE = "register_context_engine"
_MANIFEST = """
            --- plugin.yaml
            name: shout
            version: "1.0.0"
            description: Shouts.
            kind: """


class ExclusiveWithoutLoader(Rule):
    """The manifest says `kind: exclusive`, and no loader takes the plugin.

    The general loader skips that kind even when the plugin is enabled, and leaves it to the loaders for memory
    providers and cron schedulers. The loader for context engines sees only those that ship with Hermes in 0.20.2, so
    an engine of your own is an ordinary plugin there. A memory provider in a pip package is found only through an
    entry point in `hermes_agent.memory_providers`.

    The fix writes `kind: standalone`. It is unsafe, because the plugin's code then starts to run.
    """

    name = "exclusive-without-loader"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            def register(ctx):
                ctx.register_command("shout", lambda text: text.upper())"""
            + _MANIFEST
            + """exclusive
            #     ^^^^^^^^^ exclusive-without-loader
            """,
            _MANIFEST + "standalone\n",
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        manifest, plugin, evaluation = analysis.manifest, analysis.plugin, analysis.evaluation
        if (point := plugin.entry_point) and point.group == PLUGIN_GROUP and _is_only_memory_provider(analysis):
            yield self.finding(
                point.group_span,
                f"'{PLUGIN_GROUP}' is not searched for memory providers, so installing this package will not offer "
                f"one. From Hermes {analysis.contract.entry_point_groups[MEMORY_GROUP].first} their group is "
                f"'{MEMORY_GROUP}'",
                severity=Severity.WARNING,
            )
        if not manifest or manifest.kind != "exclusive" or plugin.bundled_in or plugin.entry_points or plugin.marker:
            return
        if not (evaluation.complete and evaluation.registrations):
            return
        used = {use.member for use in evaluation.uses}.intersection(provider_registrars(analysis))
        if used == {_ENGINE}:
            gap = analysis.target.shortfall(analysis.contract.changes["user_context_engines_loaded"])
            if gap is None:
                return
            # It still loads for those who copy it in among Hermes's own engines.
            severity = Severity.WARNING if gap.on_target else gap.severity
            fault = f"keeps a context engine in the user's plugins from loading on {gap.where}"
        elif used or provider_classes(analysis):
            return
        else:
            severity, fault = self.severity, "is for memory providers and cron schedulers, so this plugin never loads"
        yield self.finding(
            manifest.value("kind"),
            f"'exclusive' {fault}",
            severity=severity,
            fixes=lambda: offer("Change to 'standalone'", set_value(manifest, ("kind",), "standalone")),
        )


def _is_only_memory_provider(analysis: Analysis) -> bool:
    """One whose package has a manifest can be linked into Hermes's plugins, where the memory loader does look."""
    plugin = analysis.plugin
    if plugin.entry is None or manifest_name(plugin.files.listing(plugin.entry.path.parent)):
        return False
    return any(use.member == "register_memory_provider" and not use.guarded for use in analysis.evaluation.uses)

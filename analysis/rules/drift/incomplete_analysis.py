from __future__ import annotations

from collections.abc import Iterator

from ...analysis import Analysis
from ...findings import Finding, Severity
from ..imports.unresolved_import import unresolved_imports
from ..rule import Example, Rule


class IncompleteAnalysis(Rule):
    """What the plugin registers cannot be told in full without running it.

    This happens when `ctx` is handed to code outside the plugin, or a name comes from somewhere unknown. It is no
    fault. What was found is still checked, but nothing of the kinds concerned is called unregistered.
    `hermes-plugin-lsp doctor` runs the plugin and sees the rest. It is reported once, at the first such place.
    """

    name = "incomplete-analysis"
    severity = Severity.INFO
    examples = (
        Example(
            """
            import os

            def register(ctx):
                ctx.register_hook(os.environ["AUDIT_HOOK"], lambda **kwargs: print(kwargs))
                #                 ^^^^^^^^^^^^^^^^^^^^^^^^ incomplete-analysis
            """,
            """
            def register(ctx):
                ctx.register_hook("post_tool_call", lambda **kwargs: print(kwargs))
            """,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        evaluation = analysis.evaluation
        # A file that does not parse or an import that fails has a finding of its own, and explains the gap.
        if evaluation.gaps and not evaluation.broken and not unresolved_imports(analysis):
            gap = evaluation.gaps[0]
            yield self.finding(
                gap.site.span,
                f"'{analysis.plugin.name}' may register more than can be checked without running it. "
                f"The analysis stops here because {gap.reason}",
            )

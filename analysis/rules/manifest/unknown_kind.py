from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...findings import Finding, Severity
from ...manifest import edits
from ...spelling import closest
from ..rule import Rule
from .base import example

if TYPE_CHECKING:
    from ...analysis import Analysis


class UnknownKind(Rule):
    """`kind` is not one of `standalone`, `backend`, `platform`, `exclusive` and `model-provider`.

    Hermes loads the plugin as `standalone`. The fix writes the kind that the code suggests, or the nearest one.
    """

    name = "unknown-kind"
    severity = Severity.WARNING
    examples = (
        example(
            """
            kind: tools
            #     ^^^^^ unknown-kind
            """,
            "kind: standalone",
        ),
    )

    def check(self, analysis: Analysis) -> Iterable[Finding]:
        manifest, kinds = analysis.manifest, analysis.contract.kinds
        if manifest is None or "kind" not in manifest.data:
            return
        if isinstance(manifest.data["kind"], str) and manifest.kind in kinds:
            return
        stated = manifest.text("kind") or ""
        kind = _likely_kind(analysis, stated)
        yield self.finding(
            manifest.value("kind"),
            f"'{stated or 'kind'}' names no kind of plugin, so Hermes takes it for 'standalone'. "
            f"The kinds are {', '.join(kinds)}",
            fixes=lambda: edits.offer(f"Change to '{kind}'", edits.set_value(manifest, ("kind",), kind)),
        )


def _likely_kind(analysis: Analysis, stated: str) -> str:
    """A provider's kind would stop an ordinary plugin from loading, so only the code can suggest one."""
    if analysis.registered("model_provider"):
        return "model-provider"
    if analysis.registered("memory_provider"):
        return "exclusive"
    return closest(stated, ("backend", "platform"), 0.75) or "standalone"

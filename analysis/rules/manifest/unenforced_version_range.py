from __future__ import annotations

from collections.abc import Iterable

from ...contract import Contract, Target
from ...findings import Finding, Severity
from ...manifest import Manifest, edits
from .base import ManifestRule, example


class UnenforcedVersionRange(ManifestRule):
    """An entry of `requires_plugins` has a `version_range`.

    Hermes uses the list only to order loading and never compares versions, and its doctor warns of that. The fix
    removes the range.
    """

    name = "unenforced-version-range"
    severity = Severity.WARNING
    examples = (
        example(
            """
            requires_plugins:
              - id: notes
                version_range: ">=2"
            #   ^^^^^^^^^^^^^ unenforced-version-range
            """,
            """
            requires_plugins:
              - id: notes
            """,
        ),
    )

    def inspect(self, manifest: Manifest, contract: Contract, target: Target) -> Iterable[Finding]:
        entries = manifest.data.get("requires_plugins")
        for index, entry in enumerate(entries if isinstance(entries, list) else ()):
            if isinstance(entry, dict) and entry.get("id") and entry.get("version_range"):
                route = ("requires_plugins", index, "version_range")
                yield self.finding(
                    manifest.key(*route),
                    f"'version_range' is not enforced, so any version of '{entry['id']}' will do",
                    fixes=lambda route=route: edits.offer("Remove the range", edits.remove(manifest, route)),
                )

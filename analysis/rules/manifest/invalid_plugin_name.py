from __future__ import annotations

import re
from collections.abc import Iterable

from ...contract import Contract, Target
from ...findings import Finding, Severity
from ...manifest import Manifest, edits
from .base import ManifestRule, example


class InvalidPluginName(ManifestRule):
    """The plugin's name holds a slash, a backslash or `..`.

    The installer names the plugin's folder after it, and so refuses the plugin. The fix writes hyphens instead.
    """

    name = "invalid-plugin-name"
    severity = Severity.WARNING
    examples = (
        example(
            """
            name: acme/notes
            #     ^^^^^^^^^^ invalid-plugin-name
            version: "1.0.0"
            description: An example.
            """,
            """
            name: acme-notes
            version: "1.0.0"
            description: An example.
            """,
        ),
    )

    def inspect(self, manifest: Manifest, contract: Contract, target: Target) -> Iterable[Finding]:
        name = manifest.text("name") or ""
        if (plain := re.sub(r"[/\\]+|\.{2,}", "-", name)) != name:
            yield self.finding(
                manifest.value("name"),
                f"'{name}' cannot be the name of a folder, so `hermes plugins install` refuses the plugin",
                fixes=lambda: edits.offer(
                    f"Rename the plugin to '{plain}'", edits.set_value(manifest, ("name",), plain)
                ),
            )

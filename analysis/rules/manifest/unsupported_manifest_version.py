from __future__ import annotations

import re
from collections.abc import Iterable

from ...contract import Contract, Target
from ...findings import Finding, Fix, Severity
from ...manifest import Manifest, edits
from .base import ManifestRule, example

_NEWEST_FORMAT = 2


class UnsupportedManifestVersion(ManifestRule):
    """`manifest_version` is higher than the installer accepts.

    A copy made by hand loads, but `hermes plugins install` refuses format 2 up to Hermes 0.21.3, and every higher one.
    No key needs it, so the fix writes 1.
    """

    name = "unsupported-manifest-version"
    severity = Severity.ERROR
    examples = (
        example(
            """
            manifest_version: 2
            #                 ^ unsupported-manifest-version
            """,
            "manifest_version: 1",
        ),
    )

    def inspect(self, manifest: Manifest, contract: Contract, target: Target) -> Iterable[Finding]:
        found = re.fullmatch(r"([0-9]{1,9})(?:\.0)?", manifest.text("manifest_version") or "")
        number = int(found[1]) if found else 1
        span, subject = manifest.value("manifest_version"), f"'manifest_version' {number}"

        def lower() -> list[Fix]:
            return edits.offer("Set manifest_version to 1", edits.set_value(manifest, ("manifest_version",), 1))

        if number > _NEWEST_FORMAT:
            message = f"{subject} is a format that no known Hermes has, so `hermes plugins install` refuses the plugin"
            yield self.finding(span, message, severity=target.unknown_severity, fixes=lower)
        elif number > 1 and (gap := target.shortfall(contract.changes["installer_accepts_manifest_version_2"])):
            yield self.finding(
                span,
                f"{subject} makes `hermes plugins install` refuse the plugin on {gap.where}",
                severity=gap.severity,
                fixes=lambda: lower() + edits.require_hermes(manifest, gap.needs),
            )

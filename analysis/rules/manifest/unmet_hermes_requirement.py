from __future__ import annotations

from collections.abc import Iterable

from ...contract import Contract, Target, read_clauses
from ...findings import Finding, Severity
from ...manifest import Manifest
from .base import ManifestRule, example


class UnmetHermesRequirement(ManifestRule):
    """`requires_hermes` rules out the target version. From Hermes 0.21.2 the plugin is then skipped, not imported."""

    name = "unmet-hermes-requirement"
    severity = Severity.ERROR
    examples = (
        example(
            """
            requires_hermes: ">=0.20,<0.22"
            #                ^^^^^^^^^^^^^^ unmet-hermes-requirement
            """,
            'requires_hermes: ">=0.20"',
            fixed=False,
            hermes="0.22.0",
        ),
    )

    def inspect(self, manifest: Manifest, contract: Contract, target: Target) -> Iterable[Finding]:
        if not target.has(contract.manifest_keys["requires_hermes"].availability):
            return
        for clause in read_clauses(manifest.requires_hermes):
            if not clause.is_date and not clause.admits(target.version):
                yield self.finding(
                    manifest.value("requires_hermes"),
                    f"'{clause.text}' in requires_hermes rules out Hermes {target.version}, which skips the plugin",
                )

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from ...contract import Contract, Target
from ...findings import Finding, Severity
from ...manifest import DECLARING_KEYS, Manifest
from ...manifest.schema import violations
from .base import ManifestRule, example
from .shapes import complaint, repairs


class MalformedDeclarations(ManifestRule):
    """`provides_tools`, `provides_hooks` or `provides_middleware` is not a list of names.

    What is not a name in a list declares nothing. Hermes's doctor calls it an error, even a key with nothing under it.
    The fixes write `[]`, make a list of a string, or cut a mapping down to its name.
    """

    name = "malformed-declarations"
    severity = Severity.WARNING
    examples = (
        example(
            """
            provides_tools:
            #<^^^^^^^^^^^^ malformed-declarations
            """,
            "provides_tools: []",
        ),
    )

    def inspect(self, manifest: Manifest, contract: Contract, target: Target) -> Iterable[Finding]:
        for fault in violations(manifest, contract):
            if fault.route[0] in DECLARING_KEYS.values():
                refused = fault.route == ("provides_tools",) or fault.route[0] == "provides_hooks"
                effect = "so Hermes's doctor fails the plugin" if refused else "so it declares nothing"
                message = f"{complaint(fault)}, {effect}"
                yield self.finding(manifest.value(*fault.route), message, fixes=partial(repairs, manifest, fault))

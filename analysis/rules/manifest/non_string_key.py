from __future__ import annotations

from collections.abc import Iterable

from ...contract import Contract, Target
from ...findings import Finding, Fix, Severity
from ...manifest import Manifest
from ...manifest.splices import written
from ...text import replace
from .base import ManifestRule, example


class NonStringKey(ManifestRule):
    """YAML reads a top-level key as something other than text, as it does `on`, `no` and `2024`.

    From Hermes 0.20.1 such a key makes the whole manifest unreadable, and the plugin is dropped. The fix quotes it.
    """

    name = "non-string-key"
    severity = Severity.ERROR
    examples = (
        example(
            """
            on: weekdays
            #< non-string-key
            """,
            '"on": weekdays',
        ),
    )

    def inspect(self, manifest: Manifest, contract: Contract, target: Target) -> Iterable[Finding]:
        if manifest.root is None or all(isinstance(key, str) for key in manifest.data):
            return
        change = contract.changes["manifest_keys_must_be_strings"]
        for text, (key, _) in manifest.root.merged().items():
            if text not in manifest.data:
                span = manifest.span(key)
                yield self.finding(
                    span,
                    f"'{text}' is not text to YAML, and from Hermes {change.first} such a key drops the plugin",
                    severity=Severity.ERROR if target.has(change) else Severity.WARNING,
                    fixes=lambda span=span, text=text: [
                        Fix("Quote the key", [replace(span, written(text, '"'))], True)
                    ],
                )

from __future__ import annotations

from collections.abc import Iterable

from ...contract import Contract, Target
from ...findings import Finding, Severity
from ...manifest import Manifest, edits
from .base import ManifestRule, example


class UnquotedVersion(ManifestRule):
    """A version without quotes is read as a number that is spelled differently: `1.10` becomes `1.1`.

    This holds for `version` and for `requires_hermes`. The fix adds the quotes.
    """

    name = "unquoted-version"
    severity = Severity.WARNING
    examples = (
        example(
            """
            name: example
            version: 1.10
            #        ^^^^ unquoted-version
            description: An example.
            """,
            """
            name: example
            version: "1.10"
            description: An example.
            """,
        ),
    )

    def inspect(self, manifest: Manifest, contract: Contract, target: Target) -> Iterable[Finding]:
        for key in ("version", "requires_hermes"):
            value, entry = manifest.data.get(key), manifest.entry(key)
            if entry and type(value) in (int, float) and (text := entry[1].target.text) != str(value):
                yield self.finding(
                    manifest.value(key),
                    f"'{text}' is a number to YAML, so Hermes reads {key} as {value}",
                    fixes=lambda key=key, text=text: edits.offer(
                        "Put the version in quotes", edits.set_value(manifest, (key,), text), safe=True
                    ),
                )

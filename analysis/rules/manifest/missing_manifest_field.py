from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from ...findings import Finding, Fix, Severity
from ...manifest import Manifest, edits
from ...manifest.schema import REQUIRED_KEYS
from ..rule import Rule
from .base import CATALOG, example

if TYPE_CHECKING:
    from ...analysis import Analysis


class MissingManifestField(Rule):
    """The manifest has no `name`, `version` or `description`, or leaves one empty.

    Hermes loads the plugin, but the catalog's validation fails it. The fixes write the folder's name and a first
    version; a description is yours to write.
    """

    name = "missing-manifest-field"
    severity = Severity.WARNING
    examples = (
        example(
            """
            name: example
            #<^^ missing-manifest-field
            description: An example.
            """,
            """
            name: example
            description: An example.
            version: "0.1.0"
            """,
        ),
    )

    def check(self, analysis: Analysis) -> Iterable[Finding]:
        manifest = analysis.manifest
        if manifest is None or manifest.error:
            return
        for key in REQUIRED_KEYS:
            if not manifest.data.get(key):
                state = "empty" if key in manifest.data else "missing"
                yield self.finding(
                    manifest.value(key),
                    f"'{key}' is {state} in the manifest, so the plugin would fail {CATALOG}",
                    fixes=partial(_fill, manifest, key),
                )


def _fill(manifest: Manifest, key: str) -> list[Fix]:
    value = {"name": manifest.document.path.parent.name, "version": "0.1.0"}.get(key)
    return edits.offer(f"Set {key} to '{value}'", edits.set_value(manifest, (key,), value)) if value else []

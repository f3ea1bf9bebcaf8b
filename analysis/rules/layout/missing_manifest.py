from __future__ import annotations

import json
from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...findings import Finding, Fix, Severity
from ...manifest import edits, read_manifest
from ...plugin import MANIFEST_NAMES, Loader
from ...registrations import DECLARED_KINDS
from ...spelling import closest
from ...text import Document, create
from ..rule import Example, Rule


class MissingManifest(Rule):
    """A folder has a plugin's code but no `plugin.yaml`.

    Hermes passes over the folder without a word. Providers are found without a manifest, so for them this is a
    warning: Hermes's doctor and the catalog still want one. A pip package with an entry point needs none.

    The fix writes a manifest that declares what the code registers. It is unsafe because the name and description
    are guesses.
    """

    name = "missing-manifest"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            --- plugin.yaml (absent)
            --- __init__.py
            def register(ctx):
            #   ^^^^^^^^ missing-manifest
                ctx.register_hook("post_tool_call", lambda tool_name, **kwargs: print(tool_name))
            """,
            """
            --- plugin.yaml
            name: "example"
            version: "0.1.0"
            description: "The example plugin."
            provides_hooks:
              - post_tool_call
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        plugin, register = analysis.plugin, analysis.evaluation.register
        if plugin.manifest or plugin.entry_point or plugin.entry is None:
            return
        site = register.site if register and register.site and register.site.line.source is plugin.entry else None
        general = plugin.loader is Loader.GENERAL
        consequence = "Hermes will not discover it" if general else "Hermes's doctor and the catalog will refuse it"
        others = [name for name in plugin.files.listing(plugin.root) if name.lower().endswith((".yaml", ".yml"))]
        misnamed = closest(MANIFEST_NAMES[0], others, 0.8) or next(
            (n for n in others if n.startswith("manifest.")), None
        )
        yield self.finding(
            site.span if site else plugin.anchor,
            f"'{MANIFEST_NAMES[0]}' is missing from this plugin's folder, so {consequence}"
            + (f". Hermes does not read '{misnamed}'" if misnamed else ""),
            severity=Severity.ERROR if general else Severity.WARNING,
            fixes=tuple if misnamed else partial(_fixes, analysis),
        )


def _fixes(analysis: Analysis) -> Iterator[Fix]:
    plugin = analysis.plugin
    fields = {"name": plugin.name, "version": "0.1.0", "description": f"The {plugin.name} plugin."}
    if plugin.kind != "standalone":
        fields["kind"] = plugin.kind
    text = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
    manifest = read_manifest(Document(plugin.root / MANIFEST_NAMES[0], text))
    names = {
        kind: [found.name for found in analysis.registered(kind) if found.name and not found.served]
        for kind in DECLARED_KINDS
    }
    if declarations := edits.declare(manifest, names):
        manifest = edits.after(declarations)
    yield Fix(f"Create {MANIFEST_NAMES[0]}", [create(manifest.document.path, manifest.document.text)])

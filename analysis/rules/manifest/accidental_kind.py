from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...contract import MARKER_WINDOW
from ...findings import Finding, Related, Severity
from ...manifest import edits
from ...projects import PLUGIN_GROUP
from ..rule import Rule
from .base import example

if TYPE_CHECKING:
    from ...analysis import Analysis


_PROVIDERS = {"exclusive": "a memory provider", "model-provider": "a model provider"}
_SUBCLASS = re.compile(r"^[ \t]*class \w+\([^)]*?\b(\w*MemoryProvider)", re.MULTILINE)
_ORDINARY_CALL = re.compile(r"\.register_(?!provider)\w+\(")


class AccidentalKind(Rule):
    """The manifest has no `kind`, and a word near the top of `__init__.py` makes Hermes take the plugin for a provider.

    Hermes searches the first 8,192 characters, comments included, for `MemoryProvider`, `register_memory_provider`,
    or both `register_provider` and `ProviderProfile`. It then never calls `register` as for an ordinary plugin, and
    logs nothing. The fix states `kind: standalone`. From 0.20.1 the module of a pip entry point is searched too, and
    no manifest is read for it, so there the word has to go.
    """

    name = "accidental-kind"
    severity = Severity.ERROR
    examples = (
        example(
            "",
            "kind: standalone",
            code="""
            # Works beside any MemoryProvider.
            #                  ^^^^^^^^^^^^^^ accidental-kind
            def register(ctx):
                ctx.register_command("notes", lambda text: text)
            """,
        ),
    )

    def check(self, analysis: Analysis) -> Iterable[Finding]:
        manifest, marker = analysis.manifest, analysis.plugin.marker
        if not (marker and is_accidental(analysis)):
            return
        mistake = f"'{marker.span.text}' here makes Hermes take the plugin for {_PROVIDERS[marker.kind]}"
        if analysis.plugin.entry_point:
            yield self.finding(
                marker.span,
                f"{mistake}, so nothing that register() adds will exist. "
                f"Keep the word out of this file's first {MARKER_WINDOW:,} characters",
            )
        elif manifest:
            yield self.finding(
                marker.span,
                f"{mistake}, because the manifest has no kind, so nothing that register() adds will exist",
                related=[Related(manifest.top, "The manifest has no kind")],
                fixes=lambda: edits.offer(
                    "Add 'kind: standalone' to the manifest",
                    edits.set_value(manifest, ("kind",), "standalone"),
                    safe=True,
                ),
            )


def is_accidental(analysis: Analysis) -> bool:
    """Whether Hermes guesses a provider's kind for a plugin that registers other things and no provider."""
    plugin, evaluation = analysis.plugin, analysis.evaluation
    if not plugin.marker or not _is_kind_guessed(analysis):
        return False
    if not evaluation.complete or analysis.registered("memory_provider", "model_provider"):
        return False
    texts = [source.document.text for source in evaluation.loaded]
    if plugin.marker.kind == "model-provider":
        # The evaluator follows Hermes in not calling a model provider's `register`.
        return evaluation.register is not None and any(map(_ORDINARY_CALL.search, texts))
    return (
        bool(evaluation.registrations)
        and not any(use.member == "register_memory_provider" for use in evaluation.uses)
        # A memory provider needs no registering: its loader also looks for a subclass.
        and not _subclasses_provider(texts)
    )


def _is_kind_guessed(analysis: Analysis) -> bool:
    manifest, point = analysis.manifest, analysis.plugin.entry_point
    if point:
        searched = analysis.target.has(analysis.contract.changes["entry_points_searched_for_markers"])
        return searched and point.group == PLUGIN_GROUP
    return manifest is not None and not manifest.error and manifest.kind is None


def _subclasses_provider(texts: list[str]) -> bool:
    """A base that is the plugin's own, such as its `InMemoryProvider`, is none of Hermes's."""
    bases = {base for text in texts for base in _SUBCLASS.findall(text)}
    return any(base == "MemoryProvider" or not any(f"class {base}" in text for text in texts) for base in bases)

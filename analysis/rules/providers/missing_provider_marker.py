from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...callables import quoted
from ...contract import MARKER_WINDOW, ProviderContext, marker_window
from ...findings import Finding, Fix, Related, Severity
from ...python.line import Site
from ...python.source import Source
from ...text import Span, insert
from ..rule import Example, Rule
from ..samples import memory_provider
from .classes import provider_classes

_MUST_STAY_FIRST = re.compile(r"\ufeff?(?:#!.*(?:\n|\Z))?(?:[ \t]*#.*coding[:=].*(?:\n|\Z))?")
_REST = "--- provider.py\n" + memory_provider()


class MissingProviderMarker(Rule):
    """The start of a provider's `__init__.py` does not hold the word by which Hermes recognises its folder.

    The memory loader takes a folder only if `MemoryProvider` or `register_memory_provider` is among the first 8,192
    characters of that file, and the cron loader looks for `CronScheduler` or `register_cron_scheduler`. An
    `__init__.py` that only re-exports `register`, or that starts with a long docstring, is passed over in silence, and
    Hermes runs without the provider. Bundled providers and pip packages need no marker.

    The fix adds a comment that holds the word. It is safe when the manifest states a `kind`; otherwise the word also
    makes Hermes stop loading the plugin as an ordinary one.
    """

    name = "missing-provider-marker"
    severity = Severity.ERROR
    examples = (
        Example(
            f"from .provider import register\n#<^^^^^^^^^^^^^^^^^^^^^^^^^^^^ missing-provider-marker\n{_REST}",
            "# Hermes looks for the word MemoryProvider near the top of this file.\nfrom .provider import register\n",
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        plugin, entry = analysis.plugin, analysis.plugin.entry
        if entry is None or plugin.entry_point or plugin.bundled_in:
            return
        for category in ("memory", "cron"):
            context = analysis.contract.provider_contexts[category]
            if (evidence := _evidence(analysis, context)) is None:
                continue
            if not any(word in marker_window(entry.document.text) for word in context.markers):
                yield self.finding(
                    _first_statement(entry),
                    f"{quoted(reversed(context.markers), 'or')} must be in the first {MARKER_WINDOW:,} characters of "
                    f"this file, or Hermes does not find the provider that {context.setting} names",
                    related=[Related(evidence.span, "The provider is here")],
                    fixes=partial(_add_marker, analysis, entry, context),
                )


def _evidence(analysis: Analysis, context: ProviderContext) -> Site | None:
    """Where the plugin shows itself to be a provider of this category."""
    for use in analysis.evaluation.uses:
        if use.member == context.works[0] and use.call:
            return use.site
    if analysis.plugin.kind != "exclusive" and analysis.evaluation.register is not None:
        return None
    return next((each.own.site for each in provider_classes(analysis) if each.base.name == context.base_class), None)


def _first_statement(entry: Source) -> Span:
    return entry.document.line_span(entry.lines[0].span.first.line if entry.lines else 0)


def _add_marker(analysis: Analysis, entry: Source, context: ProviderContext) -> list[Fix]:
    word, head = context.markers[-1], _MUST_STAY_FIRST.match(entry.document.text)
    assert head is not None
    edit = insert(entry.document, head.end(), f"# Hermes looks for the word {word} near the top of this file.\n")
    states_kind = analysis.manifest is not None and analysis.manifest.kind is not None
    return [Fix(f"Add a comment that holds '{word}'", [edit], safe=states_kind)]

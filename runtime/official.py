"""Place the findings of Hermes's own doctor that we lack."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..analysis.analysis import Analysis
from ..analysis.findings import Finding, Severity
from ..analysis.rules.runtime import HermesDoctorFinding
from ..analysis.text import Span

_LOADING = re.compile(
    r"registration (failed|produced|did not enable)|valid plugin manifest|one plugin manifest|^unexpected "
)
_COUNTERPARTS = {
    r"manifest declares ": ("unregistered-tool", "unregistered-hook", "unknown-hook"),
    r"registration adds ": ("undeclared-tool", "undeclared-hook", "misplaced-declarations", "unknown-hook"),
    r"unknown hook ": ("unknown-hook",),
    r"must accept \*\*kwargs": ("callback-without-kwargs",),
    r"provides_\w+ .*must be": ("malformed-declarations",),
    r"no upper bound": ("unbounded-dependency",),
    r"unknown type": ("unknown-setting-type",),
    r"version ranges": ("unenforced-version-range",),
    r"^manifest_version ": ("unsupported-manifest-version",),
}
"""The words by which each of its known findings is recognised, and our rules for the same fault."""


def lacking(
    reported: Sequence[tuple[str, str]], analysis: Analysis, ours: Sequence[Finding], *, loaded: bool
) -> Iterator[Finding]:
    for level, message in reported:
        names = re.findall(r"'([^']+)'", message)
        severity = Severity.ERROR if level == "error" else Severity.WARNING
        if _LOADING.search(message):
            if not loaded:
                continue
            # It loads providers as if they were ordinary plugins, and grants no capability.
            severity, message = Severity.INFO, f"{message} (yet it loads through Hermes's loader for its kind)"
        elif _have(message, names, ours):
            continue
        text = f"'hermes plugins doctor' reports: {message}"
        yield replace(HermesDoctorFinding().finding(_place(names, analysis), text, severity=severity), source="runtime")


def _have(message: str, names: list[str], ours: Sequence[Finding]) -> bool:
    rules = next((rules for words, rules in _COUNTERPARTS.items() if re.search(words, message)), ())
    same = (finding for finding in ours if finding.rule in rules)
    return any(
        not names or finding.rule == "misplaced-declarations" or any(name in finding.message for name in names)
        for finding in same
    )


def _place(names: list[str], analysis: Analysis) -> Span:
    for name in names:
        if found := next((each for each in analysis.evaluation.registrations if each.name == name), None):
            return found.name_site.span
        if analysis.manifest and (
            word := re.search(rf"(?<!\w){re.escape(name)}(?!\w)", analysis.manifest.document.text)
        ):
            return Span(analysis.manifest.document, *word.span())
    return analysis.plugin.anchor

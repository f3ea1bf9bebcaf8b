"""One look at one plugin, under the project's settings, the editor's options and the installed Hermes."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...analysis.analysis import Analysis
from ...analysis.checker import check
from ...analysis.contract import Contract
from ...analysis.files import Files
from ...analysis.findings import Finding
from ...analysis.plugin import Plugin
from ...analysis.settings import Settings, find_settings
from ...analysis.suppressions import is_suppressed
from ...runtime.installation import Installation
from ...runtime.survey import known_contract

_NEED_SURVEY = ("unknown-hook", "unknown-middleware", "unknown-ctx-member", "wrong-ctx-arguments")
"""The rules that would take what a newer Hermes adds for a mistake."""


class Judgement(NamedTuple):
    analysis: Analysis
    settings: Settings
    findings: list[Finding]

    @property
    def manifest_parses(self) -> bool:
        return not (self.analysis.manifest and self.analysis.manifest.error)

    @property
    def is_half_typed(self) -> bool:
        """Whether a syntax error, or a call such as `ctx.register_tool()`, hides what the plugin registers."""
        evaluation = self.analysis.evaluation
        if evaluation.broken or not self.manifest_parses:
            return True
        wrong = (found.span for found in self.findings if evaluation.gaps and found.rule == "wrong-ctx-arguments")
        lines = (
            source.line_at(span.start) for span in wrong if (source := self.analysis.plugin.files.source(span.path))
        )
        return any(gap.site.line is line for line in lines for gap in evaluation.gaps)

    @property
    def names(self) -> list[tuple[str, str | None]]:
        return [(found.kind, found.name) for found in self.analysis.evaluation.registrations]

    @property
    def manifest_text(self) -> str | None:
        return self.analysis.manifest.document.text if self.analysis.manifest else None

    @property
    def is_excluded(self) -> bool:
        return self.settings.excludes(self.analysis.plugin.root, folder=True)

    def wanted(self, findings: list[Finding]) -> list[Finding]:
        """Findings from another time or source, as the settings and the ignore comments would have them."""
        if not findings or self.is_excluded:
            return []
        plugin = self.analysis.plugin
        return [found for found in self.settings.apply(findings, plugin.root) if not is_suppressed(found, plugin.files)]


class Judge:
    def __init__(self, installation: Installation | None = None, hermes_version: str = "") -> None:
        self.installation = installation
        self.contract: Contract | None = known_contract(installation) if installation else Contract.builtin()
        """None until a Hermes that is newer than our data has been surveyed."""
        self._hermes_version = hermes_version
        self._installed = installation.version if installation else None

    def __call__(self, root: Path, files: Files, previous: Analysis | None = None) -> Judgement:
        plugin, settings = Plugin(root, files), find_settings(root, files)
        if self._hermes_version and not settings.hermes_version:
            settings = replace(settings, hermes_version=self._hermes_version)
        if self.contract is None:
            settings = replace(settings, severity={**settings.severity, **dict.fromkeys(_NEED_SURVEY)})
        report = check(plugin, self.contract, settings, installed=self._installed, previous=previous)
        judgement = Judgement(report.analysis, settings, list(settings.problems))
        if not judgement.is_excluded:
            judgement.findings.extend(report.findings)
        return judgement

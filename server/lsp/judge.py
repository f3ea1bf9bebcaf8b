"""One look at one plugin, under the project's settings, the editor's options and the installed Hermes."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...analysis.analysis import Analysis
from ...analysis.checker import check
from ...analysis.files import Files
from ...analysis.findings import Finding
from ...analysis.plugin import Plugin
from ...analysis.settings import Settings, find_settings
from ...analysis.suppressions import is_suppressed
from ...runtime.installation import Installation
from ...runtime.survey import contract_for


class Judgement(NamedTuple):
    analysis: Analysis
    settings: Settings
    findings: list[Finding]

    @property
    def manifest_parses(self) -> bool:
        return not (self.analysis.manifest and self.analysis.manifest.error)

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
    def __init__(
        self, installation: Installation | None = None, hermes_version: str = "", trusted: bool = False
    ) -> None:
        self.installation = installation
        self._hermes_version = hermes_version
        self._installed = installation.version if installation else None
        # Learning what a newer Hermes adds means starting it.
        self._contract = contract_for(installation if trusted else None)

    def __call__(self, root: Path, files: Files, previous: Analysis | None = None) -> Judgement:
        plugin, settings = Plugin(root, files), find_settings(root, files)
        if self._hermes_version and not settings.hermes_version:
            settings = replace(settings, hermes_version=self._hermes_version)
        report = check(plugin, self._contract, settings, installed=self._installed, previous=previous)
        judgement = Judgement(report.analysis, settings, list(settings.problems))
        if not judgement.is_excluded:
            judgement.findings.extend(report.findings)
        return judgement

"""One look at one plugin, under the project's settings, the editor's options and the installed Hermes."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from ...analysis.analysis import Analysis
from ...analysis.checker import check
from ...analysis.contract import Contract, Target, Version
from ...analysis.files import Files
from ...analysis.findings import Finding
from ...analysis.plugin import Plugin
from ...analysis.settings import Settings, find_settings
from .options import Options


class Judgement(NamedTuple):
    analysis: Analysis
    settings: Settings
    findings: list[Finding]

    @property
    def is_sound(self) -> bool:
        """Whether everything parsed."""
        manifest = self.analysis.manifest
        return not (self.analysis.evaluation.broken or (manifest and manifest.error))

    @property
    def terms(self) -> object:
        return self.settings


class Judge:
    def __init__(self) -> None:
        self.options = Options()

    def __call__(self, root: Path, files: Files) -> Judgement:
        plugin, settings = Plugin(root, files), find_settings(root, files)
        pinned = settings.hermes_version or self.options.hermes_version
        required = plugin.manifest.requires_hermes if plugin.manifest else ""
        target = Target.choose(Version.parse(pinned) if pinned else None, None, required)
        analysis = Analysis(plugin, Contract.builtin(), target)
        if settings.excludes(root, folder=True):
            return Judgement(analysis, settings, [])
        return Judgement(analysis, settings, [*settings.apply(check(analysis).findings, root), *settings.problems])

"""What is known about one plugin that has an open file."""

from __future__ import annotations

import logging
from pathlib import Path

from ...analysis.analysis import Analysis
from ...analysis.findings import Finding
from ...analysis.rules import RULES
from ...runtime.installation import Installation
from ...runtime.status import why_inactive
from .carry import carry
from .judge import Judge, Judgement
from .watch import Sight, WatchedFiles

logger = logging.getLogger(__name__)


class OpenPlugin:
    def __init__(self, root: Path, files: WatchedFiles) -> None:
        self.root = root
        self.judgement: Judgement | None = None
        """None when the analysis itself failed."""
        self.sight = Sight({})
        self.standing_sight: Sight | None = None
        """What `check_standing` read. None while it is due."""
        self.static: list[Finding] = []
        self.runtime: list[Finding] = []
        self._files = files
        self._sound: list[Finding] = []
        """The findings of the last analysis in which everything parsed, moved through the edits since."""
        self._inactive: list[Finding] = []

    @property
    def analysis(self) -> Analysis | None:
        return self.judgement.analysis if self.judgement else None

    @property
    def findings(self) -> list[Finding]:
        others = self.judgement.wanted(self.runtime + self._inactive) if self.judgement else []
        return _without_repeats(self.static, others)

    def analyse(self, judge: Judge) -> None:
        files, before = self._files, self.judgement
        self.sight = files.look()
        try:
            now = self.judgement = judge(self.root, files, self.analysis)
        except Exception:
            logger.exception("Could not analyse %s", self.root)
            self.judgement, self.static, self.runtime, self._sound = None, [], [], []
            return
        if before and before.manifest_text != now.manifest_text and now.manifest_parses:
            # Findings kept from earlier, unless only a run can make them, may rest on the old manifest.
            self._sound = []
            self.runtime = [found for found in self.runtime if RULES[found.rule].needs_run]
        if now.manifest_parses and not now.analysis.evaluation.broken:
            self._sound = self.static = now.findings
        else:
            self._sound = now.wanted(carry(self._sound, files))
            self.static = _without_repeats(now.findings, self._sound)
        self.runtime = carry(self.runtime, files)
        self._inactive = carry(self._inactive, files)

    def check_standing(self, installation: Installation | None) -> None:
        """Ask whether Hermes would load the plugin. That reads every other installed plugin, so not on each key."""
        self.standing_sight = self._files.look()
        found = self.analysis and why_inactive(self.analysis, installation)
        self._inactive = [found] if found else []


def _without_repeats(first: list[Finding], second: list[Finding]) -> list[Finding]:
    if not second:
        return first
    taken = {(found.rule, found.span.path, found.span.start) for found in first}
    return first + [found for found in second if (found.rule, found.span.path, found.span.start) not in taken]

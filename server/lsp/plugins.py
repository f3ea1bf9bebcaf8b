"""What is known about one plugin that has an open file."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import NamedTuple

from ...analysis.analysis import Analysis
from ...analysis.findings import Finding
from ...analysis.rules import RULES
from ...runtime.installation import Installation
from ...runtime.status import why_inactive
from .carry import carry
from .judge import Judge, Judgement
from .watch import SavedCode, Sight, WatchedFiles

logger = logging.getLogger(__name__)

_INCOMPLETE = "incomplete-analysis"


class LastRun(NamedTuple):
    findings: list[Finding]
    """Those that only the run could make."""
    settled: list[Finding]
    """The static notes that more may be registered, where the run saw all of it."""


class OpenPlugin:
    def __init__(self, root: Path, files: WatchedFiles) -> None:
        self.root = root
        self.judgement: Judgement | None = None
        """None when the analysis itself failed."""
        self.sight = Sight({})
        self.standing_sight: Sight | None = None
        """What `check_standing` read. None while it is due."""
        self.static: list[Finding] = []
        self.last_run: LastRun | None = None
        self._run_code = SavedCode((), files)
        self._names: list[tuple[str, str | None]] = []
        """What was known to be registered when the last run ended."""
        self._files = files
        self._sound: list[Finding] = []
        """The findings of the last analysis in which nothing was half typed, moved through the edits since."""
        self._inactive: list[Finding] = []

    @property
    def analysis(self) -> Analysis | None:
        return self.judgement.analysis if self.judgement else None

    @property
    def findings(self) -> list[Finding]:
        found, settled = self.last_run or ([], [])
        others = self.judgement.wanted(found + self._inactive) if self.judgement else []
        return _without(self.static, settled) + _without(others, self.static)

    def analyse(self, judge: Judge) -> None:
        files, before = self._files, self.judgement
        self.sight = files.look()
        try:
            now = self.judgement = judge(self.root, files, self.analysis)
        except Exception:
            logger.exception("Could not analyse %s", self.root)
            self.judgement, self.static, self.last_run, self._sound = None, [], None, []
            return
        is_half_typed = now.is_half_typed
        if before and before.manifest_text != now.manifest_text and now.manifest_parses:
            self._sound = []
            self._keep_only_what_happened()
        if is_half_typed:
            self._sound = [found for found in now.wanted(carry(self._sound, files)) if not _is_disproved(found, now)]
            self.static = now.findings + _without(self._sound, now.findings)
        else:
            self._sound = self.static = now.findings
        if self.last_run and not is_half_typed and now.names != self._names:
            self._keep_only_what_happened()
        if self.last_run:
            self.last_run = LastRun(*(carry(findings, files) for findings in self.last_run))
        self._inactive = carry(self._inactive, files)

    def expect_run(self) -> None:
        """The last run's findings stay until this one replaces them, although a save has changed the disk."""
        self._run_code = SavedCode(self.sight.code(), self._files)

    def take_run(self, judged: list[Finding], static: list[Finding]) -> None:
        """Keep what a verdict's findings change in the static ones. Both are of the text that was run."""
        added = (found for found in judged if found.source == "runtime")
        settled = _without([found for found in static if found.rule == _INCOMPLETE], judged)
        self.last_run = LastRun(carry(added, self._files), carry(settled, self._files))
        self._names = self.judgement.names if self.judgement else []

    def outlives_its_code(self) -> bool:
        """After a branch switch, say, the line that raised may be the same and its cause gone."""
        return self.last_run is not None and self._run_code.is_outdated()

    def _keep_only_what_happened(self) -> None:
        """What a run says of drift rests on the manifest and the registrations of its time."""
        if self.last_run:
            self.last_run = LastRun([found for found in self.last_run.findings if RULES[found.rule].needs_run], [])

    def check_standing(self, installation: Installation | None) -> None:
        """Ask whether Hermes would load the plugin. That reads every other installed plugin, so not on each key."""
        self.standing_sight = self._files.look()
        found = self.analysis and why_inactive(self.analysis, installation)
        self._inactive = [found] if found else []


def _is_disproved(finding: Finding, now: Judgement) -> bool:
    """Half-typed code may hide a registration, but one that can be seen counts."""
    kind = finding.rule.removeprefix("unregistered-")
    return kind != finding.rule and (kind, finding.span.text.strip("\"'")) in now.names


def _without(findings: list[Finding], others: list[Finding]) -> list[Finding]:
    if not (findings and others):
        return findings
    taken = {(found.rule, found.span.path, found.span.start) for found in others}
    return [found for found in findings if (found.rule, found.span.path, found.span.start) not in taken]

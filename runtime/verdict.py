"""What a run means: its registrations go through the same rules as the evaluator's, beside the faults that it met."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path

from ..analysis.analysis import Analysis
from ..analysis.checker import Report, run_rules
from ..analysis.findings import Finding, Fix, Severity
from ..analysis.rules.runtime import InconclusiveRun
from ..analysis.settings import Settings
from .faults import Faults
from .merge import merge
from .official import lacking
from .outcome import Outcome, outcome
from .run import Run

_HERMES_ERRORS = ("callback-without-kwargs", "unknown-hook", "malformed-declarations")
"""Hermes's doctor calls these errors, also where the plugin works and we call them less."""


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True, eq=False)
class Verdict:
    status: Status
    """Whether the plugin loads. One that loads can still have errors in `report`."""
    run: Run
    report: Report
    """Static and runtime findings, each fault once."""
    outcome: Outcome | None

    @property
    def host(self) -> str:
        return self.run.host

    @property
    def isolation(self) -> str:
        return self.run.isolation

    @property
    def tools(self) -> int:
        return len(self.run.loaded.tools) if self.run.loaded and self.run.loaded.active else 0

    @property
    def hooks(self) -> int:
        return len(self.run.loaded.hooks) if self.run.loaded and self.run.loaded.active else 0

    @property
    def summary(self) -> str:
        counts = f": {_count(self.tools, 'tool')}, {_count(self.hooks, 'hook')}" if self.status is Status.PASSED else ""
        isolation = "no sandbox" if self.isolation == "none" else self.isolation
        return f"Doctor {self.status}{counts} ({self.host}, {isolation})"


def judge(run: Run, analysis: Analysis, settings: Settings | None = None) -> Verdict:
    """`analysis` must be of the text that was run. `settings` tell what the user will see; the caller applies them."""
    static = run_rules(analysis).findings
    faults = Faults(run, analysis)
    fault = faults.of_loading()
    own = [refusal for refusal in faults.refusals() if not (fault and refusal.span == fault.span)]
    reason = fault and faults.foreseen(fault, _unsoftened(static, settings or Settings(), analysis.plugin.root))
    if fault is None:
        status = Status.PASSED
    elif reason:
        status = Status.FAILED
    else:
        status = Status.INCONCLUSIVE if fault.rule == InconclusiveRun.name else Status.FAILED
        own.append(fault)

    if fault is None and (evaluation := merge(analysis, run)):
        analysis = copy(analysis)
        analysis.evaluation, analysis.memo = evaluation, {}
    report = run_rules(analysis, extra=own)
    if run.official:
        own += lacking(run.official, analysis, report.findings, loaded=fault is None)
        report = run_rules(analysis, extra=own)
    # What a plugin that did not load would have registered is not known.
    kept = [finding for finding in report.findings if not (fault and finding.rule.startswith("unregistered-"))]
    report.findings[:] = _attributed([_confirmed(finding, reason) for finding in kept], static)
    result = outcome(run, analysis)
    return Verdict(Status.INCONCLUSIVE if result and result.inconclusive else status, run, report, result)


def fails_ci(finding: Finding) -> bool:
    """What `doctor --ci` fails on besides the usual, so that nobody loses a gate by leaving Hermes's doctor."""
    return finding.rule in _HERMES_ERRORS and finding.severity is not Severity.INFO


def _unsoftened(findings: list[Finding], settings: Settings, root: Path) -> list[Finding]:
    """A finding that the user has silenced or made milder must not stand in for a failure to load."""
    return [
        finding
        for finding in findings
        if settings.severity.get(finding.rule, Severity.ERROR) is Severity.ERROR and settings.apply([finding], root)
    ]


def _confirmed(finding: Finding, reason: Finding | None) -> Finding:
    is_reason = reason and (finding.rule, finding.span) == (reason.rule, reason.span)
    return replace(finding, severity=Severity.ERROR) if is_reason else finding


def _attributed(findings: list[Finding], static: list[Finding]) -> list[Finding]:
    """Mark as the run's each finding that the rules did not make without it."""
    known = {(finding.rule, finding.span) for finding in static}
    return [
        finding
        if finding.source == "runtime" or (finding.rule, finding.span) in known
        else replace(finding, source="runtime", repairs=partial(_manifest_fixes, finding))
        for finding in findings
    ]


def _manifest_fixes(finding: Finding) -> list[Fix]:
    """A run knows which line made a value and not which expression, which is too little to rewrite code by."""
    return [fix for fix in finding.fixes if all(edit.span.path.suffix != ".py" for edit in fix.edits)]


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
